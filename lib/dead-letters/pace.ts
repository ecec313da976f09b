import { valueOrNull } from '../lag/figure.ts'
import type { Reading } from '../lag/reading.ts'

/** Sends saved up under a rate limit. */
export interface Bucket {
  tokens: number
  atMs: number
}

// The most that may be saved up, and the least that is worth a batch.
const BURST_SECONDS = 0.5
const BATCH_SECONDS = 0.1

export function refill({ tokens, atMs }: Bucket, ratePerSecond: number, nowMs: number): Bucket {
  const most = Math.max(1, ratePerSecond * BURST_SECONDS)
  return { tokens: Math.min(most, tokens + (Math.max(0, nowMs - atMs) / 1000) * ratePerSecond), atMs: nowMs }
}

export function waitMs({ tokens }: Bucket, ratePerSecond: number): number {
  return Math.max(0, ((Math.max(1, ratePerSecond * BATCH_SECONDS) - tokens) / ratePerSecond) * 1000)
}

/** A re-drive may fill a flow up to this share of its SLA. The rest is left for live traffic and for error. */
const SLA_SHARE = 0.5
/** Until a flow has been seen to go faster. Each poll that shows it keeping up raises the allowance. */
const ASSUMED_PER_SECOND = 10

/** How many more messages a flow can take, as of `reading`, and stay well inside its SLA. Null is no limit. */
export function slaRoom({ slaSeconds, consumers, figures }: Reading): number | null {
  // With no consumer, no pace would help. The preview warns of that instead.
  if (slaSeconds === null || consumers === 0) return null
  const budgetSeconds = slaSeconds * SLA_SHARE
  const backlog = valueOrNull(figures.backlog)
  if (backlog === null || (valueOrNull(figures.waitingSeconds) ?? 0) > budgetSeconds) return 0
  const capacity = figures.capacityPerSecond
  const seen = Math.max(valueOrNull(capacity) ?? 0, valueOrNull(figures.drainPerSecond) ?? 0)
  const measured = capacity.state === 'known' && capacity.high !== null
  return Math.max(0, Math.floor((measured ? seen : Math.max(seen, ASSUMED_PER_SECOND)) * budgetSeconds - backlog))
}

const LARGE_JOB = 100
const CANARY = 10
const CAREFUL_PER_SECOND = 50

/** A pace for a person to accept or change: for a large job, a canary and then the targets' spare capacity. */
export function suggestPace(total: number, targets: Reading[]): { canary: number; ratePerSecond: number | null } {
  if (total <= LARGE_JOB) return { canary: 0, ratePerSecond: null }
  const spare = targets.map(({ figures: { capacityPerSecond: capacity, arrivalsPerSecond: arrivals } }) =>
    capacity.state === 'known' && capacity.high !== null && capacity.value > 0 && arrivals.state === 'known'
      ? Math.max(1, Math.floor(capacity.value - arrivals.value))
      : CAREFUL_PER_SECOND,
  )
  return { canary: CANARY, ratePerSecond: spare.length > 0 ? Math.min(...spare) : CAREFUL_PER_SECOND }
}

/** How many have to come back to stop a job past its canary. A stray poison message should not hold up the rest. */
export function returnsToStop(sent: number): number {
  return Math.max(3, Math.ceil(sent / 100))
}
