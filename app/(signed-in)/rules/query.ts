import { parseAsInteger, parseAsString, parseAsStringLiteral } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'

export const PAGE_SIZE = 100

export const rulesQuery = {
  view: parseAsStringLiteral(['rules', 'suggestions']).withDefault('rules'),
  q: parseAsString.withDefault(''),
  page: parseAsInteger.withDefault(1),
}

export function rulesInput({ q, page }: { q: string; page: number }): RouteInput<'GET /rules'> {
  return { q: q.trim().slice(0, 500) || undefined, ...pageInput(page, PAGE_SIZE) }
}

/** These open the editor. The names fill in a new rule's match. */
export const editorQuery = {
  new: parseAsString,
  edit: parseAsString,
  source: parseAsString.withDefault(''),
  group: parseAsString.withDefault(''),
  topic: parseAsString.withDefault(''),
  vhost: parseAsString.withDefault(''),
  queue: parseAsString.withDefault(''),
}
