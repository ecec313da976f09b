import { ALERT_STATES, type AlertKind, type AlertState, type Severity } from '../../alerts/alert.ts'
import type { AlertPlan } from '../../alerts/plan.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import { fromBody, toBody } from '../body.ts'
import { inGroups, insertRows } from '../database/bulk.ts'
import { query } from '../database/direct.ts'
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
}

export async function listAlertRows(
  db: Db,
  { keep, states, words, fromMs, toMs, ...equal }: AlertFilter,
  { skip, take }: { skip: number; take: number },
): Promise<{ alerts: TrackedAlert[]; total: number }> {
  const where = {
    ...equal,
    state: { in: states ?? [...ALERT_STATES] },
    sinceMs: { lte: toMs },
    AND: words.map((word) => ({ words: { contains: searchable(word) } })),
    ...(fromMs !== undefined && { OR: [{ resolvedAtMs: null }, { resolvedAtMs: { gte: fromMs } }] }),
  }
  const orderBy = [{ rank: 'asc' as const }, { sinceMs: 'desc' as const }, { id: 'asc' as const }]
  if (keep) {
    const all = await db.alert.findMany({ where, orderBy, select: { id: true, source: true, subjectId: true } })
    const ids = all.filter(keep).map(({ id }) => id)
    const alerts: TrackedAlert[] = []
    await inGroups(ids.slice(skip, skip + take), async (some) => {
      for (const { body } of await db.alert.findMany({ where: { id: { in: some } }, orderBy }))
        alerts.push(fromBody(body))
    })
    return { alerts, total: ids.length }
  }
  const rows = await db.alert.findMany({ where, orderBy, skip, take, select: { body: true } })
  return { alerts: rows.map(({ body }) => fromBody(body)), total: await db.alert.count({ where }) }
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
