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

/** Takes samples oldest first, and holds only the last. What the broker would not say is no change. */
export class ChangeFinder {
  readonly changes: Change[] = []
  /** The first and the last sample since the last hole. */
  run: { fromMs: number; toMs: number } | null = null
  readonly #holeMs: number
  #consumers: number | null = null
  #before: LogSample | null = null

  /** A change across a hole of `holeMs` cannot be dated, and is left out. */
  constructor(holeMs: number) {
    this.#holeMs = holeMs
  }

  add(sample: Sample): void {
    const { atMs } = sample
    if (!this.run || atMs - this.run.toMs >= this.#holeMs) {
      this.run = { fromMs: atMs, toMs: atMs }
      this.#consumers = this.#before = null
    }
    this.run.toMs = atMs
    if (sample.problem) return
    if (sample.kind === 'log') {
      if (this.#before) this.changes.push(...changesOfGroup(this.#before, sample))
      this.#before = sample
      // Members come and go during a rebalance; only where it ends up counts as scaling.
      if (isRebalancing(sample)) return
    }
    const [from, to] = [this.#consumers, sample.consumers]
    if (from !== null && to !== null && to !== from) {
      const summary = `Consumers went from ${formatCount(from)} to ${formatCount(to)}`
      this.changes.push({ atMs, kind: 'scaled', summary })
    }
    this.#consumers = to ?? from
  }
}

function isRebalancing({ groupState }: LogSample): boolean {
  return REBALANCING.has(groupState ?? '')
}

function* changesOfGroup(before: LogSample, after: LogSample): Generator<Change> {
  const { atMs } = after
  if (isRebalancing(after) && !isRebalancing(before)) {
    yield { atMs, kind: 'rebalance', summary: 'The group began to rebalance' }
  }
  const rewound = before.logId === after.logId ? rewoundPartitions(before, after) : 0
  if (rewound > 0) yield { atMs, kind: 'reset', summary: `Offsets moved back on ${formatCount(rewound, 'partition')}` }
}

function rewoundPartitions(before: LogSample, after: LogSample): number {
  const commits: (bigint | null)[] = []
  for (const { id, committed } of before.partitions) commits[id] = committed
  return after.partitions.filter(({ id, committed }) => committed !== null && committed < (commits[id] ?? 0n)).length
}
