import type { Landmarks } from '../../../lag/sample.ts'
import { lower } from './offsets.ts'

/** The first record stamped at or after a time; null when there is none. */
export type Found = { offset: bigint; timestampMs: number } | null

/** Yields the times to look up, is sent what each found, and returns the landmarks. */
export type Survey = Generator<number, Landmarks['points'], Found>

/** The step between landmarks, as a share of their age. */
export const FINE_STEP = 0.05
const MIN_STEP_MS = 1000

/**
 * Dates the offsets from `from` to `end` by timestamp lookups alone, which need no right to read. It first closes in on
 * the time of `from`, then walks toward the present. A lookup also gives its record's own time, so lulls cost nothing.
 */
export function* survey(from: bigint, end: bigint, nowMs: number, step = FINE_STEP): Survey {
  const after = (atMs: number, share: number): number =>
    Math.ceil(atMs + Math.max(MIN_STEP_MS, ((nowMs - atMs) * share) / (1 + share)))

  let low = yield 0
  if (!low || low.timestampMs > nowMs) return []
  // The first try is just past the oldest record, which settles a log that was written in one burst.
  let highMs = nowMs
  for (let atMs = after(low.timestampMs, FINE_STEP); low.offset < from && atMs < highMs; ) {
    const found: Found = yield atMs
    if (found && found.offset <= from) low = found
    else highMs = atMs
    // A record from the future hides every later one from lookups.
    if (low.timestampMs > nowMs) return []
    const middleMs = nowMs - Math.sqrt((nowMs - low.timestampMs) * Math.max(MIN_STEP_MS, nowMs - highMs))
    atMs = Math.max(after(low.timestampMs, FINE_STEP), Math.round(middleMs))
  }

  // Compaction may have removed the records between `from` and the first that is left.
  const points = [{ atMs: low.timestampMs - 1, end: lower(low.offset, end) }]
  for (let atMs = after(low.timestampMs, FINE_STEP); atMs <= nowMs && low.offset < end; ) {
    const found: Found = yield atMs
    if (found && found.offset < end && found.timestampMs > nowMs) break
    low = found && found.offset < end ? found : { offset: end, timestampMs: atMs }
    points.push({ atMs: atMs - 1, end: low.offset })
    if (low.timestampMs > atMs) points.push({ atMs: low.timestampMs - 1, end: low.offset })
    atMs = after(low.timestampMs, step)
  }
  return points
}
