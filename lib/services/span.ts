import { z } from 'zod'
import { parseDurationSeconds } from '../config/duration.ts'
import { UserError } from '../errors.ts'
import type { Period } from '../history/period.ts'

const moment = z.string().max(64)

/** Spread into an input that covers a stretch of time. */
export function span(defaultFrom: string): { from: z.ZodDefault<z.ZodString>; to: z.ZodDefault<z.ZodString> } {
  return {
    from: moment.default(defaultFrom).describe('`now-1h`, an RFC 3339 time or epoch milliseconds'),
    to: moment.default('now'),
  }
}

export function resolveSpan({ from, to }: { from: string; to: string }, nowMs: number): Period {
  const [fromMs, toMs] = [momentMs('from', from, nowMs), momentMs('to', to, nowMs)]
  if (fromMs >= toMs) throw new UserError('invalid', '`from` must be before `to`.')
  return { fromMs, toMs }
}

function momentMs(path: string, text: string, nowMs: number): number {
  if (text === 'now') return nowMs
  if (/^\d{12,14}$/.test(text)) return Number(text)
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text)
  const agoSeconds = text.startsWith('now-') ? parseDurationSeconds(text.slice(4)) : null
  if (agoSeconds !== null) return nowMs - agoSeconds * 1000
  const message = 'Expected now, now-1h, an RFC 3339 time or epoch milliseconds'
  throw new UserError('invalid', `${path}: ${message}`, [{ path, message }])
}
