import { z } from 'zod'
import { isFiring } from '../../alerts/advance.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import { UserError } from '../../errors.ts'
import { readOpenAlerts } from '../../store/alerts/alerts.ts'
import { acknowledgeThreads } from '../../store/alerts/threads.ts'
import { type Context, defineService } from '../service.ts'
import { presentAlert, requireAlert } from './present.ts'
import { type AlertView, alertView } from './view.ts'

function canAcknowledge({ alert, threadId }: TrackedAlert): boolean {
  return isFiring(alert) && threadId !== null
}

/** An incident is acknowledged whole, so all of it has to be the actor's. */
async function ownershipTest({ store, scope }: Context): Promise<(alert: TrackedAlert) => boolean> {
  const open = scope.limited ? await readOpenAlerts(store.db) : []
  const others = new Set(open.filter(({ subject }) => !scope.reaches(subject.names)).map(({ threadId }) => threadId))
  return ({ threadId }) => !others.has(threadId)
}

function record(context: Context, alerts: TrackedAlert[], acknowledged: boolean): Promise<void> {
  const names = [...new Set(alerts.map(({ subject }) => subject.name))]
  const audit = {
    action: acknowledged ? 'alert.acknowledge' : 'alert.unacknowledge',
    subject: names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : ''),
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
  if (!(await ownershipTest(context))(tracked)) throw context.scope.refusal('all of this incident')
  await record(context, [tracked], acknowledged)
  return presentAlert(context, tracked)
}

export const acknowledgeAlert = defineService({
  summary: "Acknowledge an alert's incident, which stops its page from repeating",
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: alertView,
  run: (context, { id }) => setOne(context, id, true),
})

export const unacknowledgeAlert = defineService({
  summary: 'Take an acknowledgement back',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: alertView,
  run: (context, { id }) => setOne(context, id, false),
})

export const acknowledgeAlerts = defineService({
  summary: 'Acknowledge many alerts. Those that are not firing, or not yours, are passed over',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ ids: z.array(z.string()).min(1).max(10_000) }),
  output: z.object({ acknowledged: z.number() }),
  async run(context, input) {
    const ids = new Set(input.ids)
    const owns = await ownershipTest(context)
    const alerts = (await readOpenAlerts(context.store.db)).filter(
      (each) => ids.has(each.id) && canAcknowledge(each) && owns(each),
    )
    if (alerts.length > 0) await record(context, alerts, true)
    return { acknowledged: alerts.length }
  },
})
