import type { Arrival } from './curve.ts'
import { addToMeter, clearMeter, createMeter, type Meter, meterRate, meterSeconds } from './meter.ts'
import { isGap, type Pace } from './pace.ts'
import { addBusyInterval, createSpell, measureThroughput, type Spell } from './spell.ts'

/** One first-in, first-out line of messages and its consumer's progress: a group's partition, or a queue. */
export interface Lane extends Meter {
  /** The position of the first message not known to be processed. */
  commit: number
  end: number
  seenAt: number
  /** When the commit was last seen to move, or to have nothing left to do. */
  restedAt: number
  /** What `restedAt` was: only from one commit to the next is a whole interval. */
  rest: typeof FIRST_SIGHT | typeof EMPTY | typeof COMMIT
  endAtRest: number
  /** How many commits have been seen, up to a few. */
  commits: number
  /** The usual time between commits, and how far it strays. Zero until learnt. */
  commitSeconds: number
  commitSpread: number
  lastWasLate: boolean
  /** The last measured capacity, or any faster drain since. */
  capacity: number
  spell: Spell | null
  /** What is known of the message at a commit that does not move. */
  stuck: Stuck | null
  /** The last long pause. A consumer that runs on a schedule makes a habit of them. */
  nap: { seconds: number; endedAt: number; habit: boolean } | null
}

export interface Stuck {
  /** The first position that holds a message to process. Markers and compacted records may precede it. */
  position: number
  /** Kept here because the history around it may be thinned. */
  arrival: Arrival | null
  /** `maybe-marker` is a motionless lag of one that could not be read. */
  found: 'nothing-yet' | 'record' | 'markers-only' | 'aborted-only' | 'maybe-marker'
  timestamp: number | null
}

export const FIRST_SIGHT = 0
const EMPTY = 1
export const COMMIT = 2
/** The rarest commits in common use: a Flink checkpoint, or a generous auto-commit. */
const SLOW_COMMIT_SECONDS = 60

export function createLane(commit: number, end: number, now: number): Lane {
  const { count, seconds, olderCount, olderSeconds } = createMeter()
  return {
    count,
    seconds,
    olderCount,
    olderSeconds,
    commit,
    end,
    seenAt: now,
    restedAt: now,
    rest: commit >= end ? EMPTY : FIRST_SIGHT,
    endAtRest: end,
    commits: 0,
    commitSeconds: 0,
    commitSpread: 0,
    lastWasLate: false,
    capacity: 0,
    spell: null,
    stuck: null,
    nap: null,
  }
}

/** Moves the commit without counting it as work: a reset, a purge, or whatever happened while nobody was watching. */
function jump(lane: Lane, commit: number, end: number, now: number): void {
  clearMeter(lane)
  lane.commit = commit
  lane.end = lane.endAtRest = end
  lane.seenAt = lane.restedAt = now
  lane.rest = commit >= end ? EMPTY : FIRST_SIGHT
  lane.spell = lane.stuck = null
}

/**
 * Takes a move that looks like a reset or a purge, and gives whether it was one. A job that runs between two polls
 * looks the same, until it has made a habit of it.
 */
export function skip(lane: Lane, commit: number, end: number, pace: Pace): boolean {
  const { capacity } = lane
  const seconds = pace.now - lane.restedAt
  const asUsual = seconds <= lateAfter(lane, pace) && commit - lane.commit <= 2 * capacity * seconds
  observe(lane, commit, end, pace)
  if (asUsual || lane.nap?.habit) return false
  jump(lane, commit, end, pace.now)
  lane.capacity = capacity
  return true
}

export function observe(lane: Lane, commit: number, end: number, pace: Pace): void {
  const { now } = pace
  const blind = isGap(now - lane.seenAt, pace.poll)
  // A commit that had work before the gap and has not moved was stopped all through it.
  const stoppedThroughout = commit === lane.commit && headOf(lane) < lane.end
  if (commit < lane.commit || (blind && !stoppedThroughout)) {
    const { stuck } = lane
    const unmoved = commit === lane.commit
    jump(lane, commit, end, now)
    if (unmoved) lane.stuck = stuck
    return
  }
  if (now <= lane.seenAt) return
  if (commit > lane.commit) observeCommit(lane, commit, end, pace)
  else if (headOf(lane) >= end) observeEmpty(lane, end, pace)
  lane.end = end
  lane.seenAt = now
}

/** The position of the oldest message that is waiting. */
export function headOf(lane: Lane): number {
  return lane.stuck === null ? lane.commit : lane.stuck.position
}

export function observeEmpty(lane: Lane, end: number, pace: Pace): void {
  addToMeter(lane, 0, pace.now - lane.restedAt, pace.window)
  lane.restedAt = pace.now
  lane.rest = EMPTY
  lane.endAtRest = end
  lane.spell = null
}

function observeCommit(lane: Lane, commit: number, end: number, pace: Pace): void {
  const done = commit - lane.commit
  const seconds = pace.now - lane.restedAt
  const late = seconds > lateAfter(lane, pace)
  const again = lane.nap !== null && lane.spell !== null && lane.spell.since <= lane.nap.endedAt
  if (late) noteNap(lane, seconds, pace)
  else if (lane.nap && pace.now - lane.nap.endedAt > lane.nap.seconds) lane.nap = null
  // One late commit ends a pause. Two in a row are the consumer's new pace, as is more pause than work in one backlog.
  const paused = late && !lane.lastWasLate && !again
  const napSeconds = lane.nap?.habit ? lane.nap.seconds : 0
  const whole = lane.rest === COMMIT
  if (paused && !napSeconds) clearMeter(lane)
  else if (lane.rest !== FIRST_SIGHT) addToMeter(lane, done, seconds, pace.window)

  // Behind: it has not finished even what was there a poll ago. Anything newer may just be in flight.
  // A job that stops in mid-interval seems so too, and that short last interval is not its pace.
  const windingDown = lane.spell === null && seconds + pace.poll < Math.max(lane.commitSeconds, napSeconds) && !late
  if (commit < lane.end && !windingDown) {
    const busy = lane.spell !== null || commit < lane.endAtRest
    lane.spell ??= createSpell(pace.now, lane.capacity)
    if (busy && whole && !paused) {
      addBusyInterval(lane.spell, done, seconds, pace)
      lane.capacity = measureThroughput(lane.spell, pace)?.value ?? lane.capacity
    }
  } else {
    lane.spell = null
    if (meterSeconds(lane) >= pace.window / 2) lane.capacity = Math.max(lane.capacity, meterRate(lane))
  }

  learnCadence(lane, seconds, whole, late, pace)
  lane.commit = commit
  lane.restedAt = pace.now
  lane.rest = COMMIT
  lane.endAtRest = end
  lane.stuck = null
}

function learnCadence(lane: Lane, seconds: number, whole: boolean, late: boolean, pace: Pace): void {
  const usual = commitInterval(lane, pace)
  const newPace = late && lane.lastWasLate
  lane.lastWasLate = late
  if (newPace) {
    lane.commitSeconds = Math.min(seconds, 4 * usual)
  } else if (whole && lane.commits === 0) {
    lane.commitSeconds = seconds
  } else if (!whole && seconds < usual) {
    // Part of an interval says little of the whole, unless no more is ever seen.
    lane.commitSeconds = usual + (seconds - usual) * 0.03
  } else {
    const error = Math.min(seconds, lateAfter(lane, pace)) - usual
    const gain = Math.max(1 / (lane.commits + 1), 0.15)
    lane.commitSeconds = usual + error * gain
    lane.commitSpread += (Math.abs(error) - lane.commitSpread) * 0.15
  }
  if (whole && lane.commits < 8) lane.commits++
}

/** Two like pauses, with less work between them than either lasted, are a schedule. It must leave room in the SLA. */
function noteNap(lane: Lane, seconds: number, pace: Pace): void {
  const last = lane.nap
  const alike = last !== null && seconds < 2 * last.seconds && last.seconds < 2 * seconds
  const longest = alike ? Math.max(seconds, 0.9 * last.seconds) : seconds
  lane.nap = { seconds: longest, endedAt: pace.now, habit: alike && longest < 0.8 * (pace.sla ?? Infinity) }
}

export function commitInterval(lane: Lane, pace: Pace): number {
  if (lane.commitSeconds === 0) {
    // A queue's counters move at each refresh. For a group, assume the longest interval that the SLA could bear.
    return Math.max(pace.poll, pace.stale / 2 || Math.min(SLOW_COMMIT_SECONDS, pace.scale / 4))
  }
  // Commits much rarer than that could hide a breach, so they earn no more benefit of the doubt.
  const rarest = (pace.stale || SLOW_COMMIT_SECONDS) + pace.poll
  return Math.min(lane.commitSeconds, Math.max(rarest, (pace.sla ?? Infinity) / 2))
}

/** The longest that two commits, as polls see them, should be apart. */
function lateAfter(lane: Lane, pace: Pace): number {
  const usual = commitInterval(lane, pace)
  return 1.1 * usual + Math.max(3 * lane.commitSpread, 1.5 * pace.poll, pace.stale, pace.patience / 4)
}

/** How long a commit may stand still, with work to do, before its consumer counts as stopped. */
export function overdueAfter(lane: Lane, pace: Pace): number {
  // By then the next commit is sure to be late, since it cannot be seen before the next poll.
  const overdue = Math.max(lateAfter(lane, pace) - pace.poll, commitInterval(lane, pace) + pace.patience / 4)
  const excused = Math.max(overdue, lane.nap?.habit ? 1.1 * lane.nap.seconds + pace.poll : 0)
  // A queue shows each message as it is done, so no habit hides work there for a whole SLA.
  return pace.stale && pace.sla ? Math.min(excused, Math.max(pace.sla, pace.stale + pace.poll)) : excused
}

/** Whether this is longer than a consumer at work goes without a commit. */
export function isPause(seconds: number, pace: Pace): boolean {
  return seconds > 1.25 * SLOW_COMMIT_SECONDS + 1.5 * pace.poll
}

/** For a lane with work to do. No habit excuses a pause once there is only just time to page. */
export function isStopped(lane: Lane, waiting: number, pace: Pace): boolean {
  const still = pace.now - lane.restedAt
  const outOfTime = (pace.sla ?? Infinity) - waiting <= pace.notice + pace.stale / 2
  return still > overdueAfter(lane, pace) || (outOfTime && isPause(still, pace))
}
