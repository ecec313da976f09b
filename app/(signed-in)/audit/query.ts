import { type inferParserType, parseAsInteger, parseAsIsoDateTime, parseAsString } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'

export const PAGE_SIZE = 50

export const auditQuery = {
  actor: parseAsString,
  action: parseAsString,
  from: parseAsIsoDateTime,
  to: parseAsIsoDateTime,
  page: parseAsInteger.withDefault(1),
}

export function auditInput({
  actor,
  action,
  from,
  to,
  page,
}: inferParserType<typeof auditQuery>): RouteInput<'GET /audit'> {
  return {
    actor: actor ?? undefined,
    action: action ?? undefined,
    from: from?.toISOString(),
    to: to?.toISOString(),
    ...pageInput(page, PAGE_SIZE),
  }
}
