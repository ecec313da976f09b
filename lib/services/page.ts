import { z } from 'zod'

export function cursorLike(pattern: RegExp): z.ZodOptional<z.ZodString> {
  return z.string().regex(pattern, 'Not a cursor that this list gave out').optional()
}

/** Spread into a list's input. Here the cursor is a position; a list kept in the store may use a row id. */
export const paging = {
  limit: z.coerce
    .number<number | string>('Expected a whole number from 1 to 1,000')
    .int()
    .min(1)
    .max(1000)
    .default(100),
  cursor: cursorLike(/^\d{1,15}$/),
}

export interface Page<Item> {
  items: Item[]
  total: number
  nextCursor: string | null
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; total: z.ZodNumber; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), total: z.number(), nextCursor: z.string().nullable() })
}

/** One page of a list held in memory. Only the items on it are put through `view`. */
export function paginate<Row, Item>(
  rows: readonly Row[],
  { limit, cursor }: { limit: number; cursor?: string },
  view: (row: Row) => Item,
): Page<Item> {
  const from = Number(cursor ?? 0)
  const to = from + limit
  return { items: rows.slice(from, to).map(view), total: rows.length, nextCursor: to < rows.length ? String(to) : null }
}

/** The rows to read for one page of a list kept in the store. */
export function windowOf({ limit, cursor }: { limit: number; cursor?: string }): { skip: number; take: number } {
  return { skip: Number(cursor ?? 0), take: limit }
}

/** The page whose items were read at `windowOf(input)`. */
export function pageAt<Item>(input: { limit: number; cursor?: string }, items: Item[], total: number): Page<Item> {
  const { skip, take } = windowOf(input)
  return { items, total, nextCursor: skip + take < total ? String(skip + take) : null }
}
