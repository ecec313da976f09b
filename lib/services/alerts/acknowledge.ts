import { z } from 'zod'
import { isFiring } from '../../alerts/advance.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import { UserError } from '../../errors.ts'
import { acknowledgeThreads } from '../../store/alert-threads.ts'
import { readOpenAlerts } from '../../store/alerts.ts'
import { type Context, defineService } from '../service.ts'
import { presentAlert, requireAlert } from './present.ts'
import { type AlertView, alertView } from './view.ts'

function canAcknowledge({ alert, threadId }: TrackedAlert): boolean {
  return isFiring(alert) && threadId !== null
}

function record(context: Context, alerts: TrackedAlert[], acknowledged: boolean): Promise<void> {
  const audit = {
    action: acknowledged ? 'alert.acknowledge' : 'alert.unacknowledge',
    subject: alerts.length === 1 ? (alerts[0]?.subject.name ?? '') : `${alerts.length} alerts`,
    detail: { alertIds: alerts.map(({ id }) => id) },
  }
  const by = acknowledged ? { by: context.actor.name, atMs: context.nowMs } : null
  return context.change(audit, (tx) =>
    acknowledgeThreads(
      tx,
      alerts.flatMap(({ threadId }) => threadId ?? []),
      by,
    ),
  )
}

async function setOne(context: Context, id: string, acknowledged: boolean): Promise<AlertView> {
  const tracked = await requireAlert(context, id)
  if (!canAcknowledge(tracked)) {
    const why = isFiring(tracked.alert) ? 'comes from a shadow rule' : `is ${tracked.alert.state}`
    throw new UserError('conflict', `This alert ${why}, so there is nothing to acknowledge.`)
  }
  await record(context, [tracked], acknowledged)
  return presentAlert(context, tracked)
}

export const acknowledgeAlert = defineService({
  summary: "Acknowledge an alert's incident, which stops its page from repeating",
  role: 'operator',
  input: z.object({ id: z.string() }),
  output: alertView,
  run: (context, { id }) => setOne(context, id, true),
})

export const unacknowledgeAlert = defineService({
  summary: 'Take an acknowledgement back',
  role: 'operator',
  input: z.object({ id: z.string() }),
  output: alertView,
  run: (context, { id }) => setOne(context, id, false),
})

export const acknowledgeAlerts = defineService({
  summary: 'Acknowledge many alerts. Those that are not firing are passed over',
  role: 'operator',
  input: z.object({ ids: z.array(z.string()).min(1).max(10_000) }),
  output: z.object({ acknowledged: z.number() }),
  async run(context, input) {
    const ids = new Set(input.ids)
    const alerts = (await readOpenAlerts(context.store.db)).filter((each) => ids.has(each.id) && canAcknowledge(each))
    if (alerts.length > 0) await record(context, alerts, true)
    return { acknowledged: alerts.length }
  },
})
