import type { Alert, AlertKind, Severity, Verdict } from './alert.ts'

export interface Step {
  kind: AlertKind
  severity: Severity
  verdict: Verdict
  /** How long the condition must hold before the alert fires. */
  pendingSeconds: number
  /** How long it must stay clear before the alert resolves. */
  recoverSeconds: number
}

/**
 * Moves one alert on by one verdict. Undefined means there is no alert: one that clears while pending leaves no trace,
 * and a resolved one is returned once.
 */
export function advance(previous: Alert | undefined, step: Step, nowMs: number): Alert | undefined {
  const open = previous?.state === 'resolved' ? undefined : previous
  if (step.verdict.holds === 'unknown') return open && whileUnknown(open, nowMs)
  if (step.verdict.holds) return whileHolding(open, step, nowMs)
  if (!open || open.state === 'pending') return undefined
  return whileClear(open, step, nowMs)
}

/** Whether people have been told of this alert and not yet of its end. */
export function isFiring(alert: Alert | undefined): boolean {
  return alert?.state === 'firing' || alert?.state === 'recovering'
}

/** Time spent blind is no evidence of recovery, so the count starts again. */
function whileUnknown(open: Alert, nowMs: number): Alert {
  return open.state === 'recovering' ? { ...open, clearSinceMs: nowMs } : open
}

function whileHolding(open: Alert | undefined, step: Step, nowMs: number): Alert {
  // Taking the earlier time keeps a clock that was set back from delaying the alert.
  const sinceMs = open?.state === 'pending' ? Math.min(open.sinceMs, nowMs) : (open?.sinceMs ?? nowMs)
  const firedAtMs = open?.firedAtMs ?? (nowMs - sinceMs >= step.pendingSeconds * 1000 ? nowMs : null)
  return {
    kind: step.kind,
    severity: step.severity,
    state: firedAtMs === null ? 'pending' : 'firing',
    sinceMs,
    firedAtMs,
    clearSinceMs: null,
    resolvedAtMs: null,
    reason: step.verdict.reason,
  }
}

function whileClear(open: Alert, step: Step, nowMs: number): Alert {
  const clearSinceMs = Math.min(open.clearSinceMs ?? nowMs, nowMs)
  const resolved = nowMs - clearSinceMs >= step.recoverSeconds * 1000
  return {
    ...open,
    state: resolved ? 'resolved' : 'recovering',
    clearSinceMs,
    resolvedAtMs: resolved ? nowMs : null,
    reason: step.verdict.reason,
  }
}
