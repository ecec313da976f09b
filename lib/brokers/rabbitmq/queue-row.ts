/** A queue's arguments or a policy's definition. The API gives an empty one as `[]` at times, which reads the same. */
export type Keys = Record<string, unknown>

export interface Series {
  samples?: { sample: number; timestamp: number }[]
}

/** A queue as the management API gives it. A figure is missing until the broker has collected it. */
export interface QueueRow {
  vhost: string
  name: string
  state?: string
  messages_ready?: number
  messages_unacknowledged?: number
  message_bytes?: number
  consumers?: number
  head_message_timestamp?: number | null
  message_stats?: Partial<Record<Counter, number> & Record<`${Counter}_details`, Series>>
  messages_details?: Series
  consumer_details?: { prefetch_count: number; ack_required: boolean; active?: boolean }[]
  type?: string
  exclusive?: boolean | null
  auto_delete?: boolean
  arguments?: Keys
  effective_policy_definition?: Keys
}

/** A message is done with when it is acknowledged, or handed to a consumer that does not acknowledge. */
export const COMPLETIONS = ['ack', 'deliver_no_ack', 'get_no_ack'] as const

export type Counter = (typeof COMPLETIONS)[number] | 'publish' | 'deliver_get' | 'redeliver'

/** One string for a queue or exchange. No vhost holds a NUL. */
export function keyOf(vhost: string, name: string): string {
  return `${vhost}\0${name}`
}

/** Why the figures in this row cannot be trusted, if so: a queue that is down keeps its last ones, or shows none. */
export function outage({ state }: QueueRow): string | undefined {
  if (state === 'minority') return 'The queue has lost the majority of its replicas.'
  if (state === 'down') return 'The node that holds the queue is down.'
  if (state === 'crashed' || state === 'stopped' || state === 'terminated') return `The queue has ${state}.`
  return undefined
}
