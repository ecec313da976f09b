import { z } from 'zod'

const UNIT_SECONDS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
  [/^(w|weeks?)$/, 604_800],
]

const MAX_SECONDS = 10 * 365 * 86_400

/** Reads `90s`, `5 min` or `1h30m`. A bare number gives null: its unit would be a guess. */
export function parseDurationSeconds(text: string): number | null {
  const spaced = text.trim().toLowerCase()
  if (spaced.length > 64 || !/^(\d+(\.\d+)?\s*[a-z]+\s*)+$/.test(spaced)) return null
  let seconds = 0
  for (const [, amount, unit = ''] of spaced.matchAll(/([\d.]+)\s*([a-z]+)/g)) {
    const scale = UNIT_SECONDS.find(([pattern]) => pattern.test(unit))?.[1]
    if (scale === undefined) return null
    seconds += Number(amount) * scale
  }
  return seconds <= MAX_SECONDS ? seconds : null
}

/** For text that `duration` has already accepted. */
export function durationSeconds(text: string): number {
  const seconds = parseDurationSeconds(text)
  if (seconds === null) throw new RangeError(`Not a duration: ${text}`)
  return seconds
}

const EXPECTED = 'Expected a duration with its unit, such as 30s, 5m or 1h30m'

/** A duration stays as it was typed, so that a form or an export shows it back unchanged. */
export function duration(atLeast = '1ms'): z.ZodString {
  return z
    .string({ error: EXPECTED })
    .trim()
    .refine((text) => parseDurationSeconds(text) !== null, { error: EXPECTED, abort: true })
    .refine((text) => durationSeconds(text) >= durationSeconds(atLeast), { error: `Expected at least ${atLeast}` })
}
