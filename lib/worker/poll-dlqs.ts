import type { ObservedDlq } from '../brokers/broker.ts'
import type { LogExtent } from '../brokers/dead-letter-access.ts'
import { dlqId, flowId } from '../ids.ts'
import type { DlqEntry } from '../store/snapshot.ts'

const RATE_WINDOW_SECONDS = 60

export interface TalliedDlq {
  entry: DlqEntry
  /** Dead letters that arrived since the last poll. Null when they could not be counted. */
  fresh: number | null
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
 * Each flow's part of the fresh dead letters. Offsets and depths do not say who wrote to a DLQ that several flows
 * feed, so those share its arrivals by how much each one consumes. Null for a flow with a DLQ that was not counted.
 */
export function shareOut(dlqs: TalliedDlq[], drainOf: (flowId: string) => number): Map<string, number | null> {
  const shares = new Map<string, number | null>()
  for (const { entry, fresh } of dlqs) {
    const total = entry.flowIds.reduce((sum, id) => sum + drainOf(id), 0)
    for (const id of entry.flowIds) {
      const part = total > 0 ? drainOf(id) / total : 1 / entry.flowIds.length
      const earlier = shares.get(id)
      shares.set(id, fresh === null || earlier === null ? null : (earlier ?? 0) + fresh * part)
    }
  }
  return shares
}
