import type { FlowPattern } from '../config/pattern.ts'
import type { DlqAddress } from '../dead-letters/message.ts'
import { flowName } from '../lag/name.ts'
import type { Diagnosis } from '../lag/reading.ts'
import type { FlowAddress } from '../lag/sample.ts'
import type { Alert, AlertKind } from './alert.ts'
import type { DlqWatch } from './dlq.ts'
import type { Mute } from './mute.ts'

/** What an alert is about. */
export interface Subject {
  type: 'flow' | 'dlq' | 'source'
  /** A source's is its name. */
  id: string
  name: string
  names: FlowPattern & { source: string }
}

export function flowSubject(source: string, { id, address }: { id: string; address: FlowAddress }): Subject {
  return { type: 'flow', id, name: flowName(address), names: { source, ...address } }
}

export function dlqSubject(source: string, { id, address }: { id: string; address: DlqAddress }): Subject {
  return {
    type: 'dlq',
    id,
    name: 'topic' in address ? address.topic : flowName(address),
    names: { source, ...address },
  }
}

/** What a person needs beside an alert's state. It is kept as last seen while the condition held. */
export interface Circumstances {
  rule: string | null
  owner: string | null
  runbook: string | null
  labels: Record<string, string>
  diagnosis: Diagnosis | null
  slaSeconds: number | null
  breachAtMs: number | null
  /** Keys for what it has to say. A thread speaks again only when it meets a new one. */
  news: string[]
  watch?: DlqWatch
  /** The cause that a DLQ's reason names as new. */
  newCauseId?: string
  /** When the oldest message arrived, for a flow that has stopped. */
  stuckSinceMs?: number
}

/** An alert with all that is stored about it. */
export interface TrackedAlert extends Circumstances {
  id: string
  alert: Alert
  subject: Subject
  muted: Mute | null
  threadId: string | null
  updatedAtMs: number
}

/** The most telling first: of a subject's alerts, the first here leads its message. */
const PREDICATES: Record<AlertKind, string> = {
  'source-blind': 'cannot be seen',
  'data-loss': 'is losing messages, or soon will',
  'sla-breach': 'is past its SLA',
  'sla-forecast': 'will break its SLA',
  failing: 'is dead-lettering its messages',
  'no-consumers': 'has no consumers',
  stalled: 'has stalled',
  rising: 'is falling behind',
  silent: 'has gone silent',
  dlq: 'has dead letters to review',
}

const KIND_ORDER = Object.keys(PREDICATES)

export function titleOf({ subject, alert }: TrackedAlert): string {
  return `${subject.type === 'source' ? 'The source ' : ''}${subject.name} ${PREDICATES[alert.kind]}`
}

export function mostTellingFirst({ alert: a }: TrackedAlert, { alert: b }: TrackedAlert): number {
  return (
    Number(a.state !== 'firing') - Number(b.state !== 'firing') ||
    KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind)
  )
}

/** The kinds that exist only because a rule asks for them. */
export function needsRule(kind: AlertKind): boolean {
  return kind === 'sla-forecast' || kind === 'sla-breach' || kind === 'silent'
}
