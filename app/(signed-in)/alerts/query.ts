import { type inferParserType, parseAsInteger, parseAsString, parseAsStringLiteral } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import { ALERT_KINDS, type AlertState, SEVERITIES } from '@/lib/alerts/alert.ts'
import type { RouteInput } from '@/lib/api/published.ts'

export const PAGE_SIZE = 30

const OPEN: AlertState[] = ['firing', 'recovering', 'pending']

export const alertsQuery = {
  view: parseAsStringLiteral(['open', 'resolved', 'silences']).withDefault('open'),
  q: parseAsString.withDefault(''),
  source: parseAsString,
  severity: parseAsStringLiteral(SEVERITIES),
  kind: parseAsStringLiteral(ALERT_KINDS),
  flow: parseAsString,
  page: parseAsInteger.withDefault(1),
}

export type AlertsQuery = inferParserType<typeof alertsQuery>

export function alertsInput({ view, q, source, severity, kind, flow, page }: AlertsQuery): RouteInput<'GET /alerts'> {
  return {
    state: view === 'resolved' ? ['resolved'] : OPEN,
    q: q.trim().slice(0, 500) || undefined,
    source: source ?? undefined,
    severity: severity ?? undefined,
    kind: kind ?? undefined,
    flowId: flow ?? undefined,
    ...pageInput(page, PAGE_SIZE),
  }
}

export function silencesInput({ page }: AlertsQuery): RouteInput<'GET /silences'> {
  return pageInput(page, PAGE_SIZE)
}

/** What `SubjectAlerts` shows on the page that a notification links to. */
export function openAlertsOf(subject: { flowId: string } | { dlqId: string }): RouteInput<'GET /alerts'> {
  return { ...subject, state: ['firing', 'recovering'] }
}
