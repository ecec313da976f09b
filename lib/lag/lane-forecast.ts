import { type Curve, countOf, indexOfArrival, rateOver, size, timeOf } from './curve.ts'
import { commitInterval, FIRST_SIGHT, headOf, isStopped, type Lane } from './lane.ts'
import { meterRate } from './meter.ts'
import { clamp, type Pace } from './pace.ts'
import { type Line, waitingIn } from './queued.ts'
import type { Queued, Risk, Trend } from './reading.ts'
import { measureThroughput, type Throughput } from './spell.ts'

/** A lane that is behind, stopped or not yet understood, as this poll found it. */
export interface LaneFacts {
  id: number
  lane: Lane
  curve: Curve
  backlog: number
  waiting: number
  /** What waiting is sure to be, however the arrivals fell between the points of the history. */
  surelyWaiting: number
  /** The oldest message arrived before the history began, so `waiting` is only a lower bound. */
  atLeast: boolean
}

export interface LaneForecast extends LaneFacts {
  /** How long the commit has stood still with work to do. */
  stillSeconds: number
  /** Its commit is overdue. */
  stopped: boolean
  /** Null until a whole commit interval has been seen with a backlog. */
  throughput: Throughput | null
  /** At present arrivals and the best estimate of capacity. A stopped lane lists only its oldest message. */
  line: Line
  /** The part of the arrival rate that has lasted too long to be a spike. */
  lastingArrivals: number
  /** Waiting, less what has probably been processed since the last commit. */
  likelyWaiting: number
  /** False for a delay so small that it may be the normal time in flight. */
  material: boolean
  risk: Risk
  trend: Trend
}

/** Traffic that has lasted this many SLAs is no longer taken for a spike. */
const LASTING_SLAS = 3
const MOST_POINTS_READ = 128

export function forecastLane(facts: LaneFacts, pace: Pace): LaneForecast {
  const { lane, curve, waiting } = facts
  const stillSeconds = pace.now - lane.restedAt
  const stopped = isStopped(lane, waiting, pace)
  const throughput = lane.spell && measureThroughput(lane.spell, pace)
  const capacity = stopped ? 0 : (throughput?.value ?? Math.max(lane.capacity, meterRate(lane) || 0))
  const arrivals = ongoingArrivals(curve, pace)
  const line: Line = {
    queued: stopped ? oldestOnly(facts) : listQueued(facts, pace),
    done: capacity * Math.min(stillSeconds, commitInterval(lane, pace)),
    capacityPerSecond: capacity,
    arrivalsPerSecond: arrivals,
  }
  const likelyWaiting = waitingIn(line, 0)
  const delay = capacity > 0 ? Math.max(likelyWaiting, (facts.backlog - line.done) / capacity) : waiting
  const forecast: LaneForecast = {
    id: facts.id,
    lane,
    curve,
    backlog: facts.backlog,
    waiting,
    surelyWaiting: facts.surelyWaiting,
    atLeast: facts.atLeast,
    stillSeconds,
    stopped,
    throughput,
    line,
    lastingArrivals: Math.min(arrivals, longRunArrivals(curve, pace)),
    likelyWaiting,
    material:
      stopped ||
      (capacity === 0 && lane.spell !== null) ||
      delay > Math.max(pace.poll + pace.stale / 2, 0.05 * Math.min(pace.scale, 600)),
    risk: 'clear',
    trend: 'unknown',
  }
  forecast.trend = trendOf(forecast, pace)
  return forecast
}

function trendOf(forecast: LaneForecast, pace: Pace): Trend {
  const { line, throughput } = forecast
  if (forecast.stopped) return 'rising'
  if (!forecast.material && forecast.lane.rest !== FIRST_SIGHT) return 'steady'
  if (!throughput) return 'unknown'
  const capacity = line.capacityPerSecond
  const slope = forecast.atLeast
    ? (line.arrivalsPerSecond - capacity) / capacity
    : (waitingIn(line, pace.window / 2) - forecast.likelyWaiting) / (pace.window / 2)
  if (Math.abs(slope) < 0.03) return 'steady'
  return slope > 0 ? 'rising' : 'falling'
}

/** The arrival rate, less a single burst: that is already queued, and is no sign of more to come. */
function ongoingArrivals(curve: Curve, pace: Pace): number {
  const until = pace.now - pace.hold
  const since = pace.watchedSince - pace.hold
  const third = pace.window / 3
  const mean = rateOver(curve, until, pace.window, since) || 0
  const a = rateOver(curve, until, third, since)
  const b = rateOver(curve, until - third, third, since)
  const c = rateOver(curve, until - 2 * third, third, since)
  const median = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c))
  return median < mean / 1.5 && mean * pace.window > 30 ? median : mean
}

/** Time before the history began counts at the first rate seen, or an early spike would pass for the usual traffic. */
function longRunArrivals(curve: Curve, pace: Pace): number {
  const until = pace.now - pace.hold
  const span = LASTING_SLAS * pace.scale
  const began = Math.max(curve.polledSince, timeOf(curve, 0))
  const seen = rateOver(curve, until, span, began) || 0
  const unseenShare = 1 - (until - began) / span
  if (unseenShare <= 0) return seen
  return seen + ((rateOver(curve, began + pace.window, pace.window, began) || 0) - seen) * Math.min(unseenShare, 1)
}

function oldestOnly(facts: LaneFacts): Queued[] {
  return [
    { ahead: 0, ageSeconds: facts.waiting },
    { ahead: facts.backlog, ageSeconds: 0 },
  ]
}

/** The ages of what is queued, as the fewest straight lines that stay within 1% of the oldest age. */
export function listQueued(facts: LaneFacts, pace: Pace): Queued[] {
  const { curve, lane, waiting } = facts
  const head = headOf(lane)
  const first = indexOfArrival(curve, head)
  const stride = Math.ceil((size(curve) - first) / MOST_POINTS_READ)
  const tolerance = waiting / 100
  let corner: Queued = { ahead: 0, ageSeconds: waiting }
  const queued = [corner]
  let lastAhead = 0
  let lastAge = waiting
  let lowSlope = -Infinity
  let highSlope = Infinity
  for (let index = first; lastAge > 0 || lastAhead < lane.end - head; index += stride) {
    const past = index >= size(curve)
    const ahead = (past ? lane.end : Math.min(countOf(curve, index), lane.end)) - head
    const age = past ? 0 : clamp(Math.round((pace.now - pace.hold - timeOf(curve, index)) * 1000) / 1000, 0, lastAge)
    const slope = (age - corner.ageSeconds) / (ahead - corner.ahead)
    if (slope < lowSlope || slope > highSlope) {
      corner = { ahead: lastAhead, ageSeconds: lastAge }
      queued.push(corner)
      lowSlope = -Infinity
      highSlope = Infinity
    }
    const run = ahead - corner.ahead
    if (run > 0) lowSlope = Math.max(lowSlope, (age - tolerance - corner.ageSeconds) / run)
    if (run > 0 || age + tolerance < corner.ageSeconds) {
      highSlope = Math.min(highSlope, (age + tolerance - corner.ageSeconds) / run)
    }
    lastAhead = ahead
    lastAge = age
  }
  queued.push({ ahead: lastAhead, ageSeconds: lastAge })
  return queued
}
