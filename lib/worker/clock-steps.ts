import { uptime } from 'node:os'

// Well above what a busy machine may put between two readings.
const LEAST_STEP_MS = 2000

/**
 * Gives a function that says how far the clock has been set since it was last asked. The machine's uptime is the
 * measure, because unlike `performance.now()` it counts the time that a laptop sleeps, which has really passed.
 */
export function watchClock(): () => number {
  const bootedAtMs = (): number => Date.now() - uptime() * 1000
  let lastMs = bootedAtMs()
  return () => {
    const stepMs = Math.round(bootedAtMs() - lastMs)
    lastMs += stepMs
    return Math.abs(stepMs) < LEAST_STEP_MS ? 0 : stepMs
  }
}
