import type { Random } from './random.ts'
import type { Setup } from './setup.ts'

export const HARMLESS = ['deploy', 'batch job', 'spike', 'idle'] as const
export const FAULTS = [
  'slowdown',
  'slow decay',
  'traffic ramp',
  'stalled partition',
  'dead consumers',
  'spike too big',
] as const

export type EventKind = (typeof HARMLESS)[number] | (typeof FAULTS)[number]

/** How an event bends one second of the flow. Rates are in units of the flow's normal capacity. */
export interface Effect {
  /** Multiplies the shape's own traffic. */
  traffic: number
  extraArrivals: number
  capacity: number
  /** The consumers' processes are gone, and commit nothing. */
  down: boolean
  /** Only one partition is stopped. */
  poisoned: boolean
}

export const NO_EFFECT: Effect = { traffic: 1, extraArrivals: 0, capacity: 1, down: false, poisoned: false }

/** Gives the effect `second` seconds in, when the oldest message has waited `age`; null once the event is over. */
export type Event = (second: number, age: number) => Effect | null

/** `load` is the flow's mean traffic as a share of its capacity. */
export function createEvent(kind: EventKind, setup: Setup, load: number, random: Random): Event {
  const sla = setup.slaSeconds
  const lasting = (seconds: number, effect: Partial<Effect>): Event => {
    const whole = { ...NO_EFFECT, ...effect }
    return (second) => (second < seconds ? whole : null)
  }
  // Somebody mends a fault once waiting reaches this, or after a long time if it never does.
  const mendedAtAge = sla * random.between(setup.nearMisses ? 0.3 : 1.1, 2)
  const fault = (effectAt: (second: number) => Partial<Effect>): Event => {
    return (second, age) => (age > mendedAtAge || second > 16 * sla ? null : { ...NO_EFFECT, ...effectAt(second) })
  }
  /** Extra traffic for a while, sized so that the longest wait is about `peak` SLAs. */
  const surge = (peak: number, seconds: number): Event =>
    lasting(seconds, { extraArrivals: (peak * sla) / seconds + 1 - load })
  const batchSeconds = Math.round(random.between(1, 15))
  const spikeSeconds = Math.round(sla * random.between(0.2, 1.5))
  const rampSeconds = sla * random.between(3, 10)

  switch (kind) {
    case 'deploy':
      return lasting(Math.min(90, 0.3 * sla) * random.between(0.3, 1), { capacity: 0, down: true })
    case 'batch job':
      return surge(random.between(0.2, 0.85), batchSeconds)
    case 'spike':
      return surge(random.between(0.2, 0.85), spikeSeconds)
    case 'idle':
      return lasting(sla * random.between(1, 4), { traffic: 0 })
    case 'slowdown': {
      const capacity = load * random.between(0.1, 0.8)
      return fault(() => ({ capacity }))
    }
    case 'slow decay': {
      const floor = load * random.between(0.3, 0.7)
      return fault((second) => ({ capacity: Math.max(floor, 1 - ((1 - floor) * second) / rampSeconds) }))
    }
    case 'traffic ramp': {
      const top = random.between(1.3, 2.5) - load
      return fault((second) => ({ extraArrivals: top * Math.min(1, second / rampSeconds) }))
    }
    case 'stalled partition':
      return fault(() => ({ poisoned: true }))
    case 'dead consumers':
      return fault(() => ({ capacity: 0, down: true }))
    case 'spike too big':
      return surge(random.between(1.15, 3), random.chance(0.5) ? batchSeconds : spikeSeconds)
  }
}
