import { isFiring } from '../../../lib/alerts/advance.ts'
import type { Alert } from '../../../lib/alerts/alert.ts'
import type { FlowRule } from '../../../lib/alerts/conditions.ts'
import { stepFlowAlerts } from '../../../lib/alerts/flow-alerts.ts'
import { createMemory, read } from '../../../lib/lag/engine.ts'
import { valueOrNull } from '../../../lib/lag/figure.ts'
import type { FigureName, FlowPolicy, Reading } from '../../../lib/lag/reading.ts'
import type { LogSample, PartitionSample, QueueSample, Sample } from '../../../lib/lag/sample.ts'

const EPOCH_MS = Date.parse('2027-01-01T00:00:00Z')

export const at = (seconds: number) => EPOCH_MS + Math.round(seconds * 1000)

export interface Poll {
  second: number
  reading: Reading
  alerts: Alert[]
  firing: string[]
  paged: boolean
}

export const value = (poll: Poll, name: FigureName) => valueOrNull(poll.reading.figures[name])

/** One flow, watched by the engine and the alert rules. */
export function watch(policy: Partial<FlowPolicy> = {}, rule: FlowRule = {}) {
  const watcher = {
    memory: createMemory(),
    polls: [] as Poll[],
    see(sample: Sample, more: Partial<FlowPolicy> = {}): Poll {
      const reading = read(watcher.memory, 'flow', sample, { slaSeconds: 300, ...policy, ...more })
      const open = watcher.polls.at(-1)?.alerts.filter((alert) => alert.state !== 'resolved') ?? []
      const alerts = stepFlowAlerts(open, reading, rule)
      const firing = alerts.filter(isFiring)
      const poll = {
        second: (sample.atMs - EPOCH_MS) / 1000,
        reading,
        alerts,
        firing: firing.map((alert) => alert.kind),
        paged: firing.some((alert) => alert.severity === 'critical'),
      }
      watcher.polls.push(poll)
      return poll
    },
    /** Polls from one second to another, both included, and gives the last poll. */
    run(from: number, to: number, sampleAt: (second: number) => Sample, every = 10): Poll {
      for (let second = from; second <= to; second += every) watcher.see(sampleAt(second))
      return watcher.polls.at(-1)!
    },
    firstPage: () => watcher.polls.find((poll) => poll.paged)?.second,
    everFired: () => [...new Set(watcher.polls.flatMap((poll) => poll.firing))],
  }
  return watcher
}

type Offsets = [end: number | bigint | null, committed: number | bigint | null, more?: Partial<PartitionSample>]

const offset = (given: number | bigint | null) => (typeof given === 'number' ? BigInt(Math.floor(given)) : given)

export function log(second: number, partitions: Offsets[], more: Partial<LogSample> = {}): LogSample {
  return {
    kind: 'log',
    atMs: at(second),
    consumers: 1,
    logId: 'orders',
    partitions: partitions.map(([end, committed, rest], id) => ({
      id,
      end: offset(end),
      committed: offset(committed),
      ...rest,
    })),
    ...more,
  }
}

export function queue(
  second: number,
  depth: number,
  published: number | null,
  completed: number | null,
  more: Partial<QueueSample> = {},
): QueueSample {
  return { kind: 'queue', atMs: at(second), consumers: 1, ready: depth, unacked: 0, published, completed, ...more }
}

/** A running total whose rate changes: `total([0, 100], [60, 20])` grows by 100 a second for a minute, then by 20. */
export function total(...steps: [from: number, perSecond: number][]): (second: number) => number {
  return (second) =>
    steps.reduce((sum, [from, rate], index) => {
      const until = Math.min(second, steps[index + 1]?.[0] ?? Infinity)
      return sum + rate * Math.max(until - from, 0)
    }, 0)
}
