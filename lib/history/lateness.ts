import { MISSED_POLLS, type Point } from './points.ts'

/** How a stretch of time stood against an SLA. What is in neither count was seen to be within it. */
export interface Lateness {
  overSeconds: number
  /** Unpolled or unknown, or within five-minute extremes that lie either side of the SLA. */
  unknownSeconds: number
  /** Whether five-minute extremes had to stand in for polls. */
  approximate: boolean
}

/** Each point stands until the next, unless polls are missing between them. `points` are oldest first. */
export function latenessOf(
  points: Point[],
  slaSeconds: number,
  { fromMs, toMs, pollIntervalMs }: { fromMs: number; toMs: number; pollIntervalMs: number },
): Lateness {
  const usualMs = usualGapMs(points) ?? pollIntervalMs
  let [overMs, withinMs, approximate] = [0, 0, false]
  for (const [index, { atMs, spanMs, waitingSeconds }] of points.entries()) {
    const gapMs = (points[index + 1]?.atMs ?? toMs) - atMs
    const standsMs = spanMs ? Math.min(gapMs, spanMs) : gapMs > MISSED_POLLS * usualMs ? usualMs : gapMs
    const insideMs = Math.min(toMs, atMs + standsMs) - Math.max(fromMs, atMs)
    if (insideMs <= 0 || !waitingSeconds) continue
    approximate ||= spanMs !== undefined
    if (waitingSeconds[0] > slaSeconds) overMs += insideMs
    else if (waitingSeconds[1] <= slaSeconds) withinMs += insideMs
  }
  return { overSeconds: overMs / 1000, unknownSeconds: (toMs - fromMs - overMs - withinMs) / 1000, approximate }
}

// With fewer polls than this, an outage could be the median gap.
const FEWEST_GAPS = 10

/** Taken from the polls themselves, since the interval may have been changed since. */
function usualGapMs(points: Point[]): number | undefined {
  const polls = points.filter(({ spanMs }) => !spanMs)
  const gaps = polls.slice(1).map(({ atMs }, index) => atMs - (polls[index]?.atMs ?? atMs))
  return gaps.length < FEWEST_GAPS ? undefined : gaps.sort((a, b) => a - b)[gaps.length >> 1]
}
