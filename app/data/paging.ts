/** The part of a list that a page number, as typed in a URL, stands for. */
export function pageInput(page: number, size: number): { limit: number; cursor: string } {
  return { limit: size, cursor: String((Math.min(Math.max(page, 1), 1e6) - 1) * size) }
}
