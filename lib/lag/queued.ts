import type { Queued } from './reading.ts'

/** A line of waiting messages, and what happens to it from now on. */
export interface Line {
  queued: readonly Queued[]
  /** How many at its front are already done. */
  done: number
  capacityPerSecond: number
  arrivalsPerSecond: number
}

/** The present age of the message at `position`: negative if it has yet to arrive, -Infinity if it never will. */
function ageAt(line: Line, position: number): number {
  let before: Queued = { ahead: 0, ageSeconds: 0 }
  for (const next of line.queued) {
    if (next.ahead > position) {
      const share = (position - before.ahead) / (next.ahead - before.ahead)
      return before.ageSeconds + (next.ageSeconds - before.ageSeconds) * share
    }
    before = next
  }
  return line.arrivalsPerSecond > 0 ? (before.ahead - position) / line.arrivalsPerSecond : -Infinity
}

/** How long the oldest unprocessed message will have waited, `inSeconds` from now. */
export function waitingIn(line: Line, inSeconds: number): number {
  return Math.max(0, ageAt(line, line.done + line.capacityPerSecond * inSeconds) + inSeconds)
}

/**
 * How long until some message has waited `limitSeconds`; Infinity if none will. The arrival time of everything queued is
 * known, so up to `limitSeconds` ahead this needs no guess about future traffic.
 */
export function secondsUntilWait(line: Line, limitSeconds: number): number {
  const { done, capacityPerSecond, arrivalsPerSecond } = line
  let age = waitingIn(line, 0)
  if (age > limitSeconds) return 0
  if (capacityPerSecond <= 0) return ageAt(line, done) === -Infinity ? Infinity : limitSeconds - age
  let wait = age
  for (const next of line.queued) {
    if (next.ahead <= done) continue
    const nextWait = next.ageSeconds + (next.ahead - done) / capacityPerSecond
    if (nextWait > limitSeconds) {
      return limitSeconds - (age + ((next.ageSeconds - age) * (limitSeconds - wait)) / (nextWait - wait))
    }
    age = next.ageSeconds
    wait = nextWait
  }
  const growth = arrivalsPerSecond / capacityPerSecond - 1
  return growth > 0 ? limitSeconds + (limitSeconds - (wait - age)) / growth : Infinity
}
