import type { NoticeEvent } from '../../alerts/notice.ts'
import { type TrackedAlert, titleOf } from '../../alerts/tracked.ts'
import { nameOf } from '../../dead-letters/policy.ts'
import { formatCount, formatSeconds } from '../../lag/words.ts'
import type { Sending } from '../../store/alerts/incidents.ts'
import type { AuditRow } from '../../store/audit.ts'
import type { Job } from '../../store/dead-letters/jobs.ts'
import type { Records } from './gather.ts'
import type { EventView } from './view.ts'

export type Event = { atMs: number } & Pick<EventView, 'kind' | 'summary'> &
  Partial<Pick<EventView, 'detail' | 'actor' | 'jobId'>>

const JOB_VERBS = { start: 'started', pause: 'paused', resume: 'resumed', cancel: 'cancelled' }
const JOB_NOUNS = { redrive: 're-drive', edit: 'edited re-drive', discard: 'discard', restore: 'restore', skip: 'skip' }

/** What each audited action would be to this incident. Null when it was about something else. */
const ACTIONS: Record<string, (row: AuditRow, records: Records) => Omit<Event, 'atMs'> | null> = {
  'alert.acknowledge': acknowledgement('acknowledged it'),
  'alert.unacknowledge': acknowledgement('took the acknowledgement back'),
  'silence.end': ({ detail }, { silences }) =>
    silences.some(({ id }) => id === detail.silenceId) ? { kind: 'silenced', summary: 'ended the silence' } : null,
  'flow.retire': flowSetting('retired the flow'),
  'flow.restore': flowSetting('restored the flow'),
  'rule.create': ruleSetting('created'),
  'rule.update': ruleSetting('changed'),
  'rule.delete': ruleSetting('deleted'),
  ...Object.fromEntries(
    Object.entries(JOB_NOUNS).flatMap(([kind, noun]) =>
      Object.entries(JOB_VERBS).map(([verb, done]) => [`${kind}.${verb}`, jobControl(`${done} the ${noun}`)]),
    ),
  ),
}

export const AUDITED_ACTIONS = Object.keys(ACTIONS)

type Reader = (typeof ACTIONS)[string]

function acknowledgement(summary: string): Reader {
  return ({ detail }, { alerts }) =>
    alerts.some(({ id }) => (detail.alertIds as string[]).includes(id)) ? { kind: 'acknowledged', summary } : null
}

function flowSetting(summary: string): Reader {
  return ({ detail }, { alerts }) => (detail.flowId === alerts[0]?.subject.id ? { kind: 'setting', summary } : null)
}

function ruleSetting(verb: string): Reader {
  return ({ subject }, { alerts }) =>
    alerts.some(({ rule }) => rule === subject) ? { kind: 'setting', summary: `${verb} the rule ${subject}` } : null
}

function jobControl(did: string): Reader {
  return ({ detail }, { jobs }) => {
    const job = jobs.find(({ id }) => id === detail.jobId)
    return job ? { kind: 'job', summary: `${did} of ${whatOf(job)}`, jobId: job.id } : null
  }
}

function whatOf({ total, order: { skip, address } }: Job): string {
  if (skip) return `${formatCount(total, 'record')} on partition ${skip.partition}`
  return `${formatCount(total, 'dead letter')} in ${nameOf(address)}`
}

/** Oldest first. `worded` takes out of an alert's reason what the reader may not see. */
export function timelineOf(records: Records, worded: (reason: string) => string): Event[] {
  const { alerts, sendings, actions, silences, jobs, changes } = records
  const events: Event[] = [
    ...changes,
    ...alerts.flatMap((alert) => alertEvents(alert, alerts, worded)),
    ...sendingEvents(sendings, worded),
    ...silences.map(({ author, reason, startsAtMs, endsAtMs }) => ({
      atMs: startsAtMs,
      kind: 'silenced' as const,
      summary: `${author} silenced it for ${formatSeconds((endsAtMs - startsAtMs) / 1000)}`,
      detail: reason,
      actor: author,
    })),
    ...actions.flatMap((row) => {
      const event = ACTIONS[row.action]?.(row, records)
      return event ? { ...event, atMs: row.atMs, actor: row.actor, summary: `${row.actor} ${event.summary}` } : []
    }),
    ...jobs.flatMap(jobEnd),
  ]
  return events.sort((a, b) => a.atMs - b.atMs)
}

function alertEvents(tracked: TrackedAlert, all: TrackedAlert[], worded: (reason: string) => string): Event[] {
  const { kind, severity, firedAtMs, resolvedAtMs, reason } = tracked.alert
  const title = titleOf(tracked)
  const firing =
    severity === 'critical'
      ? { kind: 'paged' as const, summary: `Critical: ${title}` }
      : { kind: 'warned' as const, summary: `Warning: ${title}` }
  const fired = firedAtMs === null ? [] : [{ ...firing, atMs: firedAtMs }]
  // A forecast that ends by coming true is no good news.
  const cameTrue = ({ alert }: TrackedAlert): boolean => alert.kind === 'sla-breach' && alert.firedAtMs === resolvedAtMs
  if (resolvedAtMs === null || (kind === 'sla-forecast' && all.some(cameTrue))) return fired
  return [...fired, { atMs: resolvedAtMs, kind: 'resolved', summary: `Resolved: ${title}`, detail: worded(reason) }]
}

const NOTICES: Record<NoticeEvent, string | null> = {
  firing: null,
  digest: null,
  update: 'Update',
  reminder: 'Reminder',
  acknowledged: 'Acknowledgement',
  resolved: 'All-clear',
}

/** "Delivered" or "accepted" would read as if a person had seen it, which a receiver's yes does not prove. */
const OUTCOMES = {
  queued: 'queued for',
  retrying: 'being retried to',
  sent: 'sent to',
  failed: 'not delivered to',
}

/** A channel's reminders that fared alike are one event, at the first of them. */
function sendingEvents(sendings: Sending[], worded: (reason: string) => string): Event[] {
  const alike = Map.groupBy(sendings, ({ channel, notice, delivery }, index) =>
    notice.event === 'reminder' ? `${notice.threadId} ${delivery?.state} ${channel}` : index,
  )
  return [...alike.values()].map((group) => {
    const [{ channel, notice, delivery }] = group as [Sending]
    const { event, story } = notice
    const state = delivery?.state ?? 'queued'
    const overSeconds = ((group.at(-1)?.notice.atMs ?? 0) - notice.atMs) / 1000
    const one = NOTICES[event] ?? (story.severity === 'critical' ? 'Page' : 'Warning')
    const what = group.length > 1 ? `${formatCount(group.length)} reminders over ${formatSeconds(overSeconds)}` : one
    const troubled = state === 'failed' || state === 'retrying'
    const said = ['firing', 'digest', 'update'].includes(event) ? story.reasons.map(worded).join(' ') : null
    return {
      atMs: Math.max(notice.atMs, (state === 'sent' && delivery?.lastAttemptAtMs) || 0),
      kind: troubled ? 'not-notified' : 'notified',
      summary: `${what} ${OUTCOMES[state]} ${channel}`,
      detail: troubled ? delivery?.detail : said,
    }
  })
}

function jobEnd(job: Job): Event[] {
  const { id, kind, state, finishedAtMs, succeeded, failed, cameBack } = job
  if (finishedAtMs === null || kind === 'scan') return []
  const counts = [
    `${formatCount(succeeded)} succeeded`,
    failed > 0 && `${formatCount(failed)} failed`,
    cameBack > 0 && `${formatCount(cameBack)} came back`,
  ]
  const summary = `The ${JOB_NOUNS[kind]} of ${whatOf(job)} ${state === 'failed' ? 'failed' : 'ended'}`
  return [{ atMs: finishedAtMs, kind: 'job', summary, detail: `${counts.filter(Boolean).join(', ')}.`, jobId: id }]
}
