/** Counts by time, in steps that double as the span grows, so that its size stays the same. */
export interface Histogram {
  stepMs: number
  /** The first count's step, numbered from the epoch. */
  first: number
  counts: number[]
}

const MAX_STEPS = 64

export function emptyHistogram(): Histogram {
  return { stepMs: 15_000, first: 0, counts: [] }
}

/** Changes `histogram` in place, as it is called for every dead letter. */
export function tally(histogram: Histogram, atMs: number, change: 1 | -1): void {
  let step = Math.floor(atMs / histogram.stepMs)
  if (histogram.counts.length === 0) histogram.first = step
  while (Math.max(step + 1, histogram.first + histogram.counts.length) - Math.min(step, histogram.first) > MAX_STEPS) {
    coarsen(histogram)
    step = Math.floor(atMs / histogram.stepMs)
  }
  for (; step < histogram.first; histogram.first--) histogram.counts.unshift(0)
  const at = step - histogram.first
  while (histogram.counts.length < at) histogram.counts.push(0)
  histogram.counts[at] = (histogram.counts[at] ?? 0) + change
}

function coarsen(histogram: Histogram): void {
  const first = Math.floor(histogram.first / 2)
  const counts: number[] = []
  for (const [at, count] of histogram.counts.entries()) {
    const merged = Math.floor((histogram.first + at) / 2) - first
    counts[merged] = (counts[merged] ?? 0) + count
  }
  Object.assign(histogram, { stepMs: histogram.stepMs * 2, first, counts })
}
