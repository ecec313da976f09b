import { CircleCheck, CircleDashed, OctagonAlert, TrendingDown, TriangleAlert } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import type { AlertKind, AlertState, Severity } from '@/lib/alerts/alert.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'

export const ALERT_KIND: Record<AlertKind, string> = {
  'sla-forecast': 'SLA at risk',
  'sla-breach': 'SLA breached',
  rising: 'Rising delay',
  stalled: 'Stalled',
  'no-consumers': 'No consumers',
  'data-loss': 'Data loss',
  failing: 'Failing',
  silent: 'No arrivals',
  dlq: 'Dead letters',
  'source-blind': 'Source blind',
}

export const SEVERITY: Record<Severity, StatusLook> = {
  critical: { word: 'Critical', tone: 'critical', icon: OctagonAlert },
  warning: { word: 'Warning', tone: 'warning', icon: TriangleAlert },
}

export const NOT_FIRING: Record<Exclude<AlertState, 'firing'>, StatusLook> = {
  pending: { word: 'Pending', tone: 'neutral', icon: CircleDashed },
  recovering: { word: 'Recovering', tone: 'info', icon: TrendingDown },
  resolved: { word: 'Resolved', tone: 'good', icon: CircleCheck },
}

export function alertLook({ state, severity }: AlertView): StatusLook {
  return state === 'firing' ? SEVERITY[severity] : NOT_FIRING[state]
}

export function subjectHref({ flowId, dlqId }: Pick<AlertView, 'flowId' | 'dlqId'>): string {
  return flowId ? `/flows/${flowId}` : dlqId ? `/dlqs/${dlqId}` : '/sources'
}

/** Null for one that is pending, or comes from a shadow rule. */
export function incidentHref({ threadId }: AlertView): string | null {
  return threadId && `/incidents/${threadId}`
}

/** The alerts that are sent and acknowledged together. The first is the worst, and speaks for them. */
export type Incident = [AlertView, ...AlertView[]]

export function incidentKey({ threadId, id }: AlertView): string {
  return threadId ?? id
}

export function incidentsOf(alerts: AlertView[]): Incident[] {
  const breachFirst = (a: AlertView, b: AlertView): number =>
    Number(b.kind === 'sla-breach' && b.state === a.state) - Number(a.kind === 'sla-breach' && a.state === b.state)
  return [...Map.groupBy(alerts, incidentKey).values()].map((thread) => thread.sort(breachFirst) as Incident)
}

/** One row for each flow's trouble: a warning, or an alert yet to fire, goes under the worse incident of its flow. */
export function rowsOf(alerts: AlertView[]): Incident[] {
  const rows: Incident[] = []
  for (const incident of incidentsOf(alerts)) {
    const [{ flowId, severity, state }] = incident
    const lesser = flowId !== null && state !== 'resolved' && (severity === 'warning' || state === 'pending')
    const worse = lesser && rows.find(([first]) => first.flowId === flowId && first.state === 'firing')
    if (worse) worse.push(...incident)
    else rows.push(incident)
  }
  return rows
}

/** Whether anyone has been told of it, and not yet of its end. */
export function isAcknowledgeable({ state, threadId }: AlertView): boolean {
  return threadId !== null && (state === 'firing' || state === 'recovering')
}
