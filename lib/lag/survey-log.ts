import { type Curve, countOf, mergeLandmarks, rateOver, record, size, timeOf } from './curve.ts'
import { createLane, FIRST_SIGHT, headOf, type Lane, observe, observeEmpty, overdueAfter, skip } from './lane.ts'
import { curveOf, type Flow, type Log, type Memory, type Reset, type Story } from './memory.ts'
import type { Pace } from './pace.ts'
import type { PartitionReading } from './reading.ts'
import type { Landmarks, LogSample, PartitionSample, Probe } from './sample.ts'
import { NEWS_SECONDS, recordLoss } from './story.ts'
import { createSurvey, dueEnd, notesOf, type Survey, stuckOf, surveyLane } from './survey.ts'
import { thinIfDue } from './thinning.ts'

/** One poll of one Kafka flow. */
interface Visit {
  memory: Memory
  flow: Flow
  sample: LogSample
  pace: Pace
  survey: Survey
  lastBeyondEnd: Story['beyondEnd']
}

const LARGEST_PLAIN_OFFSET = 2n ** 50n

export function surveyLog(memory: Memory, flow: Flow, sample: LogSample, pace: Pace): Survey {
  const { retentionMs } = sample
  const survey = createSurvey(retentionMs === null ? Infinity : (retentionMs ?? Number.NaN) / 1000)
  const visit = { memory, flow, sample, pace, survey, lastBeyondEnd: flow.story.beyondEnd }
  flow.story.beyondEnd = null
  if (sample.limitedBySize) notesOf(survey).messagesKept = sample.messagesKept ?? null
  flow.story.firstPartitions ||= sample.partitions.reduce((count, { id }) => Math.max(count, id + 1), 0)
  for (const partition of sample.partitions) survey.partitions.push(surveyPartition(visit, partition))
  if (sample.partitions.length < flow.lanes.length) surveyMissing(visit)
  return survey
}

/** A backlog that drops out of the listing has not cleared. If it stays out, the group has given that partition up. */
function surveyMissing(visit: Visit): void {
  const { flow, sample, pace, survey } = visit
  const listed = new Set(sample.partitions.map(({ id }) => id))
  for (const [key, lane] of Object.entries(flow.lanes)) {
    const id = Number(key)
    if (!lane || listed.has(id) || headOf(lane) >= lane.end || pace.now - lane.seenAt > NEWS_SECONDS) continue
    survey.partitions.push(unreadable(visit, id, 'The broker did not list it'))
  }
}

function surveyPartition(visit: Visit, partition: PartitionSample): PartitionReading {
  const { memory, flow, pace, survey } = visit
  const { log } = flow
  const { id } = partition
  if (partition.end === null) return unreadable(visit, id, partition.problem ?? 'Its end offset could not be read')

  const curve = curveOf(memory, log, id, pace.now)
  if (size(curve) === 0 && partition.end > LARGEST_PLAIN_OFFSET) log.bases[id] = partition.end - LARGEST_PLAIN_OFFSET
  const end = position(log, id, partition.end)
  const start = partition.start == null ? null : position(log, id, partition.start)
  record(curve, pace.now, end)
  if (partition.landmarks) addLandmarks(visit, id, curve, partition.landmarks)

  const committed = commitOf(visit, partition, curve, end)
  if (committed === 'unreadable') return unreadable(visit, id, partition.problem ?? 'Its commit could not be read')
  curve.slowest = Math.min(curve.slowest, committed ?? Infinity)
  thinIfDue(curve, memory, survey.lifetime)
  if (committed === null) return neverCommitted(visit, id, curve, start === null ? null : Math.max(end - start, 0))

  const commit = partition.backlog === 0 ? end : Math.min(Math.max(committed, start ?? committed), end)
  const lane = follow(visit, partition, curve, { committed, commit, end })
  const found = lane.stuck?.found
  const onlyUndeliverable = headOf(lane) >= end && (found === 'markers-only' || found === 'aborted-only')
  if (onlyUndeliverable) notesOf(survey).undeliverable = { id, found }
  if (found === 'maybe-marker' && headOf(lane) >= end) notesOf(survey).maybeMarker = id
  if (partition.stable !== undefined && headOf(lane) >= position(log, id, partition.stable)) {
    const notes = notesOf(survey)
    notes.openTransactions = [...(notes.openTransactions ?? []), id]
  }
  return surveyLane(survey, id, lane, curve, onlyUndeliverable ? 0 : (partition.backlog ?? end - commit), pace)
}

function position(log: Log, id: number, offset: bigint): number {
  const base = log.bases[id]
  return Number(base === undefined ? offset : offset - base)
}

/** The committed position, or what stands in for one. Null when nothing is known of the consumer's place. */
function commitOf(visit: Visit, partition: PartitionSample, curve: Curve, end: number): number | null | 'unreadable' {
  const { flow, sample } = visit
  const { id } = partition
  if (partition.committed !== null) return position(flow.log, id, partition.committed)
  if (partition.problem !== undefined) return 'unreadable'
  const lane = flow.lanes[id]
  // Whatever arrives on a partition that is new, or that a member owns, is that group's to process.
  const owed = id >= flow.story.firstPartitions || sample.members?.some((member) => member.partitions.includes(id))
  if (!lane) return owed ? firstOwed(visit, partition, curve, end) : null
  if (owed && lane.commits === 0) return lane.commit
  // Offsets expire only in a group that has left, or on a partition that is quiet.
  if (sample.consumers !== 0 && headOf(lane) < end) return 'unreadable'
  if (sample.consumers === 0) noteReset(visit, 'expired', id, 0)
  return lane.commit
}

/** What was there before we looked may have been skipped or may be waiting, so only a new arrival gives a place. */
function firstOwed({ flow }: Visit, partition: PartitionSample, curve: Curve, end: number): number | null {
  if (partition.id >= flow.story.firstPartitions) return 0
  if (partition.end === (partition.start ?? 0n)) return end
  const previous = size(curve) - 2
  const grew = timeOf(curve, previous) >= flow.story.firstSeenAt && countOf(curve, previous) < end
  return grew ? countOf(curve, previous) : null
}

function follow(
  visit: Visit,
  partition: PartitionSample,
  curve: Curve,
  offsets: { committed: number; commit: number; end: number },
): Lane {
  const { flow, pace } = visit
  const { id } = partition
  const { committed, commit, end } = offsets
  const due = dueEnd(curve, commit, end, pace)
  let lane = flow.lanes[id]
  if (commit > committed && partition.backlog !== 0) noteLoss(visit, lane, committed, commit)
  if (!lane) {
    lane = createLane(commit, due, pace.now)
    flow.lanes[id] = lane
  }
  const still = pace.now - lane.restedAt > overdueAfter(lane, pace)
  if (committed > end) noteBeyondEnd(visit, id, committed, end)
  else if (commit < lane.commit && end >= lane.end) noteReset(visit, 'rewound', id, lane.commit - commit)

  const wasFirstSight = lane.rest === FIRST_SIGHT
  const moved = commit - lane.commit
  if (moved > 0 && commit > committed && partition.backlog !== 0) {
    // Retention moved the head, which is no sign of life in the consumer.
    lane.commit = commit
    lane.stuck = null
  } else if (moved > 1 && still && isUnattended(visit, lane)) {
    if (skip(lane, commit, due, pace)) noteReset(visit, 'skipped', id, moved)
  }
  observe(lane, commit, due, pace)
  if (partition.probe) applyProbe(flow.log, id, lane, partition.probe)
  if (end - commit === 1 && partition.backlog === undefined) doubtLagOfOne(lane, wasFirstSight, pace)
  if (lane.stuck && headOf(lane) >= due) jumpToRest(lane, pace)
  return lane
}

/** No member at two polls running. A group that commits without members, as Flink does, has never had any. */
function isUnattended({ flow: { story }, sample, pace }: Visit, lane: Lane): boolean {
  const wasEmpty = (story.emptyAt ?? -Infinity) >= Math.max(lane.seenAt, pace.watchedSince)
  return sample.consumers === 0 && wasEmpty && story.hadConsumers
}

/** Offsets alone cannot tell one stuck message from a transaction marker, so the wait is counted from the next. */
function doubtLagOfOne(lane: Lane, wasFirstSight: boolean, pace: Pace): void {
  if (lane.stuck !== null && lane.stuck.found !== 'nothing-yet') return
  if (!wasFirstSight && pace.now - lane.restedAt <= overdueAfter(lane, pace)) return
  lane.stuck = { position: lane.commit + 1, arrival: null, found: 'maybe-marker', timestamp: null }
}

/** What looked like a backlog holds nothing to process. */
function jumpToRest(lane: Lane, pace: Pace): void {
  if (lane.restedAt === pace.now && lane.rest !== FIRST_SIGHT) return
  observeEmpty(lane, lane.end, pace)
}

function applyProbe(log: Log, id: number, lane: Lane, probe: Probe): void {
  if (probe.found === 'unreadable') return
  const stuck = stuckOf(lane)
  const head = Math.max(position(log, id, probe.found === 'record' ? probe.offset : probe.upTo), lane.commit)
  if (head !== stuck.position) stuck.arrival = null
  stuck.position = head
  stuck.found = probe.found
  // Kafka writes -1 for a record with no timestamp.
  const stamped = probe.found === 'record' && probe.timestampMs > 0
  stuck.timestamp = stamped ? (probe.timestampMs + log.clockShiftMs) / 1000 : null
}

function addLandmarks(visit: Visit, id: number, curve: Curve, landmarks: Landmarks): void {
  const { log, lanes } = visit.flow
  const points = landmarks.points.map(
    ({ atMs, end }) => [(atMs + log.clockShiftMs) / 1000, position(log, id, end)] as const,
  )
  if (landmarks.origin === 'polls') curve.polledSince = Math.min(curve.polledSince, points[0]?.[0] ?? Infinity)
  mergeLandmarks(curve, points)
  const stuck = lanes[id]?.stuck
  if (stuck) stuck.arrival = null
}

function noteReset(visit: Visit, how: Reset, partition: number, messages: number): void {
  const { story } = visit.flow
  const earlier = story.reset?.at === visit.pace.now ? story.reset.messages : 0
  story.reset = { at: visit.pace.now, how, partition, messages: earlier + messages }
}

/** A commit read later than the end offset is past it for a moment. One that stays put there is a fault. */
function noteBeyondEnd(visit: Visit, id: number, committed: number, end: number): void {
  const { story } = visit.flow
  if (visit.lastBeyondEnd?.[id] === committed) noteReset(visit, 'beyond-end', id, committed - end)
  story.beyondEnd ??= {}
  story.beyondEnd[id] = committed
}

function noteLoss(visit: Visit, lane: Lane | undefined, committed: number, start: number): void {
  const { flow, pace, sample } = visit
  // Compaction removes only what a newer record replaces, and a lone offset may be a transaction marker.
  if (sample.compacted || start - committed === 1) return
  const messages = start - Math.max(committed, lane ? headOf(lane) : committed)
  if (messages > 0) recordLoss(flow.story, messages, 'retention', pace)
}

function unreadable(visit: Visit, id: number, reason: string): PartitionReading {
  const notes = notesOf(visit.survey)
  notes.unreadable ??= []
  notes.unreadable.push({ id, reason })
  const curve = visit.flow.log.curves[id]
  if (curve) {
    curve.slowest = Math.min(curve.slowest, visit.flow.lanes[id]?.commit ?? Infinity)
    thinIfDue(curve, visit.memory, visit.survey.lifetime)
  }
  return { id, backlog: null, waitingSeconds: null, arrivalsPerSecond: null, drainPerSecond: null, state: 'unknown' }
}

function neverCommitted(visit: Visit, id: number, curve: Curve, atMost: number | null): PartitionReading {
  const { pace, survey } = visit
  const arrivals = rateOver(curve, pace.now, pace.window, pace.watchedSince)
  survey.arrivals += arrivals
  const notes = notesOf(survey)
  notes.neverCommitted ??= []
  const empty = atMost === 0 || curve.points.at(-1) === 0
  notes.neverCommitted.push({ id, atMost: empty ? 0 : atMost })
  return {
    id,
    backlog: empty ? 0 : null,
    waitingSeconds: empty ? 0 : null,
    arrivalsPerSecond: Number.isNaN(arrivals) ? null : arrivals,
    drainPerSecond: null,
    state: 'never-committed',
  }
}
