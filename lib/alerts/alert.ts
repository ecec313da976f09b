export const ALERT_KINDS = [
  'sla-forecast',
  'sla-breach',
  'rising',
  'stalled',
  'no-consumers',
  'data-loss',
  'failing',
  'silent',
  'dlq',
  'source-blind',
] as const

export type AlertKind = (typeof ALERT_KINDS)[number]

export const SEVERITIES = ['warning', 'critical'] as const

export type Severity = (typeof SEVERITIES)[number]

export const ALERT_STATES = ['pending', 'firing', 'recovering', 'resolved'] as const

export type AlertState = (typeof ALERT_STATES)[number]

/** The whole state of one alert. Storing this is enough for a restart to neither resolve nor page again. */
export interface Alert {
  kind: AlertKind
  severity: Severity
  state: AlertState
  /** When its condition began to hold. */
  sinceMs: number
  firedAtMs: number | null
  /** When its condition last stopped holding; null while it holds. */
  clearSinceMs: number | null
  resolvedAtMs: number | null
  /** Why it is in this state, as a sentence. */
  reason: string
}

/** Whether an alert's condition holds now. Unknown neither fires nor resolves anything. */
export interface Verdict {
  holds: boolean | 'unknown'
  reason: string
}
