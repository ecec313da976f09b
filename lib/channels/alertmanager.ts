import { z } from 'zod'
import type { ChannelDriver } from './channel.ts'
import { some, token, url } from './fields.ts'
import { BEARER_FIELD } from './form.ts'
import { bearer, hostOf, postJson } from './http.ts'
import { prometheusAlert } from './prometheus-alert.ts'

/** Alertmanager resolves an alert that is not renewed. This is long enough for a restart or an upgrade of Lagwise. */
export const LEASE_MS = 15 * 60_000

const schema = z.strictObject({ urls: some(url).describe('Every instance'), bearerToken: token.optional() })

export const alertmanager: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'Alertmanager',
    about: 'Hands alerts to Prometheus Alertmanager, to go by the routes that you have there.',
    fields: [
      {
        key: 'urls',
        label: 'URLs',
        placeholder: 'http://alertmanager:9093',
        hint: 'Every instance, with commas between, and not a load balancer.',
      },
      BEARER_FIELD,
    ],
  },
  capacity: 256,
  gapMs: 0,
  secrets: ['urls', 'bearerToken'],
  address: ['urls'],
  leases: true,
  target: ({ urls }) => urls.map(hostOf).join(', '),
  async send({ urls, bearerToken }, { notices, publicUrl, nowMs }, signal) {
    const endsAt = new Date(nowMs + LEASE_MS).toISOString()
    const body = JSON.stringify(notices.map((notice) => prometheusAlert(notice, publicUrl, endsAt)))
    const outcomes = await Promise.all(urls.map((url) => postJson(endpointOf(url), body, signal, bearer(bearerToken))))
    const detail = outcomes.map((outcome) => outcome.detail).join(' ')
    // One instance is enough to notify, and the renewals bring the others up to date.
    const best = outcomes.find(({ result }) => result === 'sent') ?? outcomes.find(({ result }) => result === 'retry')
    return { ...(best ?? { result: 'failed' }), detail }
  },
}

function endpointOf(base: string): string {
  const url = new URL(base)
  url.pathname = url.pathname.replace(/(\/api\/v2\/alerts)?\/?$/, '/api/v2/alerts')
  return url.href
}
