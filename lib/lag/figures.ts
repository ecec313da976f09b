import { type Figure, known, type Method, never, unknown } from './figure.ts'
import { FIRST_SIGHT } from './lane.ts'
import type { LaneForecast } from './lane-forecast.ts'
import type { Story } from './memory.ts'
import type { Pace } from './pace.ts'
import { secondsUntilWait } from './queued.ts'
import type { FigureName, FlowPolicy, Reading } from './reading.ts'
import { relativeError } from './spell.ts'
import type { Load } from './story.ts'
import type { Survey } from './survey.ts'

type Figures = Reading['figures']

const NOT_YET = unknown('Lagwise has not yet seen a whole commit interval')
const ONE_POLL = unknown('A rate needs two polls')
const NO_TRAFFIC = unknown('No message has been processed while Lagwise was watching')
const NO_SLA = unknown('No rule gives this flow an SLA')
const NO_LIFETIME = unknown('The broker did not say how long it keeps messages')
const LIMITED_BY_SIZE = unknown(
  'The backlog is growing on a topic that is limited by size, and the size of its messages is not known',
)
const TOO_OLD = unknown('The oldest message arrived before Lagwise was watching')
const UNMEASURED = unknown('Capacity shows only after a whole commit interval with a backlog')
const STOPPED = never('Nothing is being processed')
const NOT_GAINING = never('Messages arrive as fast as they are processed, or faster')
const KEEPING_UP = never('Consumers are keeping up')
const KEPT = never('The broker destroys no waiting message')
const NO_TIME = known(0, 'forecast')

export function unknownFigures(reason: string): Figures {
  const figure = unknown(reason)
  return {
    backlog: figure,
    arrivalsPerSecond: figure,
    drainPerSecond: figure,
    capacityPerSecond: figure,
    waitingSeconds: figure,
    projectedDelaySeconds: figure,
    catchUpSeconds: figure,
    breachInSeconds: figure,
    lossInSeconds: figure,
  } satisfies Record<FigureName, Figure>
}

export function figuresOf(survey: Survey, load: Load, perConsumer: Figure, isQueue: boolean, pace: Pace): Figures {
  const deserted = isQueue && load.working === 0 && !(survey.drain > 0) && pace.hold === 0
  // A time that rests on no pace at all is no forecast.
  const unpaced = survey.forecasts.length === 0 && (survey.unpaced || (deserted && survey.calmDelay > 0))
  return {
    backlog: known(survey.backlog, 'counted', survey.backlog, backlogAtMost(survey)),
    arrivalsPerSecond: arrivalsFigure(survey, pace),
    drainPerSecond: drainFigure(survey, pace),
    capacityPerSecond: capacityFigure(survey, load, perConsumer),
    waitingSeconds: waitingFigure(survey, isQueue),
    projectedDelaySeconds: unpaced ? UNMEASURED : projectedDelay(survey),
    catchUpSeconds: unpaced ? UNMEASURED : catchUp(survey),
    breachInSeconds: unpaced && pace.sla !== null ? UNMEASURED : breachIn(survey, pace),
    lossInSeconds: lossIn(survey, load),
  }
}

export function perConsumerFigure(story: Story, survey: Survey, load: Load, policy: FlowPolicy): Figure {
  const { perConsumerMeasured } = story
  // Consumers that are keeping up can take their arrivals, even when the drain lags those by a commit.
  const keptUpWith = survey.forecasts.length === 0 ? Math.min(survey.arrivals, 1.25 * survey.drain) || 0 : 0
  const perConsumer = Math.max(story.perConsumer, keptUpWith / (load.working || 1))
  const busy = load.busy.length > 0 && load.capacity > 0
  if (policy.processingMs && !(busy && perConsumerMeasured)) return known(1000 / policy.processingMs, 'declared')
  if (perConsumer === 0) return NO_TRAFFIC
  if (!perConsumerMeasured) return known(perConsumer, 'measured', perConsumer, null)
  const spread = busy ? load.high / load.capacity : 1.2
  return known(perConsumer, 'measured', perConsumer / spread, perConsumer * spread)
}

function backlogAtMost(survey: Survey): number | null {
  let most = survey.backlog
  for (const { atMost } of survey.notes?.neverCommitted ?? []) most += atMost ?? Infinity
  return bounded(most)
}

function bounded(high: number): number | null {
  return high === Infinity ? null : high
}

function arrivalsFigure({ arrivals }: Survey, pace: Pace): Figure {
  if (Number.isNaN(arrivals)) return ONE_POLL
  const error = pace.stale / 2 / Math.min(pace.window, pace.now - pace.watchedSince)
  return known(arrivals, 'measured', arrivals / (1 + error), arrivals * (1 + error))
}

function drainFigure({ drain, drainSeconds }: Survey, pace: Pace): Figure {
  if (Number.isNaN(drain)) return NOT_YET
  const error = drain > 0 ? relativeError(Infinity, drainSeconds, pace) : 0
  return known(drain, 'measured', drain / (1 + error), drain * (1 + error))
}

function capacityFigure(survey: Survey, load: Load, perConsumer: Figure): Figure {
  if (Number.isNaN(load.capacity)) return NOT_YET
  const stopped = survey.forecasts.filter((lane) => lane.stopped).length
  if (load.busy.length + stopped > 0) {
    const all = load.busy.length + stopped === survey.lanes
    return known(load.capacity, 'measured', load.low, all ? load.high : null)
  }
  if (perConsumer.state !== 'known') return survey.drain > 0 ? atLeast(survey.drain, 'measured') : perConsumer
  const capacity = Math.max(survey.drain, perConsumer.value * (load.working || 1))
  if (perConsumer.method === 'declared') return known(capacity, 'declared')
  return known(capacity, 'measured', perConsumer.high === null ? capacity : survey.drain, null)
}

function atLeast(value: number, method: Method): Figure {
  return known(value, method, value, null)
}

export function waitingFigure(survey: Survey, isQueue: boolean): Figure {
  // "At least no time" says nothing, and would read as no wait.
  if (survey.waiting === 0 && survey.forecasts.some((lane) => lane.atLeast)) return TOO_OLD
  const polled = isQueue ? 'queue-counters' : 'offset-history'
  const open = backlogAtMost(survey) !== survey.backlog || survey.notes?.maybeMarker !== undefined
  const method = survey.waitingFromTimestamps ? 'broker-timestamps' : polled
  return known(survey.waiting, method, survey.waitingLow, open ? null : bounded(survey.waitingHigh))
}

/** A time at the lane's best, likeliest and worst capacity. */
type Range = [value: number, low: number, high: number]

function rangeOf(lane: LaneForecast, timeAt: (capacity: number) => number): Range {
  const { throughput, line } = lane
  const value = timeAt(line.capacityPerSecond)
  if (lane.stopped) return [value, value, value]
  const slow = timeAt(throughput?.low ?? line.capacityPerSecond)
  const fast = timeAt(throughput?.high ?? Number.MAX_VALUE)
  return [value, Math.min(value, slow, fast), Math.max(value, slow, fast)]
}

function widest(pick: (a: number, b: number) => number, first: Range, ranges: Range[]): Range {
  return ranges.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])], first)
}

function forecastFigure([value, low, high]: Range, otherwise: Figure): Figure {
  return value === Infinity ? otherwise : known(value, 'forecast', low, bounded(high))
}

function isUnmeasured(lane: LaneForecast): boolean {
  return !lane.stopped && !lane.throughput && (lane.material || lane.lane.rest === FIRST_SIGHT)
}

function projectedDelay({ forecasts, calmDelay }: Survey): Figure {
  if (forecasts.length === 0) return calmDelay === 0 ? NO_TIME : known(calmDelay, 'forecast', 0)
  if (forecasts.some((lane) => lane.stopped)) return STOPPED
  if (forecasts.some((lane) => lane.line.capacityPerSecond === 0)) return UNMEASURED
  const ranges = forecasts.map((lane) => rangeOf(lane, (capacity) => lane.backlog / capacity))
  return forecastFigure(widest(Math.max, [calmDelay, 0, calmDelay], ranges), STOPPED)
}

function catchUp({ forecasts }: Survey): Figure {
  if (forecasts.length === 0) return NO_TIME
  if (forecasts.some((lane) => lane.stopped)) return STOPPED
  if (forecasts.some(isUnmeasured)) return UNMEASURED
  const ranges = forecasts
    .filter((lane) => lane.material)
    .map((lane) => rangeOf(lane, (capacity) => lane.backlog / Math.max(capacity - lane.line.arrivalsPerSecond, 0)))
  return forecastFigure(widest(Math.max, [0, 0, 0], ranges), NOT_GAINING)
}

/** How long until a message in this lane has waited `limit`. */
function rangeUntil(lane: LaneForecast, limit: number): Range {
  const range = rangeOf(lane, (capacityPerSecond) => secondsUntilWait({ ...lane.line, capacityPerSecond }, limit))
  return lane.atLeast ? [range[0], 0, range[2]] : range
}

function timeUntilWait(forecasts: LaneForecast[], limit: number): Figure {
  const measured = forecasts.filter((lane) => lane.stopped || (lane.throughput && lane.material))
  const ranges = measured.map((lane) => rangeUntil(lane, limit))
  const range = widest(Math.min, [Infinity, Infinity, Infinity], ranges)
  if (range[0] < Infinity) return forecastFigure(range, KEEPING_UP)
  if (forecasts.some(isUnmeasured)) return UNMEASURED
  return forecasts.some((lane) => lane.atLeast && lane.material) ? TOO_OLD : KEEPING_UP
}

function breachIn({ forecasts }: Survey, { sla }: Pace): Figure {
  if (sla === null) return NO_SLA
  if (forecasts.length === 0) return KEEPING_UP
  return forecasts.some((lane) => lane.risk === 'breached') ? NO_TIME : timeUntilWait(forecasts, sla)
}

function isGrowing({ material, line }: LaneForecast): boolean {
  return material && line.arrivalsPerSecond > line.capacityPerSecond
}

function lossIn(survey: Survey, load: Load): Figure {
  const { lifetime, forecasts } = survey
  let byAge: Figure = Number.isNaN(lifetime) ? NO_LIFETIME : KEPT
  if (lifetime < Infinity) byAge = forecasts.length === 0 ? KEEPING_UP : timeUntilWait(forecasts, lifetime)
  const { messagesKept, room } = survey.notes ?? {}
  const growing = forecasts.filter(isGrowing)
  if (messagesKept === null && growing.length > 0) {
    return byAge.state === 'known' ? { ...byAge, low: 0 } : LIMITED_BY_SIZE
  }
  const busy = forecasts.filter((lane) => lane.stopped || load.busy.includes(lane))
  const ranges = busy.map((lane) => untilFull(lane, room ?? (messagesKept ?? Infinity) - lane.backlog))
  const full = widest(Math.min, [Infinity, Infinity, Infinity], ranges)
  if (byAge.state === 'known' && byAge.value < full[0]) return byAge
  if (full[0] === Infinity) return messagesKept && growing.length > 0 ? UNMEASURED : byAge
  // Kafka deletes whole segments, and so keeps up to one more than its limit.
  return forecastFigure(messagesKept ? [full[0], full[1], Infinity] : full, byAge)
}

function untilFull(lane: LaneForecast, room: number): Range {
  return rangeOf(lane, (capacity) => {
    const growth = lane.line.arrivalsPerSecond - capacity
    return growth > 0 ? Math.max(room, 0) / growth : Infinity
  })
}
