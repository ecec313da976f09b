import { formatCount, formatSeconds } from '../lag/words.ts'
import type { Step } from './advance.ts'

export interface DlqFacts {
  /** Dead letters not yet dealt with. Null when the broker would not say. */
  open: number | null
  /** A running total. */
  arrived: number
  newestCause: { id: string; title: string; foundAtMs: number } | null
}

/** What earlier polls saw of a DLQ that has been open since. */
export interface DlqWatch {
  arrived: number
  arrivedAtMs: number
  /** When the latest run of arrivals began, and the total before it. */
  burst: { atMs: number; arrived: number }
  /** While more are open than have arrived since this, one of them is older than it. */
  mark: { atMs: number; arrived: number }
}

export interface DlqJudgement {
  step: Step
  news: string[]
  watch: DlqWatch | undefined
  newCauseId?: string
}

// Dead letters that come less than this apart are one piece of news.
const BURST_GAP_MS = 3_600_000
// A re-drive that fails again refills the DLQ well within this.
const RECOVER_SECONDS = 60

const NEW_CAUSE = 'There is a new cause'

/** A cause is drawn from payloads, and ends a reason that has one. */
export function withoutCause(reason: string): string {
  const at = reason.indexOf(NEW_CAUSE)
  return at < 0 ? reason : `${reason.slice(0, at)}${NEW_CAUSE}.`
}

/** A DLQ warns from its first open dead letter until the last is dealt with, and speaks again when there is news. */
export function judgeDlq(
  last: DlqWatch | undefined,
  facts: DlqFacts,
  reviewSeconds: number,
  nowMs: number,
): DlqJudgement {
  const step = (holds: boolean | 'unknown', reason: string): Step => ({
    kind: 'dlq',
    severity: 'warning',
    verdict: { holds, reason },
    pendingSeconds: 0,
    recoverSeconds: RECOVER_SECONDS,
  })
  const { open, newestCause } = facts
  if (open === null)
    return { step: step('unknown', 'The broker did not say how many it holds.'), news: [], watch: last }
  if (open === 0) return { step: step(false, 'No dead letter is left open.'), news: [], watch: last }

  const watch = nextWatch(last, open, facts.arrived, nowMs)
  const sentences = [`${formatCount(open, 'dead letter')} ${open === 1 ? 'is' : 'are'} open.`]
  const news = [`burst:${watch.burst.atMs}`]
  const fresh = Math.min(open, watch.arrived - watch.burst.arrived)
  if (fresh > 0 && fresh < open && nowMs - watch.arrivedAtMs < BURST_GAP_MS) {
    sentences.push(`${formatCount(fresh)} of them ${fresh === 1 ? 'is' : 'are'} new.`)
  }
  const newCause = newestCause && nowMs - newestCause.foundAtMs < BURST_GAP_MS ? newestCause : null
  if (newCause) {
    sentences.push(`${NEW_CAUSE}: ${newCause.title}`)
    news.push(`cause:${newCause.foundAtMs}`)
  }
  if (nowMs - watch.mark.atMs > reviewSeconds * 1000) {
    sentences.splice(1, 0, `The oldest has been left past its review time of ${formatSeconds(reviewSeconds)}.`)
    news.push(`overdue:${watch.mark.atMs}`)
  }
  return { step: step(true, sentences.join(' ')), news, watch, newCauseId: newCause?.id }
}

function nextWatch(last: DlqWatch | undefined, open: number, arrived: number, nowMs: number): DlqWatch {
  const here = { atMs: nowMs, arrived }
  if (!last || arrived < last.arrived) return { arrived, arrivedAtMs: nowMs, burst: here, mark: here }
  const grew = arrived > last.arrived
  return {
    arrived,
    arrivedAtMs: grew ? nowMs : last.arrivedAtMs,
    burst: grew && nowMs - last.arrivedAtMs >= BURST_GAP_MS ? { atMs: nowMs, arrived: last.arrived } : last.burst,
    mark: open > arrived - last.mark.arrived ? last.mark : here,
  }
}
