import { durationSeconds } from '../config/duration.ts'
import { formatSeconds } from '../lag/words.ts'

export interface Suggestion {
  sla: string
  observedSeconds: number
  usualPeakSeconds: number
  reason: string
}

/** History is judged by its worst wait in each stretch of this length. */
export const PEAK_SECONDS = 300

const LEAST_PEAKS = 6
// Keeps a nightly batch of a quarter of an hour, and drops a rarer incident.
const USUAL = 0.99
// The forecast pages well before the SLA, so one close to the usual peak would page on an ordinary day.
const HEADROOM = 3
// None is shorter than two minutes, which a deploy can use most of.
const ROUND_SLAS = ['2m', '5m', '10m', '15m', '30m', '1h', '2h', '4h', '8h', '12h', '1d']

/** Null when there is too little history, or the flow waits so long that no SLA would mean much. */
export function suggestSla(peaksSeconds: readonly number[]): Suggestion | null {
  if (peaksSeconds.length < LEAST_PEAKS) return null
  const usualPeakSeconds = peaksSeconds.toSorted((a, b) => a - b)[Math.ceil(peaksSeconds.length * USUAL) - 1] ?? 0
  const sla = ROUND_SLAS.find((each) => durationSeconds(each) >= usualPeakSeconds * HEADROOM)
  if (!sla) return null
  const observedSeconds = peaksSeconds.length * PEAK_SECONDS
  const reason = `Over ${formatSeconds(observedSeconds)} of history, waiting stayed within ${formatSeconds(usualPeakSeconds)} for 99% of the time.`
  return { sla, observedSeconds, usualPeakSeconds, reason }
}
