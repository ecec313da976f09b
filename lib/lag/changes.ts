import type { LogSample, Sample } from './sample.ts'
import { formatCount } from './words.ts'

export const CHANGE_KINDS = ['scaled', 'rebalance', 'reset'] as const

/** Something done to a flow that explains a turn in its figures. */
export interface Change {
  atMs: number
  kind: (typeof CHANGE_KINDS)[number]
  summary: string
}

const REBALANCING = new Set(['PreparingRebalance', 'CompletingRebalance', 'Assigning', 'Reconciling'])

/** `samples` are oldest first. What the broker would not say is no change. */
export function findChanges(samples: Sample[]): Change[] {
  const changes: Change[] = []
  let consumers: number | null = null
  let before: LogSample | null = null
  for (const sample of samples) {
    if (sample.problem) continue
    const { atMs } = sample
    if (sample.kind === 'log') {
      const rebalancing = REBALANCING.has(sample.groupState ?? '')
      if (before && rebalancing && !REBALANCING.has(before.groupState ?? '')) {
        changes.push({ atMs, kind: 'rebalance', summary: 'The group began to rebalance' })
      }
      const rewound = before?.logId === sample.logId ? rewoundPartitions(before, sample) : 0
      if (rewound > 0) {
        changes.push({ atMs, kind: 'reset', summary: `Offsets moved back on ${formatCount(rewound, 'partition')}` })
      }
      before = sample
      // Members come and go during a rebalance; only where it ends up counts as scaling.
      if (rebalancing) continue
    }
    if (consumers !== null && sample.consumers !== null && sample.consumers !== consumers) {
      const summary = `Consumers went from ${formatCount(consumers)} to ${formatCount(sample.consumers)}`
      changes.push({ atMs, kind: 'scaled', summary })
    }
    consumers = sample.consumers ?? consumers
  }
  return changes
}

function rewoundPartitions(before: LogSample, after: LogSample): number {
  const commits = new Map(before.partitions.map(({ id, committed }) => [id, committed]))
  return after.partitions.filter(({ id, committed }) => committed !== null && committed < (commits.get(id) ?? 0n))
    .length
}
