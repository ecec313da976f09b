import { asCount, type HeaderIndex, plainValue } from './headers.ts'

/** The headers that a re-drive adds. */
export const STAMPS = {
  /** `<job>.<dead letter>`. A copy sent twice after a crash has the same one, so consumers can tell. */
  id: 'x-lagwise-redrive-id',
  count: 'x-lagwise-redrive-count',
  /** On Kafka, where the record gets a new timestamp so that retention and age alerts start afresh. */
  previousTimestamp: 'x-lagwise-previous-timestamp',
  /** On RabbitMQ, where the message travels through an exchange of ours that says nothing of either. */
  queue: 'x-lagwise-redriven-to',
  exchange: 'x-lagwise-original-exchange',
} as const

export function timesRedriven(headers: HeaderIndex): number {
  return asCount(plainValue(headers.get(STAMPS.count)?.at(-1))) ?? 0
}

/** On RabbitMQ, each queue that Lagwise sends to is reached through an exchange named with this. */
export const OWN_EXCHANGE_PREFIX = 'lagwise.to.'
