import type { Queue } from '../../alerts/batches.ts'
import type { Notice } from '../../alerts/notice.ts'
import type { Addressed } from '../../alerts/threads.ts'
import { DAY_MS } from '../../history/days.ts'
import { fromBody, toBody } from '../body.ts'
import { inGroups, insertRows } from '../database/bulk.ts'
import type { Db, LogWindow } from '../store.ts'

type DeliveryState = 'queued' | 'retrying' | 'sent' | 'failed'

/** One message to a channel. */
export interface Delivery {
  id: string
  channel: string
  sort: string
  state: DeliveryState
  summary: string
  count: number
  attempts: number
  createdAtMs: number
  lastAttemptAtMs: number | null
  nextAttemptAtMs: number | null
  detail: string | null
  /** The recipients that it has yet to reach, once others have it. It then holds up nothing. */
  owed?: string[]
}

type DeliveryRow = Omit<Delivery, 'state' | 'owed'> & { state: string; owed: string | null }

const omit = { receiver: true }

function deliveryOf(row: DeliveryRow): Delivery {
  const owed = row.owed === null ? undefined : JSON.parse(row.owed)
  return { ...row, state: row.state as DeliveryState, summary: JSON.parse(row.summary), owed }
}

/** An incident keeps what was sent about it, but thousands that remind hourly for weeks would fill the store. */
function expiryOf({ event, atMs, story }: Notice): number | null {
  return event === 'reminder' && atMs - story.sinceMs > DAY_MS ? atMs + 7 * DAY_MS : null
}

export async function enqueue(tx: Db, notices: Addressed[]): Promise<void> {
  const rows = notices.map(({ channel, notice }) => ({
    channel,
    threadId: notice.threadId,
    createdAtMs: notice.atMs,
    expiresAtMs: expiryOf(notice),
    body: toBody(notice),
  }))
  await insertRows(tx, 'Notification', rows)
}

/** A message is also due if it was made or last tried in the future: the clock has been set back since. */
export async function channelsWithWork(db: Db, nowMs: number): Promise<string[]> {
  const rows = await db.$queryRaw<{ channel: string }[]>`
    SELECT "channel" FROM "Notification" WHERE "deliveryId" IS NULL
    UNION SELECT "channel" FROM "Delivery" WHERE "nextAttemptAtMs" >= 0
      AND ("nextAttemptAtMs" <= ${nowMs} OR COALESCE("lastAttemptAtMs", "createdAtMs") > ${nowMs})`
  return rows.map(({ channel }) => channel)
}

// As many as the largest message holds.
const WAITING_LIMIT = 2000

export async function readQueue(db: Db, channel: string, recentSinceMs: number): Promise<Queue> {
  const where = { channel, deliveryId: null }
  const waiting = await db.notification.findMany({ where, orderBy: { id: 'asc' }, take: WAITING_LIMIT })
  if (waiting.length === 0) return { waiting: [], unsent: [], recent: [] }
  const unsent = await db.$queryRaw<{ body: string }[]>`
    SELECT n."body" FROM "Delivery" d JOIN "Notification" n ON n."deliveryId" = d."id"
    WHERE d."channel" = ${channel} AND d."nextAttemptAtMs" IS NOT NULL AND d."owed" IS NULL`
  return {
    waiting: waiting.map(({ id, body }) => ({ id, notice: fromBody(body) })),
    unsent: unsent.map(({ body }) => fromBody(body)),
    recent: await db.delivery.findMany({ where: { channel, createdAtMs: { gte: recentSinceMs } }, omit }),
  }
}

/** Stores a message before it is first sent, so that an attempt after a crash is the same message. */
export async function createDelivery(tx: Db, delivery: Delivery, notificationIds: number[]): Promise<void> {
  await tx.delivery.create({ data: { ...delivery, summary: JSON.stringify(delivery.summary), owed: null } })
  await inGroups(notificationIds, (ids) =>
    tx.notification.updateMany({ where: { id: { in: ids } }, data: { deliveryId: delivery.id } }),
  )
}

export async function nextDueDelivery(db: Db, channel: string, nowMs: number): Promise<Delivery | null> {
  const ahead = { gt: nowMs }
  const due = [
    { nextAttemptAtMs: { lte: nowMs } },
    { lastAttemptAtMs: ahead },
    { lastAttemptAtMs: null, createdAtMs: ahead },
  ]
  const where = { channel, nextAttemptAtMs: { not: null }, OR: due }
  const row = await db.delivery.findFirst({ where, orderBy: { nextAttemptAtMs: 'asc' }, omit })
  return row && deliveryOf(row)
}

export async function readNotices(db: Db, deliveryId: string): Promise<Notice[]> {
  const rows = await db.notification.findMany({ where: { deliveryId }, orderBy: { id: 'asc' }, select: { body: true } })
  return rows.map(({ body }) => fromBody(body))
}

export async function recordAttempt(tx: Db, delivery: Delivery, receiver?: Uint8Array<ArrayBuffer>): Promise<void> {
  const { id, state, attempts, lastAttemptAtMs, nextAttemptAtMs, detail, owed } = delivery
  const data = {
    state,
    attempts,
    lastAttemptAtMs,
    nextAttemptAtMs,
    detail,
    receiver,
    owed: owed && JSON.stringify(owed),
  }
  await tx.delivery.updateMany({ where: { id }, data })
}

/** The sealed settings with which messages about a pager's key were sent. */
export async function readReceivers(db: Db, channel: string, key: string): Promise<Uint8Array[]> {
  const where = { channel, sort: { startsWith: `${key} ` }, receiver: { not: null } }
  return (await db.delivery.findMany({ where, select: { receiver: true } })).flatMap(({ receiver }) => receiver ?? [])
}

export async function listDeliveries(
  db: Db,
  channel: string,
  { newestKey, ...window }: LogWindow,
): Promise<{ rows: Delivery[]; total: number }> {
  const where = { channel, createdAtMs: { lte: newestKey } }
  const rows = await db.delivery.findMany({ where, orderBy: { createdAtMs: 'desc' }, ...window, omit })
  return { rows: rows.map(deliveryOf), total: await db.delivery.count({ where }) }
}

export interface ThreadDelivery {
  threadId: string
  channel: string
  state: DeliveryState
  atMs: number
  detail: string | null
}

/** The latest message about each of these threads on each channel. */
export async function readThreadDeliveries(db: Db, threadIds: string[]): Promise<ThreadDelivery[]> {
  const groups = await inGroups(threadIds, async (ids) => {
    const latest = await db.notification.groupBy({
      by: ['threadId', 'channel'],
      where: { threadId: { in: ids } },
      _max: { id: true },
    })
    const latestIds = latest.flatMap(({ _max }) => _max.id ?? [])
    return inGroups(latestIds, (some) =>
      db.notification.findMany({ where: { id: { in: some } }, omit: { body: true } }),
    )
  })
  const notifications = groups.flat(2)
  const deliveryIds = [...new Set(notifications.flatMap(({ deliveryId }) => deliveryId ?? []))]
  const rows = await inGroups(deliveryIds, (ids) => db.delivery.findMany({ where: { id: { in: ids } }, omit }))
  const deliveries = new Map(rows.flat().map((row) => [row.id, deliveryOf(row)]))
  return notifications.map(({ threadId, channel, createdAtMs, deliveryId }) => {
    const { state = 'queued', lastAttemptAtMs, detail = null } = deliveries.get(deliveryId ?? '') ?? {}
    return { threadId, channel, state, atMs: lastAttemptAtMs ?? createdAtMs, detail }
  })
}

/** When the oldest thing that is still to be sent was queued. */
export async function oldestUnsentAtMs(db: Db): Promise<number | null> {
  const _min = { createdAtMs: true as const }
  const waiting = await db.notification.aggregate({ where: { deliveryId: null }, _min })
  const unsent = await db.delivery.aggregate({ where: { nextAttemptAtMs: { not: null }, owed: null }, _min })
  const times = [waiting, unsent].flatMap((row) => row._min.createdAtMs ?? [])
  return times.length > 0 ? Math.min(...times) : null
}

/** For a channel that has been deleted. */
export async function abandonChannel(tx: Db, channel: string): Promise<void> {
  await tx.notification.deleteMany({ where: { channel, deliveryId: null } })
  const data = { state: 'failed', nextAttemptAtMs: null, detail: 'The channel was deleted.' }
  await tx.delivery.updateMany({ where: { channel, nextAttemptAtMs: { not: null } }, data })
  await tx.channelHealth.deleteMany({ where: { channel } })
}

/** For a channel whose settings have changed: what the old address said no longer holds. */
export async function retryChannelNow(tx: Db, channel: string, nowMs: number): Promise<void> {
  const where = { channel, nextAttemptAtMs: { not: null } }
  // Those that it is owed to may no longer be recipients.
  const data = { state: 'failed', nextAttemptAtMs: null }
  await tx.delivery.updateMany({ where: { ...where, owed: { not: null } }, data })
  await tx.delivery.updateMany({ where, data: { nextAttemptAtMs: nowMs } })
  await tx.channelHealth.deleteMany({ where: { channel } })
}

export async function pruneOutbox(tx: Db, beforeMs: number, nowMs: number): Promise<void> {
  for (const due of [{ createdAtMs: { lt: beforeMs } }, { expiresAtMs: { lt: nowMs } }])
    await tx.notification.deleteMany({ where: { ...due, deliveryId: { not: null } } })
  await tx.delivery.deleteMany({ where: { createdAtMs: { lt: beforeMs } } })
}
