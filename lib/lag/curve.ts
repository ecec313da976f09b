/** How many messages had arrived by each moment: the history of a partition's end offset, or of a queue's arrivals. */
export interface Curve {
  /** Time, count, time, count, oldest first. Flat, because a source may have 100,000 of these. */
  points: number[]
  /** Points before this time come from record timestamps, not from polls. */
  polledSince: number
  /** The lowest position that any flow has reported since the last thinning. */
  slowest: number
  /** The number of points at which it is next thinned. */
  thinAt: number
  /** Whether it claims a share of the points set aside for backlogs. */
  lagging: boolean
}

/** When one message arrived. `earliest` is -Infinity if that was before the history began. */
export interface Arrival {
  at: number
  earliest: number
  latest: number
  fromTimestamps: boolean
}

export function createCurve(now: number): Curve {
  return { points: [], polledSince: now, slowest: Infinity, thinAt: 24, lagging: false }
}

export function size(curve: Curve): number {
  return curve.points.length >> 1
}

/** NaN where there is no such point. */
export function timeOf(curve: Curve, index: number): number {
  return numberAt(curve.points, 2 * index)
}

export function countOf(curve: Curve, index: number): number {
  return numberAt(curve.points, 2 * index + 1)
}

/** A single read out of range would make V8 take its slow path for every later one. */
function numberAt(points: number[], at: number): number {
  return at >= 0 && at < points.length ? (points[at] as number) : Number.NaN
}

/** Flows that share a log each report its end, so a report that is not news is ignored. */
export function record(curve: Curve, now: number, count: number): void {
  const last = size(curve) - 1
  if (now <= timeOf(curve, last)) return
  if (count < countOf(curve, last)) fallBack(curve, count)
  const newest = size(curve) - 1
  if (count === countOf(curve, newest) && count === countOf(curve, newest - 1)) curve.points[2 * newest] = now
  else curve.points.push(now, count)
}

/** A log that lost a little was truncated. One that lost most of itself was made anew since the last poll. */
function fallBack(curve: Curve, count: number): void {
  const last = size(curve) - 1
  if (count < countOf(curve, last) / 2 || count < countOf(curve, 0)) {
    curve.polledSince = timeOf(curve, last)
    curve.points = count < countOf(curve, last) / 2 ? [curve.polledSince, 0] : []
    return
  }
  for (let index = last; countOf(curve, index) > count; index--) curve.points[2 * index + 1] = count
}

/** The first point whose time (field 0) or count (field 1) exceeds `value`; the size if there is none. */
function firstAbove(curve: Curve, field: 0 | 1, value: number): number {
  const { points } = curve
  let high = points.length >> 1
  // Nearly every search is for something recent, so it works back from the end in growing strides.
  let low = high - 1
  for (let stride = 2; low > 0 && numberAt(points, 2 * low + field) > value; stride *= 4) {
    high = low
    low -= stride
  }
  low = Math.max(low, 0)
  while (low < high) {
    const middle = (low + high) >> 1
    if (numberAt(points, 2 * middle + field) > value) high = middle
    else low = middle + 1
  }
  return low
}

/** The first point at which the message at `position` had arrived. */
export function indexOfArrival(curve: Curve, position: number): number {
  return firstAbove(curve, 1, position)
}

/** Fills `into`, so that a poll of 100,000 partitions allocates nothing here. */
export function findArrival(curve: Curve, position: number, into: Arrival): void {
  const index = Math.min(indexOfArrival(curve, position), size(curve) - 1)
  into.latest = timeOf(curve, index)
  if (index === 0) {
    into.at = into.latest
    into.earliest = -Infinity
    into.fromTimestamps = into.latest < curve.polledSince
    return
  }
  into.earliest = timeOf(curve, index - 1)
  const before = countOf(curve, index - 1)
  const share = (position + 0.5 - before) / (countOf(curve, index) - before)
  into.at = into.earliest + (into.latest - into.earliest) * Math.min(share, 1)
  into.fromTimestamps = into.earliest < curve.polledSince
}

/** NaN before the history began. */
export function countAt(curve: Curve, time: number): number {
  const index = firstAbove(curve, 0, time)
  if (index === size(curve)) return countOf(curve, index - 1)
  const from = timeOf(curve, index - 1)
  const before = countOf(curve, index - 1)
  return before + ((countOf(curve, index) - before) * (time - from)) / (timeOf(curve, index) - from)
}

/** Arrivals per second in the `seconds` before `until`, or in as much of them as follows `since`. NaN if none does. */
export function rateOver(curve: Curve, until: number, seconds: number, since: number): number {
  const to = Math.min(until, timeOf(curve, size(curve) - 1))
  const from = Math.max(to - seconds, since, timeOf(curve, 0))
  return from < to ? (countAt(curve, to) - countAt(curve, from)) / (to - from) : Number.NaN
}

/** Adds points learnt from elsewhere, oldest first. Any that contradicts what is already there is dropped. */
export function mergeLandmarks(curve: Curve, landmarks: readonly (readonly [time: number, count: number])[]): void {
  const merged: number[] = []
  let next = 0
  for (const [time, count] of landmarks) {
    for (; timeOf(curve, next) <= time; next++) merged.push(timeOf(curve, next), countOf(curve, next))
    const follows = time > (merged.at(-2) ?? -Infinity) && count >= (merged.at(-1) ?? -Infinity)
    if (follows && count <= countOf(curve, next)) merged.push(time, count)
  }
  curve.points = merged.concat(curve.points.slice(2 * next))
}
