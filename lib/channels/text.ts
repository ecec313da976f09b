import type { Notice, NoticeEvent } from '../alerts/notice.ts'
import { formatCount, formatSeconds } from '../lag/words.ts'
import type { Message } from './channel.ts'

export interface Link {
  label: string
  url: string
}

/** A message for people, in plain text. Each channel escapes it and fits it to its own limits. */
export interface Letter {
  headline: string
  parts: { lines: string[]; links: Link[] }[]
}

// What a person takes in on a phone. The rest is one tap away.
const LISTED = 10
const LINE_LENGTH = 500
const LISTED_LINE_LENGTH = 250

const PREFIXES: Partial<Record<NoticeEvent, string>> = {
  update: 'Update',
  reminder: 'Still firing',
  acknowledged: 'Acknowledged',
  resolved: 'Resolved',
}

/** One line of at most `length` UTF-16 units, with nothing that steers a terminal, a header or the text's direction. */
export function clip(text: string, length: number): string {
  const line = text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu, ' ').toWellFormed()
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** To where the next step is taken: the new cause among a DLQ's many, or the record of an incident that is over. */
export function linkTo({ story: { subject, kind, newCauseId }, event, threadId }: Notice, publicUrl: string): string {
  if (kind === 'test') return `${publicUrl}/channels`
  if (event === 'resolved') return `${publicUrl}/incidents/${threadId}`
  if (subject.type === 'source') return `${publicUrl}/sources`
  return `${publicUrl}/${subject.type}s/${subject.id}${newCauseId ? `?cause=${newCauseId}` : ''}`
}

function titleOfNotice({ event, story }: Notice): string {
  const prefix = PREFIXES[event] ?? (story.severity === 'critical' ? 'Critical' : 'Warning')
  return `${prefix}: ${event === 'resolved' ? story.subject.name : story.title}`
}

/** What is wrong, since when, when it breaches, why and what to do. */
export function linesOf({ event, story, atMs }: Notice): string[] {
  const { reasons, sinceMs, breachAtMs, diagnosis, rule, owner, subject } = story
  const lasted = formatSeconds((atMs - sinceMs) / 1000)
  const facts = [`Source: ${subject.names.source}`, rule && `Rule: ${rule}`, owner && `Owner: ${owner}`]
  const why = diagnosis && !reasons.some((reason) => reason.includes(diagnosis.summary)) && `Why: ${diagnosis.summary}`
  const middle =
    event === 'resolved'
      ? [`It began at ${clock(sinceMs)} and lasted ${lasted}.`]
      : [
          `Since ${clock(sinceMs)}.${breachAtMs ? ` The SLA breaks at about ${clock(breachAtMs)}.` : ''}`,
          why,
          diagnosis?.nextStep && `What to do: ${diagnosis.nextStep}`,
        ]
  return [...reasons, ...middle, story.kind !== 'test' && facts.filter(Boolean).join(' · ')]
    .filter((line) => typeof line === 'string')
    .map((line) => clip(line, LINE_LENGTH))
}

function clock(atMs: number): string {
  const iso = new Date(atMs).toISOString()
  return `${iso.slice(11, 19)} UTC on ${iso.slice(0, 10)}`
}

function linksOf(notice: Notice, publicUrl: string): Link[] {
  const { runbook } = notice.story
  const open = { label: 'Open in Lagwise', url: linkTo(notice, publicUrl) }
  return runbook && notice.event !== 'resolved' ? [open, { label: 'Runbook', url: runbook }] : [open]
}

/** The soonest to breach first, and one for each subject: a warning and its page end together. */
function distinct(notices: readonly Notice[]): Notice[] {
  const bySubject = Map.groupBy(notices, ({ story }) => story.subject.id)
  return [...bySubject.values()]
    .flatMap((own) => own.findLast(({ story }) => story.severity === 'critical') ?? own.slice(-1))
    .sort((a, b) => (a.story.breachAtMs ?? 0) - (b.story.breachAtMs ?? 0))
}

export function headlineOf(all: Message['notices']): string {
  const notices = distinct(all)
  const [first = all[0]] = notices
  if (notices.length === 1) return clip(titleOfNotice(first), LINE_LENGTH)
  const sources = new Set(notices.map(({ story }) => story.subject.names.source))
  const where = `on ${sources.size === 1 ? first.story.subject.names.source : formatCount(sources.size, 'source')}`
  const count = formatCount(notices.length)
  if (first.event === 'resolved') return `Resolved: ${count} alerts ${where}`
  if (first.event === 'digest') return `Already wrong at first connection: ${count} warnings ${where}`
  return first.story.severity === 'critical'
    ? `Critical: ${count} alerts ${where}`
    : `Warning: ${count} alerts ${where}`
}

export function letterOf({ notices: all, publicUrl }: Message): Letter {
  const notices = distinct(all)
  const headline = headlineOf(all)
  if (notices.length === 1) {
    return { headline, parts: notices.map((notice) => ({ lines: linesOf(notice), links: linksOf(notice, publicUrl) })) }
  }
  const parts = notices.slice(0, LISTED).map((notice) => {
    const nextStep = notice.event === 'resolved' ? null : notice.story.diagnosis?.nextStep
    const lines = [titleOfNotice(notice), notice.story.reasons[0], nextStep && `What to do: ${nextStep}`]
    return {
      lines: lines.flatMap((line) => (line ? clip(line, LISTED_LINE_LENGTH) : [])),
      links: linksOf(notice, publicUrl).slice(0, 1),
    }
  })
  const more = notices.length - parts.length
  const rest = {
    lines: [`And ${formatCount(more)} more.`],
    links: [{ label: 'All alerts', url: `${publicUrl}/alerts` }],
  }
  return { headline, parts: more > 0 ? [...parts, rest] : parts }
}
