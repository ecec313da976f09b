import { type inferParserType, parseAsBoolean, parseAsIsoDateTime, parseAsString } from 'nuqs/server'
import { parseAsTrail } from '@/app/data/paging.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import type { MessageDetailView } from '@/lib/services/dlqs/view.ts'

const PAGE_SIZE = 50

export const CAUSES_LIMIT = 200
export const JOBS_LIMIT = 10

const text = parseAsString.withDefault('')

export const inboxQuery = {
  cause: text,
  q: text,
  key: text,
  header: text,
  field: text,
  from: parseAsIsoDateTime,
  to: parseAsIsoDateTime,
  /** Also lists what has been re-driven or discarded. */
  closed: parseAsBoolean.withDefault(false),
  after: parseAsTrail,
  message: parseAsString,
  job: parseAsString,
  /** The id of the job whose preview is open. */
  preview: parseAsString,
}

/** Stands in the URL until the preview has been made. Opening a link never makes one: that may read the DLQ. */
export const UNMADE = 'new'

export type InboxQuery = inferParserType<typeof inboxQuery>

export type Selection = RouteInput<'POST /dlqs/{id}/redrives'>['select']

/** A job that someone has asked to preview. */
export interface Intent {
  kind: 'redrive' | 'discard'
  select: Selection
  toEdit?: MessageDetailView
}

export const NO_SEARCH = { q: null, key: null, header: null, field: null, from: null, to: null, after: null }

/** What is typed, as opposed to the cause, which is clicked. */
export function searchOf({ q, key, header, field, from, to }: InboxQuery): Selection {
  const typed = Object.entries({ q: q?.trim(), key, header, field, from: from?.toISOString(), to: to?.toISOString() })
  return Object.fromEntries(typed.flatMap(([name, value]) => (value ? [[name, value.slice(0, 1000)]] : [])))
}

export function filtersOf(query: InboxQuery, search = searchOf(query)): Selection {
  return { ...search, ...(query.cause && { cause: query.cause.slice(0, 100) }) }
}

export function messagesInput(
  id: string,
  query: InboxQuery,
  filters: Selection,
): RouteInput<'GET /dlqs/{id}/messages'> {
  return { id, ...filters, state: query.closed ? 'any' : 'open', limit: PAGE_SIZE, cursor: query.after.at(-1) }
}
