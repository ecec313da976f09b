/** The time scales of one reading. Every time in the engine is in seconds, and every window derives from these. */
export interface Pace {
  now: number
  /** Since the flow's last sample; zero at first sight. */
  elapsed: number
  /** When the present unbroken run of polls began. No rate reaches back past it. */
  watchedSince: number
  poll: number
  /** How old the broker's numbers may already be when it gives them. */
  stale: number
  sla: number | null
  /** The SLA, or what stands in for it when judging a flow that has none. */
  scale: number
  /** How long a retry tier holds each message on purpose. */
  hold: number
  /** Rates are taken over this long. */
  window: number
  /** A pause or a dip this short may be a deploy. */
  patience: number
  /** A page this close to a breach cannot wait for another poll. */
  notice: number
}

/** What a flow remembers of when it was polled. */
export interface Rhythm {
  seenAt: number
  watchedSince: number
  /** Zero until the second sample. */
  poll: number
  lastElapsed: number
}

export const DEFAULT_SCALE_SECONDS = 300
export const DEFAULT_POLL_SECONDS = 10
const LONGEST_DEPLOY_SECONDS = 90
const LEAST_WARNING_SECONDS = 30

export function createRhythm(now: number): Rhythm {
  return { seenAt: now, watchedSince: now, poll: 0, lastElapsed: 0 }
}

/** Whether this long without a sample is a break in watching, and not a late poll. */
export function isGap(elapsed: number, poll: number): boolean {
  return elapsed > Math.max(4 * poll, 20)
}

export function keepPace(rhythm: Rhythm, now: number, sla: number | null, hold: number, stale: number): Pace {
  const elapsed = now - rhythm.seenAt
  if (elapsed > 0) learnPoll(rhythm, now, elapsed)
  const poll = rhythm.poll || DEFAULT_POLL_SECONDS
  const scale = sla ?? DEFAULT_SCALE_SECONDS
  return {
    now,
    elapsed,
    watchedSince: rhythm.watchedSince,
    poll,
    stale,
    sla,
    scale,
    hold,
    window: Math.max(3 * poll, clamp(scale / 2, 15, 60)),
    // A generous SLA can afford to sit out more than a deploy.
    patience: Math.max(Math.min(LONGEST_DEPLOY_SECONDS, 0.3 * scale), 0.15 * scale),
    notice: Math.min(LEAST_WARNING_SECONDS, scale / 4) + poll,
  }
}

function learnPoll(rhythm: Rhythm, now: number, elapsed: number): void {
  // Two long waits in a row are a new poll interval.
  const expected = Math.max(rhythm.poll || 60, rhythm.lastElapsed)
  if (isGap(elapsed, expected)) rhythm.watchedSince = now
  else if (rhythm.poll === 0 || isGap(elapsed, rhythm.poll)) rhythm.poll = elapsed
  else rhythm.poll += (elapsed - rhythm.poll) * (elapsed > rhythm.poll ? 0.5 : 0.2)
  rhythm.seenAt = now
  rhythm.lastElapsed = elapsed
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high)
}
