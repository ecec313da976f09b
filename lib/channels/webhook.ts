import { createHmac, hash } from 'node:crypto'
import { z } from 'zod'
import type { ChannelDriver, Message } from './channel.ts'
import { token, url } from './fields.ts'
import { BEARER_FIELD } from './form.ts'
import { bearer, hostOf, postJson } from './http.ts'
import { prometheusAlert } from './prometheus-alert.ts'

// Go's zero time, which receivers of Alertmanager's body expect on a firing alert.
const NO_END = '0001-01-01T00:00:00Z'

const schema = z.strictObject({
  url,
  secret: z
    .string()
    .trim()
    .regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, 'Expected whsec_ and the base64 of 24 to 64 random bytes')
    .optional(),
  bearerToken: token.optional(),
})

export const webhook: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'Webhook',
    about: "Posts JSON in the shape of Alertmanager's webhook.",
    fields: [
      { key: 'url', label: 'URL', placeholder: 'https://example.com/hook' },
      {
        key: 'secret',
        label: 'Signing secret',
        control: 'password',
        optional: true,
        hint: 'Signs each request as Standard Webhooks describes. It starts with whsec_.',
      },
      BEARER_FIELD,
    ],
  },
  // Keeps a usual body under 100 KB, a common default limit. Nothing is truncated: a program needs every resolve.
  capacity: 75,
  gapMs: 0,
  secrets: ['url', 'secret', 'bearerToken'],
  address: ['url'],
  staysOpen: true,
  target: ({ url }) => hostOf(url),
  send({ url, secret, bearerToken }, message, signal) {
    const body = JSON.stringify(bodyOf(message))
    return postJson(url, body, signal, { ...bearer(bearerToken), ...standardHeaders(message, body, secret) })
  },
}

function bodyOf({ notices, channel, publicUrl }: Message): object {
  const status = notices[0].event === 'resolved' ? 'resolved' : 'firing'
  const alerts = notices.map((notice) => ({
    status,
    ...prometheusAlert(notice, publicUrl, NO_END),
    fingerprint: fingerprintOf(notice.labels),
  }))
  const commonLabels = common(alerts.map(({ labels }) => labels))
  return {
    version: '4',
    groupKey: `{}:${fingerprintOf(commonLabels)}`,
    truncatedAlerts: 0,
    status,
    receiver: channel,
    groupLabels: commonLabels,
    commonLabels,
    commonAnnotations: common(alerts.map(({ annotations }) => annotations)),
    externalURL: publicUrl,
    alerts,
  }
}

function fingerprintOf(labels: Record<string, string>): string {
  return hash('sha256', JSON.stringify(Object.entries(labels).sort())).slice(0, 16)
}

function common([first = {}, ...rest]: Record<string, string>[]): Record<string, string> {
  return Object.fromEntries(Object.entries(first).filter(([key, value]) => rest.every((other) => other[key] === value)))
}

/** As the Standard Webhooks specification has them. */
function standardHeaders({ id, nowMs }: Message, body: string, secret: string | undefined): Record<string, string> {
  const timestamp = String(Math.floor(nowMs / 1000))
  const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp }
  if (!secret) return headers
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64')
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')
  return { ...headers, 'webhook-signature': `v1,${signature}` }
}
