import {
  type Arrival,
  type Curve,
  countAt,
  countOf,
  findArrival,
  indexOfArrival,
  rateOver,
  size,
  timeOf,
} from './curve.ts'
import { FIRST_SIGHT, headOf, isStopped, type Lane, overdueAfter, type Stuck } from './lane.ts'
import { forecastLane, type LaneForecast } from './lane-forecast.ts'
import { meterRate, meterSeconds } from './meter.ts'
import type { Pace } from './pace.ts'
import type { PartitionReading } from './reading.ts'
import { leastWaiting } from './risk.ts'

/** What one poll found across a flow's lanes. A rate is NaN when any lane's is not yet known. */
export interface Survey {
  partitions: PartitionReading[]
  /** The lanes that need a forecast. A calm flow has none. */
  forecasts: LaneForecast[]
  /** How many lanes could be measured. */
  lanes: number
  backlog: number
  arrivals: number
  drain: number
  /** The shortest time over which a lane's drain was measured. */
  drainSeconds: number
  waiting: number
  waitingLow: number
  waitingHigh: number
  waitingFromTimestamps: boolean
  /** The longest time that a calm lane would need for its backlog at its known pace. */
  calmDelay: number
  /** A calm lane holds a backlog, and has no known pace to clear it at. */
  unpaced: boolean
  lastArrivalAt: number
  lastArrivalKnown: boolean
  /** How long a message may wait before the broker destroys it. Infinity is for ever; NaN is unknown. */
  lifetime: number
  /** Why backlog is known and nothing else is. */
  unmeasurable: string | null
  /** Things that only some polls find. */
  notes: Notes | null
}

export interface Notes {
  unreadable?: { id: number; reason: string }[]
  /** Partitions with no commit, and how many messages they may hold (null if unknown). */
  neverCommitted?: { id: number; atMost: number | null }[]
  maybeMarker?: number
  /** A partition whose lag is only markers or aborted records. */
  undeliverable?: { id: number; found: 'markers-only' | 'aborted-only' }
  openTransactions?: number[]
  /** How far the producer's clock is ahead of ours at the oldest message. */
  skewSeconds?: number
  /** How many more messages fit before a length limit drops the oldest. */
  room?: number
  /** How many messages a limit by size lets a partition keep. Null is such a limit that has not been measured. */
  messagesKept?: number | null
}

export function createSurvey(lifetime: number): Survey {
  return {
    partitions: [],
    forecasts: [],
    lanes: 0,
    backlog: 0,
    arrivals: 0,
    drain: 0,
    drainSeconds: Infinity,
    waiting: 0,
    waitingLow: 0,
    waitingHigh: 0,
    waitingFromTimestamps: false,
    calmDelay: 0,
    unpaced: false,
    lastArrivalAt: -Infinity,
    lastArrivalKnown: false,
    lifetime,
    unmeasurable: null,
    notes: null,
  }
}

export function notesOf(survey: Survey): Notes {
  survey.notes ??= {}
  return survey.notes
}

/** Where a lane ends for its consumer: in a retry tier, at the last message that is due. */
export function dueEnd(curve: Curve, commit: number, end: number, pace: Pace): number {
  if (pace.hold === 0) return end
  return Math.max(Math.floor(countAt(curve, pace.now - pace.hold)) || 0, commit)
}

export function stuckOf(lane: Lane): Stuck {
  lane.stuck ??= { position: lane.commit, arrival: null, found: 'nothing-yet', timestamp: null }
  return lane.stuck
}

/** So few messages may all be in flight. */
const HANDFUL = 30

const scratch: Arrival = { at: 0, earliest: 0, latest: 0, fromTimestamps: false }

/** Adds one observed lane to the survey. */
export function surveyLane(
  survey: Survey,
  id: number,
  lane: Lane,
  curve: Curve,
  backlog: number,
  pace: Pace,
): PartitionReading {
  const head = headOf(lane)
  const due = Math.max(lane.end - head, 0)
  const overdue = due > 0 && pace.now - lane.restedAt > overdueAfter(lane, pace)
  const arrival = due > 0 || (pace.hold > 0 && backlog > 0) ? arrivalOfHead(survey, lane, curve, overdue) : null
  const waiting = arrival ? surveyWaiting(survey, arrival, pace) : 0
  const stopped = due > 0 && isStopped(lane, waiting, pace)
  const arrivals = rateOver(curve, pace.now, pace.window, pace.watchedSince)
  const drain = stopped ? 0 : meterRate(lane)
  survey.lanes++
  survey.backlog += backlog
  survey.arrivals += arrivals
  survey.drain += drain
  if (drain > 0) survey.drainSeconds = Math.min(survey.drainSeconds, meterSeconds(lane))
  surveyLastArrival(survey, curve)

  let state: PartitionReading['state'] = 'caught-up'
  if (arrival) {
    // The wait counts from the next offset, and the one in doubt may be a message that is older.
    if (lane.stuck?.found === 'maybe-marker') survey.waitingHigh = Infinity
    const delay = due / Math.max(lane.capacity, drain || 0)
    const atLeast = arrival.earliest === -Infinity
    // A lane that was empty a moment ago has no pace to go by, and needs none until its commit is overdue.
    const unsure = lane.rest === FIRST_SIGHT || (delay > pace.scale / 2 && delay < Infinity && due > HANDFUL)
    if (due > 0 && (stopped || unsure || lane.spell !== null)) {
      const surelyWaiting = pace.now - pace.hold - arrival.latest
      const forecast = forecastLane({ id, lane, curve, backlog: due, waiting, surelyWaiting, atLeast }, pace)
      survey.forecasts.push(forecast)
      survey.waitingLow = Math.max(survey.waitingLow, leastWaiting(forecast, pace))
      if (stopped) state = 'stalled'
      else if (forecast.material) state = 'moving'
    } else {
      survey.calmDelay = Math.max(survey.calmDelay, delay < Infinity ? delay : waiting)
      survey.unpaced ||= delay === Infinity && due > HANDFUL
    }
  }
  return {
    id,
    backlog,
    waitingSeconds: waiting,
    arrivalsPerSecond: Number.isNaN(arrivals) ? null : arrivals,
    drainPerSecond: Number.isNaN(drain) ? null : drain,
    state: lane.rest === FIRST_SIGHT && due > 0 && !stopped ? 'unknown' : state,
  }
}

function surveyLastArrival(survey: Survey, curve: Curve): void {
  const index = indexOfArrival(curve, countOf(curve, size(curve) - 1) - 1)
  const at = timeOf(curve, index)
  if (at < survey.lastArrivalAt) return
  survey.lastArrivalKnown = index > 0 || (at === survey.lastArrivalAt && survey.lastArrivalKnown)
  survey.lastArrivalAt = at
}

function arrivalOfHead(survey: Survey, lane: Lane, curve: Curve, overdue: boolean): Arrival {
  const { stuck } = lane
  const arrival = stuck?.arrival ?? scratch
  if (arrival === scratch) findArrival(curve, headOf(lane), scratch)
  if (overdue && arrival === scratch) stuckOf(lane).arrival = { ...scratch }
  return stuck === null || stuck.timestamp === null ? arrival : withTimestamp(survey, arrival, stuck.timestamp)
}

/** A producer's clock may be wrong by any amount, so it counts only where polls leave the time open. */
function withTimestamp(survey: Survey, arrival: Arrival, timestamp: number): Arrival {
  const tolerance = 10
  const { earliest, latest, fromTimestamps } = arrival
  const fits = timestamp >= earliest && timestamp <= latest
  if (fits && (fromTimestamps || earliest === -Infinity)) {
    return { at: timestamp, earliest: timestamp, latest: timestamp, fromTimestamps: true }
  }
  if (fits) return { ...arrival, at: timestamp }
  if (timestamp > latest + tolerance || timestamp < earliest - tolerance) {
    notesOf(survey).skewSeconds = timestamp - arrival.at
  }
  return arrival
}

function surveyWaiting(survey: Survey, arrival: Arrival, pace: Pace): number {
  const clock = pace.now - pace.hold
  const waiting = Math.max(clock - arrival.at, 0)
  survey.waitingHigh = Math.max(survey.waitingHigh, clock - arrival.earliest + pace.stale)
  if (waiting >= survey.waiting) {
    survey.waiting = waiting
    survey.waitingFromTimestamps = arrival.fromTimestamps
  }
  return waiting
}
