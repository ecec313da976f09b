import { type Counters, count, createCounters, isRepeat, playOf } from './counters.ts'
import { type Curve, countOf, indexOfArrival, record, timeOf } from './curve.ts'
import { createLane, type Lane, observe, skip } from './lane.ts'
import { curveOf, type Flow, type Memory } from './memory.ts'
import type { Pace } from './pace.ts'
import type { QueueSample } from './sample.ts'
import { recordLoss } from './story.ts'
import { createSurvey, dueEnd, notesOf, type Survey, stuckOf, surveyLane } from './survey.ts'
import { thinIfDue } from './thinning.ts'

/** RabbitMQ's management numbers are refreshed every 5 s, and may be twice that old. */
export const QUEUE_STALE_SECONDS = 10

export function surveyQueue(memory: Memory, flow: Flow, sample: QueueSample, depth: number, pace: Pace): Survey {
  const { story } = flow
  const survey = createSurvey(lifetimeOf(sample))
  story.counters ??= createCounters(sample, depth, pace.now)
  const { counters } = story
  const repeated = isRepeat(counters, sample, depth) && pace.now - counters.changedAt < pace.stale
  const exits = count(counters, sample, depth, flow.lanes[0]?.commit ?? 0, pace)

  const curve = curveOf(memory, flow.log, 0, pace.now)
  // A repeat is the same measurement read twice, not a second in which nothing arrived.
  if (!repeated || curve.points.length === 0) record(curve, pace.now, counters.arrived)
  const limit = limitReached(flow, sample, pace)
  // What a limit pushes out is no sign of life in a consumer, except in a tier, where that is the way out.
  const evicted = pace.hold === 0 && (limit !== null || sample.consumers === 0) ? exits.dropped : 0
  const lane = follow(flow, curve, counters, exits.sudden, evicted, pace)
  curve.slowest = lane.commit
  thinIfDue(curve, memory, Number.NaN)

  if (sample.headTimestampMs && depth > 0 && lane.commit < countOf(curve, 0)) {
    stuckOf(lane).timestamp = (sample.headTimestampMs + flow.log.clockShiftMs) / 1000
  }
  surveyLane(survey, 0, lane, curve, depth, pace)
  survey.waitingHigh = Math.max(survey.waitingHigh, mostWaiting(survey, counters, curve, pace))
  if (sample.completed === null && sample.consumers !== 0 && depth > 0) {
    survey.unmeasurable = 'The broker gives no count of acknowledgements for this queue'
  }
  if (sample.dropHeadLength != null && !sample.deadLetters) {
    notesOf(survey).room = Math.max(sample.dropHeadLength - (sample.ready ?? depth), 0)
  }
  if (exits.dropped > 0 && limit && !sample.deadLetters) recordLoss(story, exits.dropped, limit, pace)
  return survey
}

/** The count of exits may be fresher than the depth, which puts the head too far on by that much traffic. */
function mostWaiting(survey: Survey, counters: Counters, curve: Curve, pace: Pace): number {
  if (survey.forecasts.length === 0) return pace.stale
  const index = indexOfArrival(curve, counters.left - playOf(counters, pace) / 2)
  return pace.now - pace.hold - timeOf(curve, Math.max(index - 1, 0)) + pace.stale
}

function lifetimeOf(sample: QueueSample): number {
  if (sample.deadLetters || sample.messageTtlMs === null) return Infinity
  return (sample.messageTtlMs ?? Number.NaN) / 1000
}

function follow(flow: Flow, curve: Curve, counters: Counters, sudden: boolean, evicted: number, pace: Pace): Lane {
  const known = flow.lanes[0]
  const commit = Math.max(counters.depth === 0 ? counters.arrived : counters.left, known?.commit ?? 0)
  const end = dueEnd(curve, commit, counters.arrived, pace)
  const lane = known ?? createLane(commit, end, pace.now)
  flow.lanes[0] = lane
  if (sudden && commit > lane.commit) {
    skip(lane, commit, end, pace)
  } else if (evicted > 0) {
    lane.commit = Math.min(lane.commit + evicted, commit)
    lane.stuck = null
  }
  observe(lane, commit, end, pace)
  return lane
}

function limitReached({ story }: Flow, sample: QueueSample, pace: Pace): 'length limit' | 'TTL' | null {
  if ((sample.ready ?? 0) >= 0.99 * (sample.dropHeadLength ?? Infinity)) return 'length limit'
  const expiring = story.lastWaiting + pace.elapsed + pace.stale >= (sample.messageTtlMs ?? Infinity) / 1000
  return expiring && story.lastWaiting > 0 ? 'TTL' : null
}
