import type { Flow, Position } from './flow.ts'
import type { LogPartition } from './log.ts'

/** Longer than the slowest usual commit interval, so that a consumer that commits every minute costs no probes. */
const STUCK_MS = 90_000

/** A marker or two is all that a caught-up consumer can have in front of it. */
const MARKER_LAG = 2n

/** On a tiered topic, a longer backlog may begin in remote storage. */
const LOCAL_LAG = 1000n

/** After this long without a look at a partition, the engine's history has a hole that landmarks can fill. */
const BLIND_MS = 5 * 60_000

/** A position with messages in front of it. */
export interface Behind {
  position: Position
  /** The first offset that may hold a deliverable record. */
  from: bigint
  end: bigint
}

/** Also drops what no longer holds: the need to survey a position that has caught up, and outdated probes. */
export function positionsInQuestion(flows: Flow[], nowMs: number): Behind[] {
  const behind: Behind[] = []
  for (const flow of flows) {
    if (flow.fault) continue
    for (const position of flow.positions) {
      if (!position || position.fault) continue
      const { end, start, unseenMs } = position.partition
      if (end === null) continue
      if (position.probe && !stillHolds(position, end, nowMs)) position.probe = undefined
      const from = frontOf(position)
      if (from >= end || position.lag === 0) position.survey = 'done'
      else if (start !== null) {
        if (unseenMs > BLIND_MS && position.survey === 'done') position.survey = 'wanted'
        const each = { position, from, end }
        if (position.survey === 'wanted' || needsStable(each) || needsProbe(each, nowMs)) behind.push(each)
      }
    }
  }
  return behind
}

export function frontOf({ committed, partition, probe }: Position): bigint {
  const start = partition.start ?? 0n
  const skipped = probe?.found === 'markers-only' || probe?.found === 'aborted-only'
  const front = skipped ? probe.upTo : (committed ?? start)
  return front > start ? front : start
}

function stillHolds({ probe, partition, log }: Position, end: bigint, nowMs: number): boolean {
  switch (probe?.found) {
    case 'record':
      return probe.offset >= (partition.start ?? 0n) && probe.offset < end
    case 'unreadable':
      return nowMs < (log.readDenied?.untilMs ?? Infinity)
    default:
      return probe !== undefined && probe.upTo <= end
  }
}

/**
 * The last stable offset never falls, so it is worth asking for only where a consumer has stopped at or past the last
 * one seen. One short of it counts too, since a marker may stand between.
 */
export function needsStable({ position, from, end }: Behind): boolean {
  const { settled } = position.partition
  return settled < end && (position.stillPolls > 0 || position.unfamiliar) && from + 1n >= settled
}

export function needsProbe({ position, from, end }: Behind, nowMs: number): boolean {
  const { probe, partition, log } = position
  if (position.committed === null || probe?.found === 'record' || probe?.found === 'unreadable') return false
  if (partition.held && from >= partition.settled) return false
  if (log.config?.tiered && end - from > LOCAL_LAG) return false
  if (probe || position.unfamiliar || (partition.hasMarkers && end - from <= MARKER_LAG)) return true
  return position.stillPolls > 0 && (!partition.grew || nowMs - position.movedAtMs > STUCK_MS)
}

/** A probe goes first, or an old marker would read as an old backlog. */
export function needsSurvey({ position, end }: Behind): boolean {
  return position.survey === 'wanted' && !position.probing && frontOf(position) < end
}

export function distinctPartitions(behind: Behind[]): LogPartition[] {
  return [...new Set(behind.map(({ position }) => position.partition))]
}
