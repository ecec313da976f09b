import { type Curve, record } from './curve.ts'
import { createLane, jump, type Lane, observe } from './lane.ts'
import { type Counters, curveOf, type Flow, type Memory } from './memory.ts'
import { addToMeter, createMeter, meterCount } from './meter.ts'
import type { Pace } from './pace.ts'
import type { QueueSample } from './sample.ts'
import { recordLoss } from './story.ts'
import { createSurvey, dueEnd, notesOf, type Survey, stuckOf, surveyLane } from './survey.ts'
import { thinIfDue } from './thinning.ts'

/** RabbitMQ's management numbers are refreshed every 5 s, and may be twice that old. */
export const QUEUE_STALE_SECONDS = 10

/** How messages left a queue since the last poll, other than by being acknowledged. */
interface Exits {
  dropped: number
  /** They went all at once, or the counters restarted: either way it says nothing of the consumers' pace. */
  sudden: boolean
}

export function surveyQueue(memory: Memory, flow: Flow, sample: QueueSample, depth: number, pace: Pace): Survey {
  const { story } = flow
  const survey = createSurvey(lifetimeOf(sample))
  story.counters ??= createCounters(sample, depth, pace.now)
  const { counters } = story
  const repeated = isRepeat(counters, sample, depth) && pace.now - counters.changedAt < pace.stale
  const exits = count(counters, sample, depth, pace)

  const curve = curveOf(memory, flow.log, 0, pace.now)
  // A repeat is the same measurement read twice, not a second in which nothing arrived.
  if (!repeated || curve.points.length === 0) record(curve, pace.now, counters.arrived)
  const lane = follow(flow, curve, counters, exits, sample, pace)
  curve.slowest = lane.commit
  thinIfDue(curve, memory, Number.NaN)

  if (sample.headTimestampMs && depth > 0) {
    stuckOf(lane).timestamp = (sample.headTimestampMs + flow.log.clockShiftMs) / 1000
  }
  surveyLane(survey, 0, lane, curve, depth, pace)
  if (sample.completed === null && sample.consumers !== 0 && depth > 0) {
    survey.unmeasurable = 'The broker gives no count of acknowledgements for this queue'
  }
  if (sample.dropHeadLength != null && !sample.deadLetters) {
    notesOf(survey).room = Math.max(sample.dropHeadLength - (sample.ready ?? depth), 0)
  }
  if (exits.dropped > 0) noteLoss(flow, survey, exits.dropped, pace)
  return survey
}

function lifetimeOf(sample: QueueSample): number {
  if (sample.deadLetters || sample.messageTtlMs === null) return Infinity
  return (sample.messageTtlMs ?? Number.NaN) / 1000
}

function createCounters(sample: QueueSample, depth: number, now: number): Counters {
  return {
    depth,
    published: sample.published,
    completed: sample.completed,
    changedAt: now,
    arrived: depth,
    left: 0,
    unexplained: 0,
    traffic: createMeter(),
    dropped: createMeter(),
  }
}

function isRepeat(counters: Counters, sample: QueueSample, depth: number): boolean {
  return depth === counters.depth && sample.published === counters.published && sample.completed === counters.completed
}

/**
 * Turns depth and counters into running totals of arrivals and exits. Rejects, expiry and purges have no counter, and
 * show only as a gap between the others. Depth and counters are also stale by different amounts, which opens a gap
 * that closes again, so only what exceeds recent traffic is believed.
 */
function count(counters: Counters, sample: QueueSample, depth: number, pace: Pace): Exits {
  const published = (sample.published ?? 0) - (counters.published ?? sample.published ?? 0)
  const completed = (sample.completed ?? 0) - (counters.completed ?? sample.completed ?? 0)
  const restarted = published < 0 || completed < 0
  const fall = counters.depth - depth
  if (!isRepeat(counters, sample, depth)) counters.changedAt = pace.now

  let dropped = restarted ? Math.max(fall, 0) : 0
  let sudden = restarted
  if (restarted) {
    counters.unexplained = 0
  } else {
    counters.unexplained += published - completed + fall
    const moved = Math.max(published, completed)
    addToMeter(counters.traffic, moved * Math.min(1, pace.stale / (pace.elapsed || 1)), pace.elapsed, 1.5 * pace.stale)
    const play = Math.ceil(meterCount(counters.traffic))
    sudden = fall > 10 * (moved + play + 1) && fall > depth
    dropped = Math.max(counters.unexplained - (sudden ? 0 : play), 0)
    counters.unexplained = Math.max(counters.unexplained - dropped, -play)
    counters.left += completed
  }
  addToMeter(counters.dropped, sudden ? 0 : dropped, pace.elapsed, pace.window)
  counters.left += dropped
  counters.arrived = Math.max(counters.arrived, counters.left + depth)
  counters.depth = depth
  counters.published = sample.published
  counters.completed = sample.completed
  return { dropped, sudden }
}

function follow(flow: Flow, curve: Curve, counters: Counters, exits: Exits, sample: QueueSample, pace: Pace): Lane {
  const known = flow.lanes[0]
  const commit = Math.max(counters.depth === 0 ? counters.arrived : counters.left, known?.commit ?? 0)
  const end = dueEnd(curve, commit, counters.arrived, pace)
  const lane = known ?? createLane(commit, end, pace.now)
  flow.lanes[0] = lane
  if (exits.sudden && commit > lane.commit) {
    jump(lane, commit, end, pace.now)
  } else if (exits.dropped > 0 && pace.hold === 0 && sample.consumers === 0 && commit - lane.commit <= exits.dropped) {
    // Expiry moved the head, which is no sign of life in a consumer.
    lane.commit = commit
    lane.stuck = null
  }
  observe(lane, commit, end, pace)
  return lane
}

/** An uncounted exit is a loss when the queue is at a limit, and has nowhere to send what passes it. */
function noteLoss(flow: Flow, survey: Survey, dropped: number, pace: Pace): void {
  const full = (survey.notes?.room ?? Infinity) <= 0.01 * survey.backlog
  const expiring = flow.story.lastWaiting + pace.elapsed + pace.stale >= survey.lifetime
  if (full || expiring) recordLoss(flow.story, dropped, full ? 'length limit' : 'TTL', pace)
}
