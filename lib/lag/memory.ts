import type { Counters } from './counters.ts'
import { type Curve, createCurve } from './curve.ts'
import type { Lane } from './lane.ts'
import { createMeter, type Meter } from './meter.ts'
import { createRhythm, DEFAULT_POLL_SECONDS, type Rhythm } from './pace.ts'
import type { Census } from './thinning.ts'

/** All that the engine remembers of one source. */
export interface Memory extends Census {
  logs: Map<string, Log>
  flows: Map<string, Flow>
}

/** The arrival history of a topic, shared by the flows that read it, or of a queue. */
export interface Log {
  id: string
  readers: number
  /** Added to each sample's time, so that the engine's time never runs backwards when the clock does. */
  clockShiftMs: number
  /** By partition id. */
  curves: (Curve | undefined)[]
  /** Taken off the offsets of the rare partition where they are too large for a double. By partition id. */
  bases: (bigint | undefined)[]
}

export interface Flow {
  log: Log
  /** By partition id. */
  lanes: (Lane | undefined)[]
  story: Story
}

/** What a flow has been through. Plain JSON. */
export interface Story extends Rhythm {
  firstSeenAt: number
  /** How many partitions it had at first sight. */
  firstPartitions: number
  /** The arrival rate when it was last calm. */
  usualArrivals: number | null
  /** What one consumer has shown it can do, and whether that was under a backlog or is only a lower bound. */
  perConsumer: number
  perConsumerMeasured: boolean
  /** The same, as it stood before the present backlog. */
  usualPerConsumer: number
  /** The consumers at work and their capacity, at the last poll with a backlog. */
  lastBusy: { consumers: number; capacity: number } | null
  /** Consumers were added at this time, to the number and capacity given. */
  scaled: { at: number; consumers: number; capacity: number } | null
  /** Since when capacity has been short of the lasting arrivals. */
  shortSince: number | null
  lastWaiting: number
  atRisk: boolean
  hadConsumers: boolean
  /** When it was last seen with no consumer. */
  emptyAt: number | null
  /** The commits that were past the end of their partitions at the last poll. */
  beyondEnd: Record<number, number> | null
  reset: { at: number; how: Reset; partition: number; messages: number } | null
  loss: { at: number; messages: number; cause: 'retention' | 'TTL' | 'length limit' } | null
  rebalances: { times: number[]; membership: number; unsettled: boolean } | null
  deadLettered: Tally | null
  deadLetteredAtMost: Tally | null
  redelivered: Tally | null
  counters: Counters | null
}

export type Reset = 'rewound' | 'skipped' | 'expired' | 'beyond-end'

/** The recent rate of a running total. */
export interface Tally extends Meter {
  total: number
}

export function createMemory(): Memory {
  return { logs: new Map(), flows: new Map(), curves: 0, lagging: 0 }
}

/** A flow whose log has changed identity starts afresh: its topic was made anew. */
export function recall(memory: Memory, flowId: string, logId: string, atMs: number): Flow {
  const known = memory.flows.get(flowId)
  if (known?.log.id === logId) return known
  forget(memory, flowId)
  const log = memory.logs.get(logId) ?? { id: logId, readers: 0, clockShiftMs: 0, curves: [], bases: [] }
  log.readers++
  memory.logs.set(logId, log)
  const flow = { log, lanes: [], story: createStory((atMs + log.clockShiftMs) / 1000) }
  memory.flows.set(flowId, flow)
  return flow
}

export function forget(memory: Memory, flowId: string): void {
  const log = memory.flows.get(flowId)?.log
  memory.flows.delete(flowId)
  if (!log || --log.readers > 0) return
  memory.logs.delete(log.id)
  for (const curve of log.curves) {
    if (curve) memory.curves--
    if (curve?.lagging) memory.lagging--
  }
}

export function curveOf(memory: Memory, log: Log, partition: number, now: number): Curve {
  const known = log.curves[partition]
  if (known) return known
  const curve = createCurve(now)
  log.curves[partition] = curve
  memory.curves++
  return curve
}

/**
 * The engine's time for a sample. When the clock has stepped back, one short poll is taken to have passed: the learnt
 * interval may be a restart's gap, and too much would overstate every wait for good.
 */
export function timeOfSample(flow: Flow, atMs: number): number {
  const { log, story } = flow
  const behindMs = Math.round(story.seenAt * 1000) - (atMs + log.clockShiftMs)
  if (behindMs > 1) log.clockShiftMs += behindMs + Math.round(Math.min(story.poll, DEFAULT_POLL_SECONDS) * 1000)
  return (atMs + log.clockShiftMs) / 1000
}

export function createTally(total: number): Tally {
  return { ...createMeter(), total }
}

function createStory(now: number): Story {
  const { seenAt, watchedSince, poll, lastElapsed } = createRhythm(now)
  return {
    seenAt,
    watchedSince,
    poll,
    lastElapsed,
    firstSeenAt: now,
    firstPartitions: 0,
    usualArrivals: null,
    perConsumer: 0,
    perConsumerMeasured: false,
    usualPerConsumer: 0,
    lastBusy: null,
    scaled: null,
    shortSince: null,
    lastWaiting: 0,
    atRisk: false,
    hadConsumers: false,
    emptyAt: null,
    beyondEnd: null,
    reset: null,
    loss: null,
    rebalances: null,
    deadLettered: null,
    deadLetteredAtMost: null,
    redelivered: null,
    counters: null,
  }
}

/** The clock was set by this much, and no time passed for it. */
export function allowForClockStep(memory: Memory, stepMs: number): void {
  for (const log of memory.logs.values()) log.clockShiftMs -= stepMs
}
