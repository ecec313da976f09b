import { dlqOrigins, retryTier } from '../../../dead-letters/names.ts'
import type { ObservedDlq, ObservedFlow } from '../../broker.ts'
import type { Flow } from './flow.ts'
import type { Log } from './log.ts'

/** What a topic's name says about its part in a flow's retries and failures. */
export interface Role {
  origins: ReturnType<typeof dlqOrigins>
  /** A DLQ by a person's word alone. */
  added: boolean
  tier: ReturnType<typeof retryTier>
}

/** `isDlq` is what a person has said of it, if anything. */
export function roleOf(topic: string, isDlq: boolean | undefined): Role {
  const named = topic.startsWith('__') || isDlq === false ? null : dlqOrigins(topic)
  const origins = named ?? (isDlq ? [] : null)
  return { origins, added: origins !== named, tier: origins ? null : retryTier(topic) }
}

type Address = Flow['address']
export type FlowsByTopic = Map<string, Address[]>

export function feedsOf({ origins }: Role, flows: FlowsByTopic): Address[] {
  const candidates = (origins ?? []).map(({ base, group }) =>
    (flows.get(base) ?? []).filter((flow) => group === undefined || flow.group === group),
  )
  return candidates.find((found) => found.length > 0) ?? []
}

/** `log` is null for a topic that Lagwise may no longer describe. */
export function observeDlq(topic: string, log: Log | null, role: Role, feeds: Address[]): ObservedDlq {
  const partitions = (log?.partitions ?? []).flatMap(({ id, start, end }) =>
    start === null || end === null ? [] : [{ id, start, end }],
  )
  const readable = log !== null && partitions.length === log.partitions.length
  return {
    address: { topic },
    depth: readable ? partitions.reduce((sum, { start, end }) => sum + Number(end - start), 0) : null,
    feeds,
    evidence: role.added ? 'Added by a person' : `Named as a DLQ${feeds[0] ? ` of ${feeds[0].topic}` : ''}`,
    ...(readable && { log: { id: log.logId, partitions } }),
  }
}

/** Spring gives a tier's group the tier's suffix, and others reuse the group's name, so a prefix finds both. */
export function observeTier(flow: Address, tier: NonNullable<Role['tier']>, flows: FlowsByTopic): ObservedFlow['tier'] {
  const readers = flows.get(tier.base) ?? []
  const related = readers.filter(({ group }) => flow.group.startsWith(group))
  const closest = related.toSorted((a, b) => b.group.length - a.group.length).slice(0, 1)
  return { holdSeconds: tier.holdSeconds, feeds: closest.length > 0 ? closest : readers }
}
