import type { TimeStyle } from '@/app/data/zone.tsx'
import { formatSeconds } from '@/lib/lag/words.ts'

const DAY_SECONDS = 86_400
const ROUND_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200]

function roundAmount(atLeast: number): number {
  const power = 10 ** Math.floor(Math.log10(atLeast))
  return power * ([1, 2, 5].find((digit) => digit * power >= atLeast) ?? 10)
}

function roundSeconds(atLeast: number): number {
  return ROUND_SECONDS.find((step) => step >= atLeast) ?? roundAmount(Math.max(1, atLeast / DAY_SECONDS)) * DAY_SECONDS
}

/** Round values from zero to just past `peak`. */
export function valueTicks(peak: number, unit: 'seconds' | 'amount'): number[] {
  const top = Math.max(peak, 4)
  const step = (unit === 'seconds' ? roundSeconds : roundAmount)(top / 4)
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step)
}

/** Short enough for the axis: `1m 30s`. */
export function secondsTick(seconds: number): string {
  return formatSeconds(seconds)
    .replace(/ min (\d+) s/, 'm $1s')
    .replace(/ h (\d+) min/, 'h $1m')
}

/** Round moments on the reader's clock, and how much of each is worth printing. */
export function timeTicks(fromMs: number, toMs: number, utc: boolean): { ticks: number[]; style: TimeStyle } {
  const stepMs = roundSeconds((toMs - fromMs) / 8000) * 1000
  const behindUtcMs = utc ? 0 : new Date(toMs).getTimezoneOffset() * 60_000
  const first = Math.ceil((fromMs - behindUtcMs) / stepMs) * stepMs + behindUtcMs
  return {
    ticks: Array.from({ length: Math.floor((toMs - first) / stepMs) + 1 }, (_, index) => first + index * stepMs),
    style: stepMs >= DAY_SECONDS * 1000 ? 'day' : stepMs < 60_000 ? 'second' : 'minute',
  }
}
