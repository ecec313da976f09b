import { createParser, type inferParserType, parseAsInteger, parseAsString } from 'nuqs/server'
import { pageInput } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'

export const PAGE_SIZE = 50

const factor = createParser({
  parse: (text) => (Number(text) > 0 && Number(text) <= 1000 ? Number(text) : null),
  serialize: String,
})

export const capacityQuery = {
  factor: factor.withDefault(3),
  q: parseAsString.withDefault(''),
  source: parseAsString,
  page: parseAsInteger.withDefault(1),
}

export function capacityInput({
  factor,
  q,
  source,
  page,
}: inferParserType<typeof capacityQuery>): RouteInput<'GET /capacity'> {
  return { factor, q: q.trim().slice(0, 500) || undefined, source: source ?? undefined, ...pageInput(page, PAGE_SIZE) }
}
