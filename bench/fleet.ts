import type { Observation, ObservedFlow } from '../lib/brokers/broker.ts'

export const POLL_MS = 10_000
const PARTITIONS = 10
const GROUPS_PER_TOPIC = 2

/**
 * A made-up cluster of busy flows, ten partitions each, at 0.5 to 100 messages a second per partition.
 * Most trail by a few seconds of commits; one in fifty is falling behind.
 */
export function createFleet(flowCount: number): (atMs: number) => Observation {
  let seed = 1
  const random = (): number => {
    seed = (seed * 48_271) % 2_147_483_647
    return seed / 2_147_483_647
  }
  const topics = Array.from({ length: flowCount / GROUPS_PER_TOPIC }, (_, index) => ({
    name: `shop.topic-${index}`,
    perPoll: (POLL_MS / 1000) * 0.5 * 200 ** random(),
    ends: Array.from({ length: PARTITIONS }, () => Math.floor(random() * 1e9)),
  }))
  const flows = topics.flatMap((topic, index) =>
    Array.from({ length: GROUPS_PER_TOPIC }, (_, reader) => ({
      topic,
      address: { group: `service-${index}-${reader}`, topic: topic.name },
      slow: random() < 0.02,
      commits: [...topic.ends],
    })),
  )

  return (atMs) => {
    for (const { ends, perPoll } of topics) {
      for (const [id, end] of ends.entries())
        ends[id] = end + Math.round(perPoll + (random() - 0.5) * 3.4 * Math.sqrt(perPoll))
    }
    const observed = flows.map(({ topic, address, slow, commits }): ObservedFlow => {
      const partitions = topic.ends.map((end, id) => {
        const last = commits[id] ?? 0
        const reached = Math.round(slow ? last + topic.perPoll * 0.8 : end - topic.perPoll * 0.5 * random())
        const committed = Math.min(end, Math.max(last, reached))
        commits[id] = committed
        return { id, end: BigInt(end), committed: BigInt(committed), start: 0n }
      })
      const facts = { groupType: 'classic', groupState: 'Stable', retentionMs: 604_800_000 } as const
      return { address, sample: { kind: 'log', logId: topic.name, atMs, consumers: 3, partitions, ...facts } }
    })
    return { flows: observed, dlqs: [], warnings: [], requests: 0 }
  }
}
