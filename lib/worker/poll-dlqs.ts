import type { ObservedDlq } from '../brokers/broker.ts'
import type { LogExtent } from '../brokers/dead-letter-access.ts'
import { dlqId, flowId } from '../ids.ts'
import type { DlqEntry } from '../store/snapshot.ts'

const RATE_WINDOW_SECONDS = 60

export interface TalliedDlq {
  entry: DlqEntry
  /** Dead letters that arrived since the last poll. Null when they could not be counted. */
  fresh: number | null
  shares: ObservedDlq['shares']
}

/** What a flow is charged of the fresh dead letters. `atMost` adds all whose origin is in doubt. */
export interface Charge {
  likely: number
  atMost: number
}

export interface FlowRates {
  drainPerSecond: number
  /** What a queue's own counters show it to be dead-lettering. */
  deadLetteringPerSecond: number
}

/** `disturbed` says that a job of ours has been moving the queue's messages, so its depth is not traffic. */
export function tallyDlq(
  source: string,
  observed: ObservedDlq,
  last: { entry: DlqEntry | undefined; secondsAgo: number; disturbed: boolean },
  nowMs: number,
): TalliedDlq {
  const { address, depth, evidence, feeds, log } = observed
  const fresh = last.entry ? arrivedSince(last.entry, observed, last.disturbed) : null
  return {
    fresh,
    shares: observed.shares,
    entry: {
      id: dlqId(source, address),
      address,
      depth,
      evidence,
      flowIds: feeds.map((feed) => flowId(source, feed)),
      arrived: (last.entry?.arrived ?? 0) + (fresh ?? 0),
      arrivalsPerSecond: smoothedRate(last.entry?.arrivalsPerSecond ?? null, fresh, last.secondsAgo),
      log: log && storedLog(log),
      foundAtMs: last.entry ? last.entry.foundAtMs : nowMs,
    },
  }
}

export function storedLog({ id, partitions }: LogExtent): NonNullable<DlqEntry['log']> {
  return { id, partitions: partitions.map(({ id, start, end }) => ({ id, start: String(start), end: String(end) })) }
}

function arrivedSince(last: DlqEntry, now: ObservedDlq, disturbed: boolean): number | null {
  if (now.log && last.log) {
    if (now.log.id !== last.log.id) return now.depth
    const ends = new Map(last.log.partitions.map(({ id, end }) => [id, BigInt(end)]))
    return now.log.partitions.reduce((sum, { id, end }) => sum + Math.max(0, Number(end - (ends.get(id) ?? end))), 0)
  }
  // RabbitMQ has no counter for arrivals by dead-lettering: a rise in depth is all there is to go by.
  if (now.depth === null || last.depth === null || disturbed) return null
  return Math.max(0, now.depth - last.depth)
}

function smoothedRate(last: number | null, fresh: number | null, seconds: number): number | null {
  if (fresh === null || seconds <= 0) return null
  const rate = fresh / seconds
  return last === null ? rate : last + (rate - last) * (1 - Math.exp(-seconds / RATE_WINDOW_SECONDS))
}

/**
 * Each flow's part of the fresh dead letters. What nothing traces to one of the flows that feed a DLQ is split among them
 * by how much each consumes. Null for a flow with a DLQ that was not counted.
 */
export function shareOut(dlqs: TalliedDlq[], ratesOf: (flowId: string) => FlowRates): Map<string, Charge | null> {
  const charges = new Map<string, Charge | null>()
  for (const { entry, fresh, shares } of dlqs) {
    const rates = entry.flowIds.map(ratesOf)
    const traced = shares ?? sharesByCounters(rates, entry.arrivalsPerSecond ?? 0)
    const untraced = Math.max(0, 1 - sum(traced))
    const drain = sum(rates.map(({ drainPerSecond }) => drainPerSecond))
    for (const [index, id] of entry.flowIds.entries()) {
      const own = traced[index] ?? 0
      const byTraffic = drain > 0 ? (rates[index]?.drainPerSecond ?? 0) / drain : 1 / rates.length
      const earlier = charges.get(id)
      if (fresh === null || earlier === null) charges.set(id, null)
      else {
        const likely = (earlier?.likely ?? 0) + fresh * (own + untraced * byTraffic)
        charges.set(id, { likely, atMost: (earlier?.atMost ?? 0) + fresh * (own + untraced) })
      }
    }
  }
  return charges
}

/** Counters and depths are stale by different amounts, so counters that explain half of the arrivals explain all. */
function sharesByCounters(rates: FlowRates[], arrivalsPerSecond: number): number[] {
  const counted = rates.map(({ deadLetteringPerSecond }) => deadLetteringPerSecond)
  const whole = Math.max(sum(counted), arrivalsPerSecond / 2)
  return counted.map((rate) => rate / whole || 0)
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}
