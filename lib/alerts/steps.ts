import { durationSeconds } from '../config/duration.ts'
import type { Rule } from '../config/rule.ts'
import { valueOrNull } from '../lag/figure.ts'
import type { Reading } from '../lag/reading.ts'
import { advance } from './advance.ts'
import type { Alert, AlertKind } from './alert.ts'
import { type DlqFacts, judgeDlq } from './dlq.ts'
import { type Circumstances, needsRule, type Subject, type TrackedAlert } from './tracked.ts'

/** An alert after one more poll, before it is muted, threaded and stored. */
export interface Stepped
  extends Partial<
    Pick<Circumstances, 'diagnosis' | 'slaSeconds' | 'breachAtMs' | 'news' | 'watch' | 'newCauseId' | 'stuckSinceMs'>
  > {
  last: TrackedAlert | undefined
  alert: Alert
  subject: Subject
  rule: Rule | null
}

// Rides out a broker's restart or a leader election, and still leaves most of a short SLA.
const BLIND = { pendingSeconds: 30, recoverSeconds: 30 }

/** To a person these are one piece of news each, however the engine's view of them shifts. */
const NEWS: Partial<Record<AlertKind, string>> = {
  'sla-forecast': 'late',
  'sla-breach': 'late',
  rising: 'slow',
  stalled: 'slow',
  'no-consumers': 'slow',
}

export function describeFlowAlerts(
  held: readonly TrackedAlert[],
  alerts: readonly Alert[],
  { subject, reading, rule }: { subject: Subject; reading: Reading; rule: Rule | null },
): Stepped[] {
  const breachInSeconds = valueOrNull(reading.figures.breachInSeconds)
  const waitingSeconds = valueOrNull(reading.figures.waitingSeconds)
  return alerts.map((alert) => {
    const stuck = (alert.kind === 'stalled' || alert.kind === 'no-consumers') && waitingSeconds !== null
    const holds = alert.clearSinceMs === null
    return {
      last: held.find((each) => each.alert.kind === alert.kind),
      alert,
      subject,
      rule,
      news: [NEWS[alert.kind] ?? alert.kind],
      breachAtMs: holds && breachInSeconds ? Math.round(reading.atMs + breachInSeconds * 1000) : null,
      ...(stuck && { stuckSinceMs: reading.atMs - waitingSeconds * 1000 }),
      ...(holds && { diagnosis: reading.diagnosis, slaSeconds: reading.slaSeconds }),
    }
  })
}

/** Whether an alert has lost the rule that asked for it. */
export function isOrphaned({ alert }: TrackedAlert, rule: Rule | null): boolean {
  return rule === null && needsRule(alert.kind)
}

export function stepDlq(
  last: TrackedAlert | undefined,
  { subject, facts, rule }: { subject: Subject; facts: DlqFacts; rule: Rule | null },
  reviewWithin: string,
  nowMs: number,
): Stepped[] {
  const { step, news, watch, newCauseId } = judgeDlq(
    last?.watch,
    facts,
    durationSeconds(rule?.reviewWithin ?? reviewWithin),
    nowMs,
  )
  const alert = advance(last?.alert, step, nowMs)
  return alert ? [{ last, alert, subject, rule, news, watch, newCauseId }] : []
}

export function stepBlind(
  last: TrackedAlert | undefined,
  source: string,
  problem: { message: string; fix: string } | null,
  nowMs: number,
): Stepped[] {
  const reason = problem ? `${problem.message} Until it is back, its other alerts are muted.` : 'It can be seen again.'
  const verdict = { holds: problem !== null, reason }
  const alert = advance(last?.alert, { kind: 'source-blind', severity: 'critical', verdict, ...BLIND }, nowMs)
  const subject: Subject = { type: 'source', id: source, name: source, names: { source } }
  const diagnosis = problem && {
    code: 'unknown' as const,
    summary: problem.message,
    evidence: [],
    nextStep: problem.fix,
  }
  return alert ? [{ last, alert, subject, rule: null, news: ['source-blind'], ...(diagnosis && { diagnosis }) }] : []
}

/** For a poll that saw nothing: it neither fires nor resolves. */
export function hold(last: TrackedAlert, rule: Rule | null, nowMs: number): Stepped[] {
  const verdict = { holds: 'unknown' as const, reason: last.alert.reason }
  const alert = advance(last.alert, { ...last.alert, verdict, pendingSeconds: 0, recoverSeconds: 0 }, nowMs)
  return alert ? [{ last, alert, subject: last.subject, rule }] : []
}

/** For an alert whose subject or rule is gone. One that never fired leaves no trace. */
export function end(last: TrackedAlert, reason: string, nowMs: number): Stepped[] {
  if (last.alert.state === 'pending') return []
  const alert: Alert = { ...last.alert, state: 'resolved', clearSinceMs: nowMs, resolvedAtMs: nowMs, reason }
  return [{ last, alert, subject: last.subject, rule: null, breachAtMs: null }]
}
