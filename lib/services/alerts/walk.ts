import type { TrackedAlert } from '../../alerts/tracked.ts'
import { type AlertFilter, listAlertRows, readAlerts, unresolvedAlertIds } from '../../store/alerts/alerts.ts'
import { cursorLike, type Page, pageAt, paging, windowOf } from '../page.ts'
import { paginateRanked } from '../ranked-page.ts'
import type { Context } from '../service.ts'

/** When the walk began, then a ranked cursor or a position among the resolved. A bare number asks for a numbered page. */
export const alertPaging = { ...paging, cursor: cursorLike(/^(\d{1,15}_([0-9a-f]{16}-)?)?\d{1,15}$/) }

/**
 * A walk neither repeats nor misses an alert. Those that were open when it began keep the order that they had then.
 * Those that had resolved follow: they are too many to hold, but no longer move.
 */
export async function pageOfAlerts(
  { store: { db }, nowMs }: Context,
  filter: AlertFilter,
  input: { limit: number; cursor?: string },
): Promise<Page<TrackedAlert>> {
  const { limit } = input
  const [head = nowMs, cursor] = input.cursor?.split('_') ?? []
  if (input.cursor && !cursor) {
    const { alerts, total } = await listAlertRows(db, filter, windowOf(input))
    return pageAt(input, alerts, total)
  }

  const beganMs = Number(head)
  const openIds = await unresolvedAlertIds(db, filter, beganMs)
  const pastOpen = cursor !== undefined && !cursor.includes('-')
  const open = pastOpen ? { items: [], nextCursor: null } : paginateRanked(openIds, String, { limit, cursor }, String)

  const rest = { limit: limit - open.items.length, cursor: pastOpen ? cursor : undefined }
  const { alerts, total } =
    filter.states?.includes('resolved') === false
      ? { alerts: [], total: 0 }
      : await listAlertRows(db, { ...filter, states: ['resolved'], resolvedByMs: beganMs }, windowOf(rest))
  const next = open.nextCursor ?? pageAt(rest, alerts, total).nextCursor
  return {
    items: [...(await readAlerts(db, open.items)), ...alerts],
    total: openIds.length + total,
    nextCursor: next && `${beganMs}_${next}`,
  }
}
