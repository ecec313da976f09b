import type { Period } from './period.ts'

const HOUR_MS = 3_600_000

/** How much of the calm before and after an incident is kept with it. */
export const MARGIN_MS = HOUR_MS

/** An incident of up to a day is kept whole, and a longer one for this long from each end. */
export const KEPT_END_MS = 12 * HOUR_MS

/** What a chunk is kept as. When room runs out, the least go first. */
export const WORTH = { warning: 0, page: 1, pageEdge: 2 } as const

/** The time for which one alert was open. */
export interface Trouble {
  paged: boolean
  sinceMs: number
  resolvedAtMs: number | null
}

/** Null for a chunk that no incident needs. It is asked a day late, by when an end within reach of it is known. */
export function worthOf({ fromMs, toMs }: Period, troubles: Trouble[]): number | null {
  let worth: number | null = null
  for (const { paged, sinceMs, resolvedAtMs } of troubles) {
    const endMs = resolvedAtMs ?? Number.POSITIVE_INFINITY
    if (toMs < sinceMs - MARGIN_MS || fromMs > endMs + MARGIN_MS) continue
    const depthMs = Math.min(fromMs - sinceMs, endMs - toMs)
    if (depthMs > KEPT_END_MS) continue
    const own = !paged ? WORTH.warning : depthMs > MARGIN_MS ? WORTH.page : WORTH.pageEdge
    worth = Math.max(worth ?? own, own)
  }
  return worth
}
