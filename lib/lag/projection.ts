import { usefulConsumers, type WhatIf } from './capacity.ts'
import { valueOrNull } from './figure.ts'
import { type Line, secondsUntilWait, waitingIn } from './queued.ts'
import type { Outlook, Reading } from './reading.ts'

export interface ProjectedPoint {
  inSeconds: number
  waitingSeconds: number
  low: number
  high: number
  backlog: number
}

const STEPS = 60

/**
 * Where waiting and backlog are heading, as things are or under a what-if. The line meets the SLA at `breachInSeconds`.
 * Empty when too little is known to draw one.
 */
export function project(reading: Reading, options: WhatIf & { horizonSeconds: number }): ProjectedPoint[] {
  const scene = sceneOf(reading, options)
  if (!scene) return []
  const { line, slow, fast, backlog, growthPerSecond } = scene
  const times = Array.from({ length: STEPS + 1 }, (_, step) => (options.horizonSeconds * step) / STEPS)
  const breachIn = reading.slaSeconds === null ? Infinity : secondsUntilWait(line, reading.slaSeconds)
  if (breachIn < options.horizonSeconds && !times.includes(breachIn)) times.push(breachIn)
  // A flow that keeps up still shows the wait that comes of committing now and then.
  const floor = reading.outlook ? 0 : (valueOrNull(reading.figures.waitingSeconds) ?? 0)
  return times
    .sort((a, b) => a - b)
    .map((inSeconds) => ({
      inSeconds,
      waitingSeconds: Math.max(waitingIn(line, inSeconds), floor),
      low: waitingIn(fast, inSeconds),
      high: Math.max(waitingIn(slow, inSeconds), floor),
      backlog: Math.max(backlog + growthPerSecond * inSeconds, reading.outlook ? 0 : backlog),
    }))
}

/** `breachInSeconds` under a what-if: Infinity for never, null when unknown or there is no SLA. */
export function projectBreachIn(reading: Reading, whatIf: WhatIf): number | null {
  const scene = sceneOf(reading, whatIf)
  return scene && reading.slaSeconds !== null ? secondsUntilWait(scene.line, reading.slaSeconds) : null
}

interface Scene {
  line: Line
  slow: Line
  fast: Line
  backlog: number
  growthPerSecond: number
}

function sceneOf(reading: Reading, whatIf: WhatIf): Scene | null {
  const { figures } = reading
  const backlog = valueOrNull(figures.backlog)
  const arrivals = valueOrNull(figures.arrivalsPerSecond)
  if (backlog === null || arrivals === null) return null
  if (!reading.outlook && figures.catchUpSeconds.state === 'unknown') return null
  const present = valueOrNull(figures.capacityPerSecond) ?? 0
  const capacity = capacityUnder(reading, whatIf, present)
  const outlook = reading.outlook ?? calmOutlook(arrivals, present, figures.capacityPerSecond)
  const factor = whatIf.arrivalsFactor ?? 1

  // A flow at a standstill has no pace to scale, so its worst partition gets an even share of the new one.
  const restarted = present === 0 ? capacity / (reading.outlook ? reading.partitionCount || 1 : 1) : null
  const at = (laneCapacity: number): Line => ({
    queued: outlook.queued,
    done: outlook.uncommitted,
    arrivalsPerSecond: outlook.arrivalsPerSecond * factor,
    capacityPerSecond: restarted ?? (laneCapacity * capacity) / present,
  })
  const stoppedPartition = outlook.capacityPerSecond === 0 && present > 0
  const growth = (reading.partitionCount > 1 ? arrivals : outlook.arrivalsPerSecond) * factor - capacity
  return {
    line: at(outlook.capacityPerSecond),
    slow: at(outlook.capacityLow),
    fast: at(outlook.capacityHigh),
    backlog,
    growthPerSecond: stoppedPartition ? Math.max(growth, outlook.arrivalsPerSecond * factor) : growth,
  }
}

function calmOutlook(arrivals: number, capacity: number, figure: Reading['figures']['capacityPerSecond']): Outlook {
  // It keeps up, so its capacity is no less than its arrivals, however the two were measured.
  const lowerBound = figure.state === 'known' && figure.high === null
  return {
    partition: null,
    queued: [],
    uncommitted: 0,
    arrivalsPerSecond: capacity > 0 ? Math.min(arrivals, capacity) : arrivals,
    capacityPerSecond: capacity,
    capacityLow: capacity,
    capacityHigh: lowerBound ? Number.MAX_SAFE_INTEGER : capacity,
  }
}

function capacityUnder(reading: Reading, whatIf: WhatIf, present: number): number {
  const perConsumer = valueOrNull(reading.perConsumerPerSecond)
  const before = usefulConsumers(reading)
  const after = usefulConsumers(reading, whatIf.consumers)
  const wanted = whatIf.processingMs ? 1000 / whatIf.processingMs : perConsumer
  if (after === before && wanted === perConsumer) return present
  if (present === 0 || before === 0 || !perConsumer) return after * (wanted ?? 0)
  return (present * after * (wanted ?? perConsumer)) / (before * perConsumer)
}
