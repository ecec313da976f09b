import { type inferParserType, parseAsInteger, parseAsString, parseAsStringLiteral } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'

export const PAGE_SIZE = 50

export const dlqsQuery = {
  view: parseAsStringLiteral(['dlqs', 'find', 'marks']).withDefault('dlqs'),
  find: parseAsString.withDefault(''),
  q: parseAsString.withDefault(''),
  source: parseAsString,
  page: parseAsInteger.withDefault(1),
}

export function dlqsInput({ q, source, page }: inferParserType<typeof dlqsQuery>): RouteInput<'GET /dlqs'> {
  return { q: q.trim().slice(0, 200) || undefined, source: source ?? undefined, ...pageInput(page, PAGE_SIZE) }
}
