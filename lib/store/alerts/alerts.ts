import { ALERT_STATES, type AlertKind, type AlertState, type Severity } from '../../alerts/alert.ts'
import type { AlertPlan } from '../../alerts/plan.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import { fromBody, toBody } from '../body.ts'
import { inGroups, insertRows } from '../database/bulk.ts'
import { query } from '../database/direct.ts'
import type { Prisma } from '../generated/sqlite/client.ts'
import type { Db } from '../store.ts'
import { enqueue } from './outbox.ts'
import { saveThreads } from './threads.ts'

export async function readOpenAlerts(db: Db, source?: string): Promise<TrackedAlert[]> {
  const sql = `SELECT "body" FROM "Alert" WHERE "resolvedAtMs" IS NULL${source === undefined ? '' : ' AND "source" = ?'}`
  const rows = await query<{ body: string }>(db, sql, source === undefined ? [] : [source])
  return rows.map(({ body }) => fromBody(body))
}

export async function findAlert(db: Db, id: string): Promise<TrackedAlert | null> {
  const row = await db.alert.findUnique({ where: { id }, select: { body: true } })
  return row && fromBody(row.body)
}

const REWRITTEN = ['severity', 'state', 'rank', 'muted', 'sinceMs', 'resolvedAtMs', 'words', 'body']
  .map((column) => `"${column}" = excluded."${column}"`)
  .join(', ')

/** A change of state and what is to be sent about it commit together, so neither is ever lost without the other. */
export async function writeAlertPlan(tx: Db, plan: AlertPlan): Promise<void> {
  await inGroups(plan.droppedAlertIds, (ids) => tx.alert.deleteMany({ where: { id: { in: ids } } }))
  const rows = plan.alerts.map((tracked) => {
    const { kind, severity, state, sinceMs, resolvedAtMs } = tracked.alert
    const { id, subject, muted, rule, owner } = tracked
    const words = searchable([...Object.values(subject.names), rule, owner].join(' '))
    const about = { id, source: subject.names.source, subjectId: subject.id, kind, severity, state }
    return {
      ...about,
      rank: rankOf(tracked),
      muted: muted !== null,
      sinceMs,
      resolvedAtMs,
      words,
      body: toBody(tracked),
    }
  })
  await insertRows(tx, 'Alert', rows, `ON CONFLICT ("id") DO UPDATE SET ${REWRITTEN}`)
  await saveThreads(tx, plan.threads)
  await enqueue(tx, plan.notices)
}

function searchable(text: string): string {
  return JSON.stringify(text.toLowerCase()).slice(1, -1)
}

const STATE_RANKS: Record<AlertState, number> = { firing: 0, recovering: 10, pending: 20, resolved: 30 }

function rankOf({ alert: { state, severity }, muted }: TrackedAlert): number {
  return STATE_RANKS[state] + (state === 'resolved' ? 0 : (muted ? 2 : 0) + (severity === 'critical' ? 0 : 1))
}

/** Picks, by what they are about, the alerts that one actor may see. */
export type KeepAlert = (row: { source: string; subjectId: string }) => boolean

export interface AlertFilter {
  keep?: KeepAlert
  states?: AlertState[]
  kind?: AlertKind
  severity?: Severity
  source?: string
  subjectId?: string
  words: string[]
  /** Those that were unresolved at some time between these. */
  fromMs?: number
  toMs?: number
  /** Only those that had resolved by then. */
  resolvedByMs?: number
}

const ORDER: Prisma.AlertOrderByWithRelationInput[] = [{ rank: 'asc' }, { sinceMs: 'desc' }, { id: 'asc' }]
const ABOUT = { id: true, source: true, subjectId: true } as const

function whereOf({
  keep: _,
  states,
  words,
  fromMs,
  toMs,
  resolvedByMs,
  ...equal
}: AlertFilter): Prisma.AlertWhereInput {
  return {
    ...equal,
    state: { in: states ?? [...ALERT_STATES] },
    sinceMs: { lte: toMs },
    AND: words.map((word) => ({ words: { contains: searchable(word) } })),
    ...(fromMs !== undefined && { OR: [{ resolvedAtMs: null }, { resolvedAtMs: { gte: fromMs } }] }),
    // Negated, so that the planner keeps to the index that gives the order.
    ...(resolvedByMs !== undefined && { NOT: { resolvedAtMs: { gt: resolvedByMs } } }),
  }
}

export async function listAlertRows(
  db: Db,
  filter: AlertFilter,
  { skip, take }: { skip: number; take: number },
): Promise<{ alerts: TrackedAlert[]; total: number }> {
  const where = whereOf(filter)
  if (filter.keep) {
    const ids = (await db.alert.findMany({ where, orderBy: ORDER, select: ABOUT }))
      .filter(filter.keep)
      .map(({ id }) => id)
    return { alerts: await readAlerts(db, ids.slice(skip, skip + take)), total: ids.length }
  }
  const rows = await db.alert.findMany({ where, orderBy: ORDER, skip, take, select: { body: true } })
  return { alerts: rows.map(({ body }) => fromBody(body)), total: await db.alert.count({ where }) }
}

/** In a list's order, those that had not resolved by `atMs`. */
export async function unresolvedAlertIds(db: Db, filter: AlertFilter, atMs: number): Promise<string[]> {
  // In SQL, the order would tempt the planner into walking every alert, and this would hide a subject's own index.
  const OR = filter.subjectId ? undefined : [{ resolvedAtMs: null }, { resolvedAtMs: { gt: atMs } }]
  const select = { ...ABOUT, rank: true, sinceMs: true, resolvedAtMs: true }
  return (await db.alert.findMany({ where: { AND: whereOf(filter), OR }, select }))
    .filter((row) => (row.resolvedAtMs ?? Infinity) > atMs && (filter.keep?.(row) ?? true))
    .sort((a, b) => a.rank - b.rank || b.sinceMs - a.sinceMs || (a.id < b.id ? -1 : 1))
    .map(({ id }) => id)
}

/** In the order given. */
export async function readAlerts(db: Db, ids: string[]): Promise<TrackedAlert[]> {
  const rows = await inGroups(ids, (some) =>
    db.alert.findMany({ where: { id: { in: some } }, select: { id: true, body: true } }),
  )
  const bodies = new Map(rows.flat().map(({ id, body }) => [id, body]))
  return ids.flatMap((id) => bodies.get(id) ?? []).map((body) => fromBody(body))
}

/** The alerts that are firing and not muted, and the channels that cannot be reached. */
export async function countAlerts(
  db: Db,
  keep?: KeepAlert,
): Promise<{ critical: number; warning: number; failingChannels: string[] }> {
  const where = { resolvedAtMs: null, state: 'firing', muted: false }
  const counts = keep
    ? (await db.alert.groupBy({ by: ['severity', 'source', 'subjectId'], where, _count: true })).filter(keep)
    : await db.alert.groupBy({ by: ['severity'], where, _count: true })
  const count = (severity: Severity): number =>
    counts.reduce((sum, row) => sum + (row.severity === severity ? row._count : 0), 0)
  const failing = await db.channelHealth.findMany({
    where: { problem: { not: null } },
    orderBy: { channel: 'asc' },
  })
  return { critical: count('critical'), warning: count('warning'), failingChannels: failing.map((row) => row.channel) }
}

/** Deleted sources that still have unresolved alerts. */
export async function orphanedSources(db: Db): Promise<string[]> {
  const alerting = await db.alert.groupBy({ by: ['source'], where: { resolvedAtMs: null } })
  const declared = await db.declaration.findMany({ where: { kind: 'source' }, select: { name: true } })
  return alerting.map(({ source }) => source).filter((source) => !declared.some(({ name }) => name === source))
}

export async function pruneAlerts(tx: Db, beforeMs: number): Promise<void> {
  await tx.alert.deleteMany({ where: { resolvedAtMs: { lt: beforeMs } } })
  await tx.thread.deleteMany({ where: { closedAtMs: { lt: beforeMs } } })
  await tx.silence.deleteMany({ where: { endsAtMs: { lt: beforeMs } } })
}
