import { addToMeter, createMeter, type Meter } from './meter.ts'
import { clamp, type Pace } from './pace.ts'
import type { QueueSample } from './sample.ts'

/** A queue's counters, turned into positions like a partition's. */
export interface Counters {
  depth: number
  published: number | null
  completed: number | null
  changedAt: number
  arrived: number
  left: number
  /** Published, less completed, less the change in depth: exits or arrivals that no counter shows, or mere staleness. */
  unexplained: number
  /** Recent movement of the counters, which bounds how much staleness can explain. */
  traffic: Meter
  /** How fast the counters say that the queue has lately been emptying. */
  emptying?: Meter
  delivered: number | null
  /** Delivered, and neither acknowledged nor held: what consumers have rejected, or put back. */
  refused: number
  unacked: number
  /** The last time that many messages left at once. */
  vanished: { at: number; count: number } | null
  /** The exits without an acknowledgement, on a queue that dead-letters those. */
  deadLettering?: Meter
}

/** How messages left a queue since the last poll, other than by being acknowledged. */
interface Exits {
  dropped: number
  /** They went all at once, or the counters restarted: either way it says nothing of the consumers' pace. */
  sudden: boolean
}

/** A fall of no more than this is never taken for a purge. */
const HANDFUL = 10

export function createCounters(sample: QueueSample, depth: number, now: number): Counters {
  return {
    depth,
    published: sample.published,
    completed: sample.completed,
    changedAt: now,
    arrived: depth,
    left: 0,
    unexplained: 0,
    traffic: createMeter(),
    delivered: sample.delivered ?? null,
    refused: 0,
    vanished: null,
    unacked: sample.unacked ?? 0,
  }
}

export function isRepeat(counters: Counters, sample: QueueSample, depth: number): boolean {
  return depth === counters.depth && sample.published === counters.published && sample.completed === counters.completed
}

/**
 * Turns depth and counters into running totals of arrivals and exits. Rejects, expiry and purges have no counter, and
 * show only as a gap between the others. Depth and counters are also stale by different amounts, which opens a gap
 * that closes again, so only what exceeds recent traffic is believed.
 */
export function count(counters: Counters, sample: QueueSample, depth: number, head: number, pace: Pace): Exits {
  const published = (sample.published ?? 0) - (counters.published ?? sample.published ?? 0)
  const completed = (sample.completed ?? 0) - (counters.completed ?? sample.completed ?? 0)
  const restarted = published < 0 || completed < 0
  const fall = counters.depth - depth
  if (!isRepeat(counters, sample, depth)) counters.changedAt = pace.now

  let dropped = restarted ? Math.max(fall, 0) : 0
  let sudden = restarted
  if (restarted) {
    counters.unexplained = counters.refused = 0
  } else {
    counters.unexplained += published - completed + fall
    counters.refused += refusals(counters, sample, completed)
    const refund = takeRefund(counters, completed, pace)
    const moved = Math.max(published, completed)
    sudden = fall > moved + playOf(counters, pace) + HANDFUL && fall > depth
    // Consumers that start up empty the queue before their acknowledgements show.
    addToMeter(counters.traffic, Math.max(moved, sudden ? 0 : fall), pace.elapsed, 2 * pace.stale)
    const play = playOf(counters, pace)
    // Where the count of deliveries tells the same story, there is nothing to wait for.
    const witnessed = Math.min(counters.unexplained, counters.refused)
    dropped = Math.max(counters.unexplained - (sudden ? 0 : play), witnessed, 0)
    const uncounted = Math.max(dropped - counters.unexplained - play, 0)
    counters.unexplained += uncounted - dropped
    counters.emptying ??= createMeter()
    addToMeter(counters.emptying, completed - refund - published - uncounted, pace.elapsed, 2 * pace.stale)
    // The burst that filled the queue must not cancel the drain that follows it.
    counters.emptying.count = Math.max(counters.emptying.count, 0)
    counters.refused = depth === 0 ? 0 : Math.max(counters.refused - dropped, -counters.unacked - (sample.unacked ?? 0))
    counters.left += completed - refund
    if (sudden) counters.vanished = { at: pace.now, count: dropped }
  }
  counters.delivered = sample.delivered ?? null
  counters.unacked = sample.unacked ?? 0
  counters.left += dropped
  if (sample.deadLetters) {
    counters.deadLettering ??= createMeter()
    addToMeter(counters.deadLettering, dropped, pace.elapsed, pace.window)
  }
  // An empty queue may have put the head past the count of exits. What has come since is behind that head.
  counters.arrived = Math.max(
    counters.arrived,
    Math.max(counters.left, head) + depth - doneAlready(counters, depth, pace),
  )
  counters.depth = depth
  counters.published = sample.published
  counters.completed = sample.completed
  return { dropped, sudden }
}

/** What looked like a purge may be quick consumers, whose acknowledgements must not then be counted a second time. */
function takeRefund(counters: Counters, completed: number, pace: Pace): number {
  const { vanished } = counters
  if (!vanished || pace.now - vanished.at > pace.stale + pace.elapsed) return 0
  const refund = Math.min(vanished.count, completed, Math.max(-counters.unexplained, 0))
  vanished.count -= refund
  counters.unexplained += refund
  return refund
}

function refusals(counters: Counters, { delivered, unacked }: QueueSample, completed: number): number {
  if (delivered === undefined || counters.delivered === null) return 0
  return delivered - counters.delivered - completed - ((unacked ?? 0) - counters.unacked)
}

/** How far apart staleness alone could put the counters and the depth. */
export function playOf({ traffic }: Counters, pace: Pace): number {
  return lately(traffic, pace)
}

/** While a queue empties, a stale depth still holds messages that are counted as done. Those are no new arrivals. */
function doneAlready({ unexplained, emptying }: Counters, depth: number, pace: Pace): number {
  return emptying ? clamp(Math.min(-unexplained, lately(emptying, pace)), 0, depth) : 0
}

function lately(meter: Meter, pace: Pace): number {
  return Math.ceil(Math.max(meter.count, meter.olderCount) * Math.min(1, pace.stale / (pace.elapsed || 1)))
}
