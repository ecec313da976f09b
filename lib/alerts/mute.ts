import { patternMatches } from '../config/glob.ts'
import { type QuietWindow, type Rule, WEEKDAYS } from '../config/rule.ts'
import type { SilenceMatch } from '../config/silence.ts'
import { needsRule, type Subject, type TrackedAlert } from './tracked.ts'

export const MUTE_CAUSES = ['silence', 'shadow', 'quiet-window', 'source-blind'] as const

/** Why nothing new is sent about an alert. Its state goes on as ever. */
export interface Mute {
  by: (typeof MUTE_CAUSES)[number]
  reason: string
  silenceId?: string
}

export interface Silence {
  id: string
  match: SilenceMatch
  subjectName: string | null
  reason: string
  author: string
  startsAtMs: number
  endsAtMs: number
}

export interface Muting {
  /** Those in force now. */
  silences: readonly Silence[]
  blind: boolean
  nowMs: number
}

export function muteOf(tracked: TrackedAlert, rule: Rule | null, { silences, blind, nowMs }: Muting): Mute | null {
  const { kind } = tracked.alert
  if (rule?.shadow && needsRule(kind)) return { by: 'shadow', reason: `"${rule.name}" is a shadow rule.` }
  if (blind && kind !== 'source-blind') return { by: 'source-blind', reason: 'Its source cannot be seen.' }
  // A batch job is expected to be late, never to lose messages.
  const window = rule && !rule.shadow && kind !== 'data-loss' ? quietWindowAt(rule, nowMs) : undefined
  if (window) return { by: 'quiet-window', reason: `Its rule is quiet until ${window.to} (${window.timeZone}).` }
  return silencedBy(silences, tracked)
}

export function silencedBy(silences: readonly Silence[], tracked: TrackedAlert): Mute | null {
  const silence = silences.find(({ match }) => silenceMatches(match, tracked))
  return silence
    ? { by: 'silence', reason: `Silenced by ${silence.author}: ${silence.reason}`, silenceId: silence.id }
    : null
}

export function silenceMatches(match: SilenceMatch, { alert, subject, rule }: TrackedAlert): boolean {
  return (!match.kind || match.kind === alert.kind) && silenceCovers(match, subject, rule)
}

export function silenceCovers(match: SilenceMatch, subject: Subject, rule: string | null): boolean {
  const { flowId, dlqId, rule: ruleName, kind: _, ...pattern } = match
  const named = [flowId, dlqId].every((id) => !id || id === subject.id)
  return named && (!ruleName || ruleName === rule) && patternMatches(pattern, subject.names)
}

export function quietWindowAt({ quiet }: Pick<Rule, 'quiet'>, atMs: number): QuietWindow | undefined {
  return quiet?.find((window) => {
    const { day, minute } = wallClock(window.timeZone, atMs)
    const [from, to] = [minuteOf(window.from), minuteOf(window.to)]
    const startsOn = (index: number): boolean =>
      !window.days?.length || window.days.some((each) => each === WEEKDAYS.at(index))
    if (from < to) return startsOn(day) && minute >= from && minute < to
    return (startsOn(day) && minute >= from) || (startsOn(day - 1) && minute < to)
  })
}

function minuteOf(clock: string): number {
  const [hours = 0, minutes = 0] = clock.split(':').map(Number)
  return hours * 60 + minutes
}

// Making a formatter costs far more than using one.
const clocks = new Map<string, Intl.DateTimeFormat>()

function wallClock(timeZone: string, atMs: number): { day: number; minute: number } {
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'short',
      hour: 'numeric',
      minute: 'numeric',
      hourCycle: 'h23',
    })
  clocks.set(timeZone, clock)
  const {
    weekday = '',
    hour,
    minute,
  } = Object.fromEntries(clock.formatToParts(atMs).map((part) => [part.type, part.value]))
  return {
    day: (WEEKDAYS as readonly string[]).indexOf(weekday.toLowerCase()),
    minute: Number(hour) * 60 + Number(minute),
  }
}
