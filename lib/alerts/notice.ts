import type { Diagnosis } from '../lag/reading.ts'
import type { AlertKind, Severity } from './alert.ts'
import { mostTellingFirst, type Subject, type TrackedAlert, titleOf } from './tracked.ts'

/** What a message says of an incident: what is wrong, since when, why and what to do. */
export interface Story {
  subject: Subject
  kind: AlertKind | 'test'
  severity: Severity
  title: string
  /** One for each of its alerts, the most telling first. */
  reasons: string[]
  sinceMs: number
  breachAtMs: number | null
  diagnosis: Diagnosis | null
  rule: string | null
  owner: string | null
  runbook: string | null
  newCauseId?: string
}

export type NoticeEvent = 'firing' | 'digest' | 'update' | 'reminder' | 'acknowledged' | 'resolved'

/** One thing to tell one channel about one thread. */
export interface Notice {
  event: NoticeEvent
  atMs: number
  threadId: string
  /** The thread's identity to a receiver. They never change, so nothing that moves is among them. */
  labels: Record<string, string>
  story: Story
  /** Names the incident to a pager: the thread's id, or one that a storm of threads shares. */
  key: string
  /** How many threads with that key are open after this notice. */
  openWithKey: number
}

export function storyOf(alerts: [TrackedAlert, ...TrackedAlert[]], sinceMs: number): Story {
  const ordered = alerts.toSorted(mostTellingFirst)
  const lead = ordered[0] ?? alerts[0]
  const { subject, alert, breachAtMs, diagnosis, rule, owner, runbook, newCauseId } = lead
  return {
    subject,
    kind: alert.kind,
    severity: alert.severity,
    title: titleOf(lead),
    reasons: [...new Set(ordered.filter((each) => each.alert.state === alert.state).map((each) => each.alert.reason))],
    sinceMs,
    breachAtMs,
    diagnosis,
    rule,
    owner,
    runbook,
    ...(newCauseId && { newCauseId }),
  }
}

export function labelsOf(
  { subject, kind, severity, rule, owner }: Story,
  extra: Record<string, string>,
): Record<string, string> {
  // A forecast and its breach are one incident, so they share a name.
  const name = kind.startsWith('sla-') ? 'sla' : kind
  return {
    ...extra,
    alertname: `Lagwise${name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())}`,
    severity,
    ...(rule && { rule }),
    ...(subject.type !== 'source' && { [subject.type]: subject.name }),
    ...subject.names,
    ...(owner && { owner }),
  }
}

export function isPage({ event, story }: Notice): boolean {
  return story.severity === 'critical' && event !== 'resolved' && event !== 'acknowledged'
}
