import { orNull } from '../client/cluster.ts'
import type { Management, Query } from '../client/management.ts'
import { type Definition, definitionOf, fetchPolicies, policiesOn } from '../definition.ts'
import { outage, type QueueRow } from '../queue-row.ts'

/** One queue, as freshly as the management API can tell. Reading it leaves no trace, not even a renewed x-expires. */
export interface QueueFacts {
  definition: Definition
  outage: string | undefined
  ready: number
  unacked: number
  consumers: number | null
  /** Null when it is empty, or not yet measured. */
  averageBytes: number | null
}

export async function fetchQueueFacts(
  api: Management,
  vhost: string,
  name: string,
  signal: AbortSignal,
): Promise<QueueFacts | null> {
  const [listed, policies] = await Promise.all([
    // Only the list shows that a queue is down. With these columns it gathers no statistics, and is cheap.
    api.find<QueueRow[]>(['queues', vhost], { columns: 'vhost,name,type,state' }, signal),
    fetchPolicies(api, signal),
  ])
  const entry = listed?.find((row) => row.name === name)
  if (!entry) return null
  const [collected, live] = outage(entry)
    ? [entry, null]
    : await Promise.all([
        fetchRow(api, vhost, name, {}, signal),
        orNull(fetchRow(api, vhost, name, { disable_stats: 'true', enable_queue_totals: 'true' }, signal)),
      ])
  if (!collected) return null
  const row = { ...collected, ...live }
  // A limit is believed if either the policies or the collected figures, which lag by seconds, show it.
  const applied = live?.effective_policy_definition
    ? [live.effective_policy_definition]
    : [...policiesOn(row, policies), collected.effective_policy_definition ?? {}]
  const measured = (collected.messages_ready ?? 0) + (collected.messages_unacknowledged ?? 0)
  return {
    definition: definitionOf(row, applied),
    outage: outage(collected),
    ready: row.messages_ready ?? 0,
    unacked: row.messages_unacknowledged ?? 0,
    consumers: collected.consumers ?? null,
    averageBytes: measured > 0 && collected.message_bytes ? collected.message_bytes / measured : null,
  }
}

async function fetchRow(
  api: Management,
  vhost: string,
  name: string,
  query: Query,
  signal: AbortSignal,
): Promise<QueueRow | null> {
  if (name !== '.' && name !== '..') return api.find<QueueRow>(['queues', vhost, name], query, signal)
  // No URL can end in these names.
  const rows = await api.find<QueueRow[]>(['queues', vhost], query, signal)
  return rows?.find((row) => row.name === name) ?? null
}
