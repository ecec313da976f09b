import type { Reading } from './reading.ts'

/** Queues grow sharply as utilisation nears 100%, and a spike needs somewhere to go. */
export const DEFAULT_UTILISATION = 0.7

export interface Demand {
  arrivalsPerSecond: number
  /** One consumer's time per message. */
  processingMs: number
  /** The share of their time that consumers should spend working, 0.7 unless given. */
  utilisation?: number
  backlog?: number
  slaSeconds?: number | null
  /** Null or absent where any number of consumers can share the work. */
  partitions?: number | null
  downstreamLimit?: number | null
}

export interface Plan {
  /** Consumers that would be busy all the time just to match arrivals. */
  toKeepUp: number
  /** Consumers to match arrivals at the target utilisation. */
  toHold: number
  /** Consumers to clear the backlog within one SLA as well. Null without an SLA. */
  toClear: number | null
  /** The larger of `toHold` and `toClear`. */
  wanted: number
  /** `wanted`, or as many of them as can be of use. */
  advised: number
  /** Set when a limit keeps `advised` below `wanted`. */
  cap: Cap | null
}

/** The limit, and the three ways out of it. */
export interface Cap {
  by: 'partitions' | 'downstream'
  limit: number
  /** How many of the wanted consumers would have nothing to do, or overload what they call. */
  surplus: number
  /** Raise the limit to this. */
  raiseTo: number
  /** Or process each message in this long. */
  processingMs: number
  /** Or accept that waiting grows by this many seconds a minute; zero if the capped consumers still keep up. */
  delayGrowthPerMinute: number
}

/** Little's law: the consumers at work are the arrival rate times the time that each message takes. */
export function planCapacity(demand: Demand): Plan {
  const { arrivalsPerSecond, processingMs, utilisation = DEFAULT_UTILISATION, backlog = 0, slaSeconds } = demand
  const busy = (arrivalsPerSecond * processingMs) / 1000
  const clearing = slaSeconds ? busy + (backlog * processingMs) / 1000 / slaSeconds : null
  const exact = Math.max(busy / utilisation, clearing ?? 0)
  const wanted = whole(exact)
  const partitions = demand.partitions ?? Infinity
  const limit = Math.min(partitions, demand.downstreamLimit ?? Infinity)
  const cap: Cap = {
    by: limit === partitions ? 'partitions' : 'downstream',
    limit,
    surplus: wanted - limit,
    raiseTo: wanted,
    processingMs: (processingMs * limit) / exact,
    delayGrowthPerMinute: 60 * Math.max(0, 1 - limit / busy),
  }
  return {
    toKeepUp: whole(busy),
    toHold: whole(busy / utilisation),
    toClear: clearing === null ? null : whole(clearing),
    wanted,
    advised: Math.min(wanted, limit),
    cap: wanted > limit ? cap : null,
  }
}

/** Rounds up, without letting a rounding error ask for one more consumer. */
function whole(consumers: number): number {
  return Math.max(1, Math.ceil(consumers * (1 - 1e-4)))
}

export interface WhatIf {
  consumers?: number
  arrivalsFactor?: number
  processingMs?: number
}

export type FlowPlan =
  | { state: 'unknown'; reason: string }
  | (Plan & {
      state: 'known'
      processingMs: number
      /** The consumers have never been stretched, so they may be faster: the plan is then the most that is needed. */
      atMost: boolean
      /** How many times the assumed arrivals the consumers can take. Below 1 they fall behind. Null with no arrivals. */
      headroom: number | null
    })

/** The plan for a flow as it is, or with other consumers, arrivals or processing time. */
export function planFlow(reading: Reading, options: WhatIf & { utilisation?: number } = {}): FlowPlan {
  const { arrivalsPerSecond: arrivals, backlog } = reading.figures
  const perConsumer = reading.perConsumerPerSecond
  if (arrivals.state !== 'known') return { state: 'unknown', reason: arrivals.reason }
  const processingMs = options.processingMs ?? (perConsumer.state === 'known' ? 1000 / perConsumer.value : null)
  if (processingMs === null) {
    return { state: 'unknown', reason: 'No message has been processed yet, and no rule declares the processing time' }
  }
  const arrivalsPerSecond = arrivals.value * (options.arrivalsFactor ?? 1)
  const plan = planCapacity({
    arrivalsPerSecond,
    processingMs,
    utilisation: options.utilisation ?? reading.utilisation,
    backlog: backlog.state === 'known' ? backlog.value : 0,
    slaSeconds: reading.slaSeconds,
    partitions: partitionLimit(reading),
    downstreamLimit: reading.downstreamLimit,
  })
  const capacity = (usefulConsumers(reading, options.consumers) * 1000) / processingMs
  return {
    ...plan,
    state: 'known',
    processingMs,
    atMost: options.processingMs === undefined && perConsumer.state === 'known' && perConsumer.high === null,
    headroom: arrivalsPerSecond > 0 ? capacity / arrivalsPerSecond : null,
  }
}

function partitionLimit(reading: Reading): number | null {
  return reading.sharesPartitions ? null : reading.partitionCount || null
}

/** How many of `consumers` (the present ones unless given) would add to capacity. */
export function usefulConsumers(reading: Reading, consumers?: number): number {
  const { drainPerSecond: drain } = reading.figures
  // A group that commits without members is at work all the same, and counts as one consumer.
  const present = reading.consumers || (drain.state === 'known' && drain.value === 0 && reading.consumers === 0 ? 0 : 1)
  const limit = Math.min(partitionLimit(reading) ?? Infinity, Math.max(reading.downstreamLimit ?? Infinity, present))
  return Math.min(consumers ?? present, limit)
}
