import type { LogWindow } from '../store/store.ts'
import { cursorLike, type Page, pageAt, paging, windowOf } from './page.ts'

/** The key of the row that a walk began with, then a position. A bare position asks for a numbered page. */
export const logPaging = { ...paging, cursor: cursorLike(/^(\d{1,15}_)?\d{1,15}$/) }

/** One page of a stored list that has its newest row first. Rows added during a walk do not make it repeat any. */
export async function pageOfLog<Row, Item>(
  { limit, cursor }: { limit: number; cursor?: string },
  read: (window: LogWindow) => Promise<{ rows: Row[]; total: number }>,
  keyOf: (row: Row) => number,
  view: (row: Row) => Item,
): Promise<Page<Item>> {
  const [position, held] = cursor?.split('_').reverse() ?? []
  const place = { limit, cursor: position }
  const { rows, total } = await read({ ...windowOf(place), newestKey: held ? Number(held) : undefined })
  const page = pageAt(place, rows.map(view), total)
  const newestKey = cursor ? held : rows[0] && keyOf(rows[0])
  return page.nextCursor && newestKey ? { ...page, nextCursor: `${newestKey}_${page.nextCursor}` } : page
}
