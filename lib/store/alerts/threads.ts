import type { Thread } from '../../alerts/threads.ts'
import { fromBody, toBody } from '../body.ts'
import { inGroups, insertRows } from '../database/bulk.ts'
import type { Db } from '../store.ts'

type Acknowledgement = Thread['acknowledged']

const ACKNOWLEDGEMENT = { id: true, acknowledgedAtMs: true, acknowledgedBy: true } as const

function acknowledgementOf(row: { acknowledgedAtMs: number | null; acknowledgedBy: string | null }): Acknowledgement {
  return row.acknowledgedAtMs === null ? null : { by: row.acknowledgedBy ?? '', atMs: row.acknowledgedAtMs }
}

/** The open threads and, with `closedSinceMs`, those that have closed since then. */
export async function readThreads(db: Db, filter: { source?: string; closedSinceMs?: number }): Promise<Thread[]> {
  const { source, closedSinceMs } = filter
  const closed = closedSinceMs === undefined ? [] : [{ closedAtMs: { gte: closedSinceMs } }]
  const rows = await db.thread.findMany({ where: { source, OR: [{ closedAtMs: null }, ...closed] } })
  return rows.map((row) => ({ ...fromBody<Thread>(row.body), acknowledged: acknowledgementOf(row) }))
}

export async function findThread(db: Db, id: string): Promise<Thread | null> {
  const row = await db.thread.findUnique({ where: { id } })
  return row && { ...fromBody<Thread>(row.body), acknowledged: acknowledgementOf(row) }
}

/** Leaves acknowledgements alone, since a person may make one while a poll is under way. */
export async function saveThreads(tx: Db, threads: Thread[]): Promise<void> {
  const rows = threads.map(({ acknowledged: _, ...thread }) => ({
    id: thread.id,
    source: thread.story.subject.names.source,
    closedAtMs: thread.closedAtMs,
    body: toBody(thread),
  }))
  const rewrite = 'ON CONFLICT ("id") DO UPDATE SET "closedAtMs" = excluded."closedAtMs", "body" = excluded."body"'
  await insertRows(tx, 'Thread', rows, rewrite)
}

export async function readAcknowledgements(db: Db, threadIds: string[]): Promise<Map<string, Acknowledgement>> {
  const rows = await inGroups(threadIds, (ids) =>
    db.thread.findMany({ where: { id: { in: ids } }, select: ACKNOWLEDGEMENT }),
  )
  return new Map(rows.flat().map((row) => [row.id, acknowledgementOf(row)]))
}

/** Those of a source's open threads that have one, by thread id. */
export async function readOpenAcknowledgements(db: Db, source: string): Promise<Map<string, Acknowledgement>> {
  const where = { source, closedAtMs: null, acknowledgedAtMs: { not: null } }
  const rows = await db.thread.findMany({ where, select: ACKNOWLEDGEMENT })
  return new Map(rows.map((row) => [row.id, acknowledgementOf(row)]))
}

/** The first to acknowledge stays on record. Null takes it back. */
export async function acknowledgeThreads(tx: Db, threadIds: string[], by: Acknowledgement): Promise<void> {
  await inGroups(threadIds, (ids) =>
    tx.thread.updateMany({
      where: { id: { in: ids }, ...(by && { acknowledgedAtMs: null }) },
      data: { acknowledgedAtMs: by?.atMs ?? null, acknowledgedBy: by?.by ?? null },
    }),
  )
}
