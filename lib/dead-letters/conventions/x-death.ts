import type { FieldValue } from '../amqp-table.ts'
import { asCount, asText, asTimeMs, plainValue } from '../headers.ts'
import { retryTier } from '../names.ts'
import type { Convention } from './convention.ts'

type Death = Map<string, FieldValue>

const REASONS = new Map([
  ['rejected', 'Rejected by its consumer'],
  ['delivery_limit', 'Redelivered until it reached the delivery limit'],
  ['expired', 'Expired before it was consumed'],
  ['maxlen', 'Pushed out of a full queue'],
])

/** The newest death at a consumer's hands, since those after it only record a wait between retries. */
function tellingDeath(deaths: Death[]): Death | undefined {
  return (
    deaths.find((death) => ['rejected', 'delivery_limit'].includes(asText(death.get('reason')) ?? '')) ??
    deaths.find((death) => !retryTier(asText(death.get('queue')) ?? '')) ??
    deaths[0]
  )
}

export const xDeath: Convention = {
  name: 'RabbitMQ',
  broker: 'amqp',
  marks: ['x-death'],
  fields: {},
  derive({ headers, dlq }) {
    const value = plainValue(headers.get('x-death')?.at(-1))
    const deaths = Array.isArray(value) ? value.filter((entry) => entry instanceof Map) : []
    const death = tellingDeath(deaths.filter((entry) => asText(entry.get('queue')) !== dlq))
    if (!death) return {}
    const keys = death.get('routing-keys')
    const reason = asText(death.get('reason')) ?? ''
    return {
      queue: asText(death.get('queue')),
      exchange: asText(death.get('exchange')),
      routingKey: Array.isArray(keys) ? asText(keys[0]) : null,
      error: `${REASONS.get(reason) ?? 'Dead-lettered by the broker'} (${reason})`,
      attempts: asCount(death.get('count')),
      failedAtMs: asTimeMs(deaths[0]?.get('time')),
    }
  },
  stale: ['x-death', 'x-first-death-*', 'x-last-death-*'],
}
