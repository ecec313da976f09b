import { type Curve, countOf, indexOfArrival, size, timeOf } from './curve.ts'

/** How many curves share a source's allowance of points, which is what bounds the engine's memory. */
export interface Census {
  curves: number
  /** Those with a long history between the slowest commit and the end. */
  lagging: number
}

/** 24 MB, shared by the stretches that some flow has yet to process. */
const POINTS_AHEAD = 1_500_000
/** 4 MB, shared by the stretches that only a rewind would need. */
const POINTS_BEHIND = 250_000
const FEWEST_POINTS = 14
const FINE_SECONDS = 86_400
/** Points this share of their age apart keep waiting within 5%. */
const OLD_SPACING = 0.04
/** Points spaced by a share `s` of their age cover a week in about this number divided by `s`. */
const WEEK_IN_LOG_STEPS = 14

/** Keeps every poll of the last day while the allowance lasts, and spaces points by their age when it does not. */
export function thinIfDue(curve: Curve, census: Census, retentionSeconds: number): void {
  const count = size(curve)
  if (count < curve.thinAt) return
  const now = timeOf(curve, count - 1)
  const head = Math.min(indexOfArrival(curve, curve.slowest), count - 1)
  const lagging = count - head > FEWEST_POINTS
  census.lagging += Number(lagging) - Number(curve.lagging)
  const behind = spacing(head, POINTS_BEHIND / census.curves)
  const ahead = spacing(count - head, POINTS_AHEAD / Math.max(census.lagging, 1))
  const oldestAge = now - timeOf(curve, 0)
  if (behind + ahead > 0 || oldestAge > FINE_SECONDS) thin(curve, head, { behind, ahead }, retentionSeconds)
  curve.thinAt = size(curve) + Math.max(6, size(curve) >> 3)
  curve.lagging = lagging
  curve.slowest = Infinity
}

function thin(curve: Curve, head: number, spacings: { behind: number; ahead: number }, retentionSeconds: number): void {
  const count = size(curve)
  const now = timeOf(curve, count - 1)
  let kept = 0
  for (let index = 0; index < count; index++) {
    const nextAge = now - timeOf(curve, index + 1)
    if (index < head - 1 && nextAge > retentionSeconds) continue
    const share = Math.max(index < head ? spacings.behind : spacings.ahead, nextAge > FINE_SECONDS ? OLD_SPACING : 0)
    const bracketsHead = index === head || index === head - 1
    // At either end one of these times is NaN, so the first and last points stay.
    if (!bracketsHead && timeOf(curve, index + 1) - timeOf(curve, kept - 1) <= share * nextAge) continue
    curve.points[2 * kept] = timeOf(curve, index)
    curve.points[2 * kept + 1] = countOf(curve, index)
    kept++
  }
  curve.points.length = 2 * kept
}

function spacing(points: number, share: number): number {
  const allowed = Math.max(share, FEWEST_POINTS)
  return points <= allowed ? 0 : WEEK_IN_LOG_STEPS / allowed
}
