import type { Silence } from '../../alerts/mute.ts'
import type { Notice } from '../../alerts/notice.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import type { Period } from '../../history/period.ts'
import type { AuditRow } from '../audit.ts'
import { fromBody } from '../body.ts'
import { inGroups } from '../database/bulk.ts'
import type { Db } from '../store.ts'
import { readAlerts } from './alerts.ts'
import type { Delivery } from './outbox.ts'

// An incident has no table. It is a thread, and what the other tables say of its subject and its time.

/** A subject's alerts that were firing at some time in the period, oldest first. */
export async function readAlertsDuring(db: Db, subjectId: string, { fromMs, toMs }: Period): Promise<TrackedAlert[]> {
  const rows = await db.alert.findMany({
    where: { subjectId, state: { not: 'pending' }, sinceMs: { lte: toMs } },
    select: { id: true, resolvedAtMs: true },
    orderBy: { sinceMs: 'asc' },
  })
  // Asked in SQL, this would tempt the planner into walking every open alert.
  const ids = rows.filter(({ resolvedAtMs }) => (resolvedAtMs ?? toMs) >= fromMs).map(({ id }) => id)
  return readAlerts(db, ids)
}

export interface Sending {
  channel: string
  notice: Notice
  /** Null until it has been put in a message. */
  delivery: Pick<Delivery, 'state' | 'lastAttemptAtMs' | 'detail'> | null
}

/** All that was sent, or is to be, about these threads in the period. Each thread's are oldest first. */
export async function readSendings(db: Db, threadIds: string[], { fromMs, toMs }: Period): Promise<Sending[]> {
  const rows = await inGroups(threadIds, (ids) =>
    db.notification.findMany({ where: { threadId: { in: ids } }, orderBy: { id: 'asc' } }),
  )
  const notifications = rows.flat().filter(({ createdAtMs }) => createdAtMs >= fromMs && createdAtMs <= toMs)
  const select = { id: true, state: true, lastAttemptAtMs: true, detail: true }
  const found = await inGroups([...new Set(notifications.flatMap(({ deliveryId }) => deliveryId ?? []))], (ids) =>
    db.delivery.findMany({ where: { id: { in: ids } }, select }),
  )
  const deliveries = new Map(found.flat().map((row) => [row.id, row as Sending['delivery']]))
  return notifications.map(({ channel, body, deliveryId }) => ({
    channel,
    notice: fromBody(body),
    delivery: deliveries.get(deliveryId ?? '') ?? null,
  }))
}

export async function readActionsDuring(db: Db, actions: string[], { fromMs, toMs }: Period): Promise<AuditRow[]> {
  const where = { action: { in: actions }, atMs: { gte: fromMs, lte: toMs } }
  const rows = await db.auditEntry.findMany({ where })
  return rows.sort((a, b) => a.id - b.id).map((row) => ({ ...row, detail: JSON.parse(row.detail) }))
}

export async function readSilencesDuring(db: Db, { fromMs, toMs }: Period): Promise<Silence[]> {
  const rows = await db.silence.findMany({ where: { endsAtMs: { gte: fromMs }, startsAtMs: { lte: toMs } } })
  return rows.map(({ body }) => fromBody(body))
}
