import { createParser, parseAsArrayOf } from 'nuqs/server'

/** The part of a list that a page number, as typed in a URL, stands for. */
export function pageInput(page: number, size: number): { limit: number; cursor: string } {
  return { limit: size, cursor: String((Math.min(Math.max(page, 1), 1e6) - 1) * size) }
}

/** In a URL, the cursors that led to a page of a `CursorPager`. */
export const parseAsTrail = parseAsArrayOf(
  createParser({ parse: (text) => (/^\d{1,15}$/.test(text) ? text : null), serialize: String }),
).withDefault([])
