import { hash } from 'node:crypto'
import { cursorLike, type Page, paginate, paging } from './page.ts'

/** At 10,000 flows, each is 80 KB of pointers. */
const MOST_ORDERS = 64

/** The orders that walks began in, the least recently used first. */
const orders = new Map<string, string[]>()

/** A bare number is a position in the present order, which is how a numbered page is asked for. */
export const rankedPaging = { ...paging, cursor: cursorLike(/^([0-9a-f]{16}-)?\d{1,15}$/) }

/**
 * One page of a list that every poll ranks afresh. A walk keeps the order that it began in, so that it neither
 * repeats nor misses a row. A process that does not hold that order goes on from the same position in its own.
 */
export function paginateRanked<Row, Item>(
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  input: { limit: number; cursor?: string },
  view: (row: Row) => Item,
): Page<Item> {
  const { limit, cursor } = input
  if (cursor ? !cursor.includes('-') : rows.length <= limit) return paginate(rows, input, view)
  const [begunIn, position] = cursor?.split('-') ?? []
  const order = orders.get(begunIn ?? '') ?? rows.map(keyOf)
  const name = begunIn ?? hash('sha256', order.join()).slice(0, 16)
  orders.delete(name)
  orders.set(name, order)
  if (orders.size > MOST_ORDERS) orders.delete(orders.keys().next().value ?? '')

  // Only the caller's own rows are given out, so another's cursor shows nothing more.
  const present = new Map(rows.map((row) => [keyOf(row), row]))
  const left = order.flatMap((key, at) => (at >= Number(position ?? 0) && present.has(key) ? { key, at } : []))
  const next = left[limit]
  return {
    items: left.slice(0, limit).map(({ key }) => view(present.get(key) as Row)),
    total: rows.length,
    nextCursor: next ? `${name}-${next.at}` : null,
  }
}
