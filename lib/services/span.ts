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

const EXPECTED = 'Expected now, now-1h, an RFC 3339 time or epoch milliseconds'

/** A time that is fixed as it is read, for an input that is stored. It gives RFC 3339. */
export const fixedMoment = moment.transform((text, context) => {
  const atMs = parseMomentMs(text, Date.now())
  if (atMs !== null) return new Date(atMs).toISOString()
  context.addIssue(EXPECTED)
  return z.NEVER
})

function momentMs(path: string, text: string, nowMs: number): number {
  const atMs = parseMomentMs(text, nowMs)
  if (atMs === null) throw new UserError('invalid', `${path}: ${EXPECTED}`, [{ path, message: EXPECTED }])
  return atMs
}

function parseMomentMs(text: string, nowMs: number): number | null {
  if (text === 'now') return nowMs
  if (/^\d{12,14}$/.test(text)) return Number(text)
  // In a query, the + of a zone that was not percent-encoded arrives as a space.
  const dated = text.replace(/ (?=\d\d:\d\d$)/, '+')
  if (z.iso.datetime({ offset: true }).safeParse(dated).success) return Date.parse(dated)
  const agoSeconds = text.startsWith('now-') ? parseDurationSeconds(text.slice(4)) : null
  return agoSeconds === null ? null : nowMs - agoSeconds * 1000
}
