import { may } from '../../access/grants.ts'
import { Scope } from '../../access/scope.ts'
import { withoutCause } from '../../alerts/dlq.ts'
import { silencedBy } from '../../alerts/mute.ts'
import { type TrackedAlert, titleOf } from '../../alerts/tracked.ts'
import { UserError } from '../../errors.ts'
import { findAlert } from '../../store/alerts/alerts.ts'
import { readThreadDeliveries } from '../../store/alerts/outbox.ts'
import { readActiveSilences } from '../../store/alerts/silences.ts'
import { readAcknowledgements } from '../../store/alerts/threads.ts'
import { type Context, timeOf } from '../service.ts'
import { concerns } from './reach.ts'
import type { AlertView } from './view.ts'

export async function requireAlert({ store, actor }: Context, id: string): Promise<TrackedAlert> {
  const found = await findAlert(store.db, id)
  if (!found || !concerns(new Scope(actor.grants, 'viewer'), found))
    throw new UserError('not-found', 'There is no such alert. One that clears before it fires is not kept.')
  return found
}

export async function presentAlert(context: Context, alert: TrackedAlert): Promise<AlertView> {
  return (await presentAlerts(context, [alert]))[0] as AlertView
}

export async function presentAlerts(
  { store: { db }, actor, nowMs }: Context,
  alerts: TrackedAlert[],
): Promise<AlertView[]> {
  const threadIds = [...new Set(alerts.flatMap(({ threadId }) => threadId ?? []))]
  const acknowledgements = await readAcknowledgements(db, threadIds)
  const deliveries = Map.groupBy(await readThreadDeliveries(db, threadIds), ({ threadId }) => threadId)
  const silences = await readActiveSilences(db, nowMs)

  return alerts.map((tracked) => {
    const { id, alert, subject, threadId, muted, diagnosis, slaSeconds, rule, owner, runbook, labels } = tracked
    const acknowledged = acknowledgements.get(threadId ?? '')
    // A silence shows, and its end does, before the next poll has stored that.
    const standing = muted?.by === 'silence' ? null : muted
    return {
      id,
      kind: alert.kind,
      severity: alert.severity,
      state: alert.state,
      source: subject.names.source,
      flowId: subject.type === 'flow' ? subject.id : null,
      dlqId: subject.type === 'dlq' ? subject.id : null,
      name: subject.name,
      names: subject.names,
      title: titleOf(tracked),
      reason: may(actor.grants, 'operator', subject.names) ? alert.reason : withoutCause(alert.reason),
      diagnosis,
      since: timeOf(alert.sinceMs),
      firedAt: timeOf(alert.firedAtMs),
      resolvedAt: timeOf(alert.resolvedAtMs),
      breachAt: timeOf(tracked.breachAtMs),
      slaSeconds,
      rule,
      owner,
      runbook,
      labels,
      muted: standing ?? (alert.state === 'resolved' ? null : silencedBy(silences, tracked)),
      acknowledged: acknowledged ? { by: acknowledged.by, at: timeOf(acknowledged.atMs) } : null,
      threadId,
      deliveries: (deliveries.get(threadId ?? '') ?? []).map(({ channel, state, atMs, detail }) => ({
        channel,
        state,
        at: timeOf(atMs),
        detail,
      })),
    }
  })
}
