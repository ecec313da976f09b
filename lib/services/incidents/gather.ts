import { type Silence, silenceMatches } from '../../alerts/mute.ts'
import type { Thread } from '../../alerts/threads.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import { UserError } from '../../errors.ts'
import { MARGIN_MS } from '../../history/keeping.ts'
import type { Period } from '../../history/period.ts'
import { type Change, ChangeFinder } from '../../lag/changes.ts'
import {
  readActionsDuring,
  readAlertsDuring,
  readSendings,
  readSilencesDuring,
  type Sending,
} from '../../store/alerts/incidents.ts'
import { findThread } from '../../store/alerts/threads.ts'
import type { AuditRow } from '../../store/audit.ts'
import { type Job, readJobsDuring } from '../../store/dead-letters/jobs.ts'
import { type Stretch, streamSamples } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import { concerns } from '../alerts/reach.ts'
import { chainOf } from '../flows/chain.ts'
import { MOST_PARTITION_SAMPLES } from '../flows/changes.ts'
import type { FoundFlow } from '../flows/present.ts'
import { namesOfJob } from '../jobs/present.ts'
import type { Context } from '../service.ts'
import { AUDITED_ACTIONS } from './timeline.ts'

export interface Incident {
  thread: Thread
  /** From its beginning to its end, or to now; and that with its margins. */
  during: Period
  window: Period
  /** Null for a DLQ, a source, or a flow that is gone. */
  found: FoundFlow | null
}

/** What the store holds about an incident's subject in its time. */
export interface Records {
  /** Its own, and those that overlap it: the warning that came before a page, say. */
  alerts: TrackedAlert[]
  sendings: Sending[]
  actions: AuditRow[]
  silences: Silence[]
  jobs: Job[]
  changes: Change[]
  /** Set when only this part of the window was searched for changes. */
  searched: Period | null
}

export async function requireIncident({ store, snapshots, scope, nowMs }: Context, id: string): Promise<Incident> {
  const thread = await findThread(store.db, id)
  if (!thread || !concerns(scope, thread.story))
    throw new UserError('not-found', 'There is no such incident. One is kept for 90 days after it ends.')
  const { subject, sinceMs } = thread.story
  const during = { fromMs: sinceMs, toMs: Math.max(sinceMs, thread.closedAtMs ?? nowMs) }
  return {
    thread,
    during,
    window: { fromMs: sinceMs - MARGIN_MS, toMs: Math.min(during.toMs + MARGIN_MS, Math.max(during.toMs, nowMs)) },
    found: subject.type === 'flow' ? await snapshots.findFlow(subject.id) : null,
  }
}

/** An incident's samples outlive its flow, so this needs no more than the flow's id. */
export function stretchIn({ thread, found }: Incident, period: Period): Stretch {
  return { flowId: thread.story.subject.id, recent: found?.snapshot.detail(found.flow).recent ?? null, ...period }
}

export async function gatherRecords(context: Context, incident: Incident): Promise<Records> {
  const { store, scope } = context
  const { thread, during, window, found } = incident
  const { subject } = thread.story
  const alerts = await readAlertsDuring(store.db, subject.id, during)
  const threadIds = [...new Set([thread.id, ...alerts.flatMap(({ threadId }) => threadId ?? [])])]
  const dlqIds = found ? chainOf(found, false).flatMap(({ step, id }) => (step === 'dlq' ? id : [])) : []
  const jobs = await readJobsDuring(store.db, [subject.id, ...dlqIds], window)
  const silences = await readSilencesDuring(store.db, during)
  return {
    alerts,
    sendings: await readSendings(store.db, threadIds, window),
    actions: await readActionsDuring(store.db, AUDITED_ACTIONS, window),
    silences: silences.filter(({ match }) => alerts.some((alert) => silenceMatches(match, alert))),
    jobs: jobs.filter((job) => scope.reaches(namesOfJob(job))),
    ...(subject.type === 'flow' ? await searchChanges(context, incident) : { changes: [], searched: null }),
  }
}

/** A wide flow has more samples than one request should decode. Those about the incident's beginning tell most. */
async function searchChanges({ store }: Context, incident: Incident): Promise<Pick<Records, 'changes' | 'searched'>> {
  const { during, window, found } = incident
  const { pollIntervalMs } = await readSettings(store.db)
  const width = found?.snapshot.detail(found.flow).reading.partitions.length || 1
  const leadMs = Math.floor((MOST_PARTITION_SAMPLES / width / 4) * pollIntervalMs)
  const searched = { fromMs: Math.max(window.fromMs, during.fromMs - leadMs), toMs: window.toMs }
  const finder = new ChangeFinder(MARGIN_MS)
  let room = MOST_PARTITION_SAMPLES
  for await (const chunk of streamSamples(store.db, stretchIn(incident, searched))) {
    if (room <= 0) {
      searched.toMs = finder.run?.toMs ?? searched.fromMs
      break
    }
    for (const sample of chunk) {
      finder.add(sample)
      room -= sample.kind === 'log' ? sample.partitions.length : 1
    }
  }
  const whole = searched.fromMs === window.fromMs && searched.toMs === window.toMs
  return { changes: finder.changes, searched: whole ? null : searched }
}
