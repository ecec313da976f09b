import { z } from 'zod'
import { may } from '../../access/grants.ts'
import { withoutCause } from '../../alerts/dlq.ts'
import { mostTellingFirst, titleOf } from '../../alerts/tracked.ts'
import { KEPT_END_MS } from '../../history/keeping.ts'
import { latenessOf } from '../../history/lateness.ts'
import type { Period } from '../../history/period.ts'
import type { Point } from '../../history/points.ts'
import { formatCount } from '../../lag/words.ts'
import { pointsIn } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import { presentAlerts } from '../alerts/present.ts'
import { pointsWanted, presentHistory } from '../flows/history.ts'
import { historyView } from '../flows/view.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { resolveSpan } from '../span.ts'
import { gatherRecords, type Incident, type Records, requireIncident, stretchIn } from './gather.ts'
import { markdownOf } from './markdown.ts'
import { type Event, timelineOf } from './timeline.ts'
import { type EventView, type IncidentView, incidentView } from './view.ts'

const MOST_ALERTS = 100
const MOST_EVENTS = 200

const id = z.string().max(100).describe("An alert's `threadId`")

export const getIncident = defineService({
  summary: 'One incident: its time over the SLA, what happened and who did what, and all that as Markdown',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id }),
  output: incidentView,
  async run(context, input) {
    const incident = await requireIncident(context, input.id)
    const { thread, during, window } = incident
    const { subject, severity, rule, owner, runbook } = thread.story
    const { publicUrl, pollIntervalMs } = await readSettings(context.store.db)
    const records = await gatherRecords(context, incident)
    const points = subject.type === 'flow' ? await pointsIn(context.store.db, stretchIn(incident, window)) : null

    const own = records.alerts.filter(({ threadId }) => threadId === thread.id).sort(mostTellingFirst)
    const [lead] = own
    const slaSeconds = lead?.slaSeconds ?? null
    const firstSent = records.sendings.find(({ notice }) => notice.threadId === thread.id)?.notice.story
    const operator = may(context.actor.grants, 'operator', subject.names)
    const events = timelineOf(records, operator ? (reason): string => reason : withoutCause).filter(
      ({ atMs }) => atMs <= window.toMs,
    )
    const view: Omit<IncidentView, 'markdown'> = {
      id: thread.id,
      state: thread.closedAtMs === null ? 'open' : 'resolved',
      severity,
      source: subject.names.source,
      flowId: subject.type === 'flow' ? subject.id : null,
      dlqId: subject.type === 'dlq' ? subject.id : null,
      name: subject.name,
      names: subject.names,
      title: lead ? titleOf(lead) : thread.story.title,
      gone: await isGone(context, incident),
      cause: (firstSent ?? thread.story).diagnosis?.summary ?? null,
      rule,
      owner,
      runbook,
      since: timeOf(during.fromMs),
      firedAt: timeOf(Math.min(during.toMs, ...own.flatMap(({ alert }) => alert.firedAtMs ?? []))),
      resolvedAt: timeOf(thread.closedAtMs),
      seconds: (during.toMs - during.fromMs) / 1000,
      window: { from: timeOf(window.fromMs), to: timeOf(window.toMs) },
      acknowledged: thread.acknowledged && { by: thread.acknowledged.by, at: timeOf(thread.acknowledged.atMs) },
      slaSeconds,
      overSla: points && slaSeconds !== null ? overSlaOf(points, slaSeconds, { ...during, pollIntervalMs }) : null,
      peak: points && peakOf(points, during),
      alerts: await presentAlerts(context, own.slice(0, MOST_ALERTS)),
      events: events.toSpliced(MOST_EVENTS / 2, Math.max(0, events.length - MOST_EVENTS)).map(presentEvent),
      omissions: omissionsOf(incident, records, events.length),
    }
    return { ...view, markdown: markdownOf(view, publicUrl) }
  },
})

export const getIncidentHistory = defineService({
  summary:
    "The figures of an incident's flow, an hour either side, even if the flow is gone. Empty for a DLQ or source",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    id,
    from: z.string().max(64).optional().describe("Left out, the start of the incident's window"),
    to: z.string().max(64).optional(),
    points: pointsWanted,
  }),
  output: historyView,
  async run(context, input) {
    const incident = await requireIncident(context, input.id)
    const { from = timeOf(incident.window.fromMs), to = timeOf(incident.window.toMs) } = input
    return presentHistory(context.store.db, stretchIn(incident, resolveSpan({ from, to }, context.nowMs)), input.points)
  },
})

async function isGone({ snapshots }: Context, { thread, found }: Incident): Promise<boolean> {
  const { type, id } = thread.story.subject
  return !(type === 'flow' ? found : type === 'dlq' ? await snapshots.findDlq(id) : await snapshots.of(id))
}

function overSlaOf(...given: Parameters<typeof latenessOf>): IncidentView['overSla'] {
  const [, , { fromMs, toMs }] = given
  const { overSeconds, unknownSeconds, approximate } = latenessOf(...given)
  const unseen = unknownSeconds > 0 && unknownSeconds >= (toMs - fromMs) / 1000
  return { seconds: unseen ? null : overSeconds, unknownSeconds, approximate }
}

function peakOf(points: Point[], { fromMs, toMs }: Period): IncidentView['peak'] {
  const inside = points.filter(({ atMs, spanMs = 0 }) => atMs + spanMs >= fromMs && atMs <= toMs)
  const highest = (name: 'waitingSeconds' | 'backlog'): number | null =>
    inside.reduce<number | null>((peak, { [name]: range }) => (range ? Math.max(peak ?? 0, range[1]) : peak), null)
  return { waitingSeconds: highest('waitingSeconds'), backlog: highest('backlog') }
}

function presentEvent({ atMs, kind, summary, detail = null, actor = null, jobId = null }: Event): EventView {
  return { at: timeOf(atMs), kind, summary, detail, actor, jobId }
}

function omissionsOf({ thread, during }: Incident, { searched }: Records, events: number): string[] {
  const clock = (atMs: number): string => `${timeOf(atMs).slice(0, 16).replace('T', ' ')} UTC`
  const long = during.toMs - during.fromMs > 2 * KEPT_END_MS
  return [
    events > MOST_EVENTS && `${formatCount(events - MOST_EVENTS, 'event')} in the middle are left out.`,
    searched &&
      `Scaling, rebalances and resets were looked for only from ${clock(searched.fromMs)} to ${clock(searched.toMs)}.`,
    long && thread.story.subject.type === 'flow' && 'Every poll is kept only for its first and last 12 hours.',
    long && thread.story.severity === 'critical' && 'Reminders after its first day are listed for a week.',
  ].filter((sentence) => typeof sentence === 'string')
}
