import type { LaneForecast } from './lane-forecast.ts'
import { createTally, type Story, type Tally } from './memory.ts'
import { addToMeter, clearMeter, meterRate } from './meter.ts'
import type { Pace } from './pace.ts'
import type { LogSample, Sample } from './sample.ts'
import type { Survey } from './survey.ts'

/** How long a loss, a reset or a rebalance stays news. */
export const NEWS_SECONDS = 300
/** The usual arrival rate follows the day's cycle, but not a spike. */
const USUAL_SECONDS = 900

/** How hard a flow's consumers are working. */
export interface Load {
  /** The lanes with a real backlog whose capacity has been measured. */
  busy: LaneForecast[]
  /** Consumers that have something to read. Null when the broker would not say. */
  working: number | null
  /** Measured in the busy lanes, plus the drain of the others. */
  capacity: number
  low: number
  high: number
}

export function measureLoad(survey: Survey, sample: Sample): Load {
  const working = sample.kind === 'log' ? workingMembers(sample) : sample.consumers
  const load: Load = { busy: [], working, capacity: survey.drain, low: survey.drain, high: survey.drain }
  for (const forecast of survey.forecasts) {
    const { throughput, lane } = forecast
    if (!throughput || !forecast.material || forecast.stopped) continue
    const drain = meterRate(lane)
    load.busy.push(forecast)
    load.capacity += throughput.value - drain
    load.low += throughput.low - drain
    load.high += throughput.high - drain
  }
  return load
}

function workingMembers(sample: LogSample): number | null {
  if (sample.groupType === 'share' || sample.consumers === null) return sample.consumers
  let owners = 0
  for (const member of sample.members ?? []) if (member.partitions.length > 0) owners++
  return owners || Math.min(sample.consumers, sample.partitions.length)
}

/** Carries forward what later readings will need to explain themselves. */
export function learn(story: Story, survey: Survey, load: Load, sample: Sample, pace: Pace): void {
  story.lastWaiting = survey.waiting
  story.hadConsumers ||= (sample.consumers ?? 0) > 0
  if (sample.consumers === 0) story.emptyAt = pace.now
  if (sample.deadLettered !== null) {
    story.deadLettered = tally(story.deadLettered, sample.deadLettered, pace)
    story.deadLetteredAtMost = tally(story.deadLetteredAtMost, sample.deadLetteredAtMost, pace)
  }
  if (sample.kind === 'queue') story.redelivered = tally(story.redelivered, sample.redelivered, pace)
  else if (sample.groupState !== undefined) countRebalances(story, sample, pace)
  if (survey.notes?.unreadable) return

  const short = load.busy.some((lane) => lane.lastingArrivals > 1.01 * lane.line.capacityPerSecond)
  story.shortSince = short ? (story.shortSince ?? pace.now) : null
  if (load.busy.length > 0 && load.capacity > 0) learnWhileBusy(story, survey, load, pace)
  else learnWhileNotBusy(story, survey, load, pace)
}

function learnWhileNotBusy(story: Story, survey: Survey, load: Load, pace: Pace): void {
  // The lesser of the two, or the largest error ever made in timing a commit would become the lower bound.
  const keptUpWith = Math.min(survey.arrivals, survey.drain)
  const shown = keptUpWith / (load.working || 1)
  if (shown > story.perConsumer && survey.drainSeconds >= pace.window / 2) {
    story.perConsumer = shown
    story.perConsumerMeasured = false
  }
  if (!survey.forecasts.every(isKeepingUp)) return
  story.lastBusy = story.scaled = null
  story.usualPerConsumer = story.perConsumer
  // A poll or two, or counters that have moved once, say nothing of what is usual.
  const enough = Math.min(pace.window / 2, 3 * (pace.poll + pace.stale))
  if (Number.isNaN(keptUpWith) || survey.drainSeconds < enough) return
  const usual = story.usualArrivals ?? keptUpWith
  const memorySeconds = Math.min(USUAL_SECONDS, pace.now - story.firstSeenAt)
  story.usualArrivals = usual + (keptUpWith - usual) * Math.min(1, pace.elapsed / (memorySeconds || 1))
}

function isKeepingUp({ material, throughput, line }: LaneForecast): boolean {
  return !material && throughput !== null && line.arrivalsPerSecond <= throughput.high
}

function learnWhileBusy(story: Story, survey: Survey, load: Load, pace: Pace): void {
  const consumers = load.working || 1
  const last = story.lastBusy
  if (last && consumers > last.consumers) story.scaled = { ...(story.scaled ?? last), at: pace.now }
  if (last && consumers < last.consumers) story.scaled = null
  story.lastBusy = { consumers, capacity: load.capacity }
  // Just after scaling, the measured capacity is still that of the old number of consumers.
  if (story.scaled && pace.now - story.scaled.at < pace.window) return
  let fastestLane = 0
  for (const lane of load.busy) fastestLane = Math.max(fastestLane, lane.line.capacityPerSecond)
  // Consumers of the calm partitions are not at full stretch, so the average would understate them.
  const partly = load.busy.length < survey.lanes && load.working !== null
  story.perConsumer = Math.max(load.capacity / consumers, partly ? fastestLane : 0)
  story.perConsumerMeasured = true
}

/** Whether consumers were added during this backlog, and got no more done. */
export function scaledInVain({ scaled }: Story, load: Load, pace: Pace): boolean {
  if (!scaled || !load.working || pace.now - scaled.at < 1.5 * pace.window) return false
  const expectedGain = scaled.capacity * (load.working / scaled.consumers - 1)
  const measurable = expectedGain > load.high - load.low
  return measurable && load.capacity - scaled.capacity <= expectedGain / 4
}

function tally(known: Tally | null, total: number | undefined, pace: Pace): Tally | null {
  if (total === undefined) return null
  if (!known) return createTally(total)
  // A counter that has not been refreshed yet must not open a bucket, which would read as a lull.
  const window = pace.window + (total === known.total ? 2 * pace.stale : 0)
  if (total < known.total || pace.watchedSince === pace.now) clearMeter(known)
  else addToMeter(known, total - known.total, pace.elapsed, window)
  known.total = total
  return known
}

/** A rebalance is seen as an unsettled state or, when it falls between two polls, as a change of members. */
function countRebalances(story: Story, sample: LogSample, pace: Pace): void {
  const unsettled = /rebalanc|reconcil|assigning/i.test(sample.groupState ?? '')
  let membership = 0
  for (const { id } of sample.members ?? []) membership = (membership + hashTail(id)) | 0
  story.rebalances ??= { times: [], membership, unsettled: false }
  const seen = story.rebalances
  if (!seen.unsettled && (unsettled || membership !== seen.membership)) seen.times.push(pace.now)
  while (pace.now - (seen.times[0] ?? pace.now) > NEWS_SECONDS) seen.times.shift()
  seen.membership = membership
  seen.unsettled = unsettled
}

/** A member id ends in a random UUID, so its last few characters tell it from any other. */
function hashTail(id: string): number {
  let hash = 0
  for (let at = Math.max(id.length - 8, 0); at < id.length; at++) hash = (hash * 31 + id.charCodeAt(at)) | 0
  return hash
}

export function recordLoss(
  story: Story,
  messages: number,
  cause: NonNullable<Story['loss']>['cause'],
  pace: Pace,
): void {
  const earlier = isNews(story.loss, pace) ? story.loss.messages : 0
  story.loss = { at: pace.now, messages: earlier + messages, cause }
}

export function isNews<Event extends { at: number }>(event: Event | null, pace: Pace): event is Event {
  return event !== null && pace.now - event.at <= NEWS_SECONDS
}
