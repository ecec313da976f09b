import { type inferParserType, parseAsInteger, parseAsString, parseAsStringLiteral } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import { INCIDENT_STATUSES, STATUSES, type Status } from '@/lib/lag/reading.ts'
import type { Facet } from '@/lib/services/flows/facets.ts'

export const PAGE_SIZE = 50

/** Few enough fine flows cost nothing to show, and are the reassurance that Lagwise has found them. */
const FOLD_ABOVE = 12

const UNFOLDED_STATUSES = STATUSES.filter((status) => status !== 'healthy' && status !== 'idle')

export const FACET_WORDS: Record<Facet, string> = { source: 'source', group: 'consumer group', owner: 'owner' }

export const overviewQuery = {
  q: parseAsString.withDefault(''),
  source: parseAsString,
  group: parseAsString,
  owner: parseAsString,
  by: parseAsStringLiteral(Object.keys(FACET_WORDS) as Facet[]),
  status: parseAsStringLiteral([...STATUSES, 'retired']),
  healthy: parseAsStringLiteral(['show', 'hide']),
  page: parseAsInteger.withDefault(1),
}

export type OverviewQuery = inferParserType<typeof overviewQuery>

export const incidentsInput: RouteInput<'GET /flows'> = { status: INCIDENT_STATUSES, ...pageInput(1, 4) }

export const dlqsInput: RouteInput<'GET /dlqs'> = { limit: 4 }

export function foldsByDefault(counts: Record<Status, number>): boolean {
  return counts.healthy + counts.idle > FOLD_ABOVE && UNFOLDED_STATUSES.some((status) => counts[status] > 0)
}

/** A search or a filter looks through every flow, the healthy ones too. */
export function isFiltered({ q, source, group, owner, status }: OverviewQuery): boolean {
  return Boolean(q.trim() || source || status) || group !== null || owner !== null
}

export function isFolded(query: OverviewQuery, byDefault: boolean): boolean {
  return !isFiltered(query) && !query.by && (query.healthy ? query.healthy === 'hide' : byDefault)
}

export function flowsInput(query: OverviewQuery, foldByDefault: boolean): RouteInput<'GET /flows'> {
  const { q, source, group, owner, status, page } = query
  return {
    q: q.trim().slice(0, 500) || undefined,
    source: source ?? undefined,
    group: group ?? undefined,
    owner: owner ?? undefined,
    retired: status === 'retired' || undefined,
    status: isFolded(query, foldByDefault) ? UNFOLDED_STATUSES : status && status !== 'retired' ? [status] : undefined,
    ...pageInput(page, PAGE_SIZE),
  }
}
