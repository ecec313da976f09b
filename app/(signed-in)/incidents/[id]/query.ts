import { type inferParserType, parseAsString } from 'nuqs/server'
import type { RouteInput } from '@/lib/api/published.ts'
import type { IncidentView } from '@/lib/services/incidents/view.ts'

/** Without them, the chart shows the incident and a little either side. */
export const zoomQuery = { from: parseAsString, to: parseAsString }

export type Zoom = inferParserType<typeof zoomQuery>

const LEAST_MARGIN_MS = 5 * 60_000

/** An hour either side would squeeze a short incident into a sliver. */
export function historyInput(
  { id, since, seconds, resolvedAt, window }: IncidentView,
  { from, to }: Zoom,
): RouteInput<'GET /incidents/{id}/history'> {
  // In whole steps, so that an open incident does not ask for a new range with each refresh.
  const marginMs = LEAST_MARGIN_MS * Math.ceil((seconds * 250 + 1) / LEAST_MARGIN_MS)
  const fromMs = Math.max(Date.parse(window.from), Date.parse(since) - marginMs)
  const toMs = resolvedAt ? Date.parse(resolvedAt) + marginMs : Number.POSITIVE_INFINITY
  return { id, from: from ?? String(fromMs), to: to ?? (toMs < Date.parse(window.to) ? String(toMs) : undefined) }
}
