import type { Listed, OpenOptions } from '../../broker.ts'
import { fetchOverview, fetchVisibility, type Overview } from '../client/cluster.ts'
import type { Management } from '../client/management.ts'
import { type Definition, definitionOf, fetchPolicies, policiesOn } from '../definition.ts'
import { keyOf, type QueueRow } from '../queue-row.ts'
import { BINDING_COLUMNS, type BindingRow, router } from '../routing.ts'
import { type Role, rolesOf } from './roles.ts'

/** What changes only when someone declares or configures something. */
export interface Topology {
  overview: Overview
  hiddenVhosts: Set<string>
  /** By `keyOf`. */
  queues: Map<string, KnownQueue>
}

export interface KnownQueue {
  definition: Definition
  role: Role
  served: boolean
}

export const DEFINITION_COLUMNS = ['type', 'auto_delete', 'arguments', 'effective_policy_definition']

/** `rows` must have the definition columns. */
export async function fetchTopology(
  api: Management,
  rows: QueueRow[],
  previous: Topology['queues'],
  { isDlq }: OpenOptions,
  signal: AbortSignal,
): Promise<Topology> {
  const [overview, { exchanges, hidden }, policies] = await Promise.all([
    fetchOverview(api, signal),
    fetchVisibility(api, signal),
    fetchPolicies(api, signal),
  ])
  const defined = rows.map((row) => {
    const reported = row.effective_policy_definition ?? {}
    const definition = definitionOf(row, Object.keys(reported).length > 0 ? [reported] : policiesOn(row, policies))
    const key = keyOf(row.vhost, row.name)
    return { key, definition, served: isServed(row) || previous.get(key)?.served === true }
  })
  const bindings = defined.some(({ definition }) => definition.deadLetter)
    ? await api.list<BindingRow>(['bindings'], { columns: BINDING_COLUMNS }, signal)
    : []

  const { deadLettersOf } = router(exchanges, bindings)
  const roles = rolesOf(
    defined.map(({ definition, served }) => ({
      definition,
      served,
      deadLettersTo: deadLettersOf(definition),
      isDlq: isDlq?.({ vhost: definition.vhost, queue: definition.name }),
    })),
  )
  const queues = new Map<string, KnownQueue>()
  for (const { key, ...queue } of defined) queues.set(key, { ...queue, role: roles.get(key) ?? { is: 'flow' } })
  // A queue that we may no longer see has not been deleted.
  for (const [key, queue] of previous) if (hidden.has(queue.definition.vhost)) queues.set(key, queue)
  return { overview, hiddenVhosts: hidden, queues }
}

/** All that an earlier connection has left of its topology. */
export function recalledQueues(last: Listed | undefined): Topology['queues'] {
  const queues: Topology['queues'] = new Map()
  const dlq: Role = { is: 'dlq', evidence: 'It was one when it was last seen', feeds: [] }
  for (const [listed, role] of [
    [last?.flows, { is: 'flow' }],
    [last?.dlqs, dlq],
  ] as const) {
    for (const { address } of listed ?? []) {
      if (!('queue' in address)) continue
      const definition = definitionOf({ vhost: address.vhost, name: address.queue }, [])
      queues.set(keyOf(address.vhost, address.queue), { definition, role, served: false })
    }
  }
  return queues
}

function isServed({ consumers, message_stats: counters }: QueueRow): boolean {
  return Boolean(consumers || counters?.ack || counters?.deliver_no_ack)
}
