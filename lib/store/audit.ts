import type { Db, LogWindow } from './store.ts'

export interface AuditEntry {
  /** `<noun>.<verb>`, such as `rule.create`. */
  action: string
  /** By the names that a person knows it by. Ids go in `detail`. */
  subject: string
  /** Never a secret or a payload. */
  detail?: Record<string, unknown>
}

export interface AuditRow extends Required<AuditEntry> {
  id: number
  atMs: number
  actor: string
}

/** PostgreSQL's text cannot hold a NUL, and a broker's names can. */
function storable(text: string): string {
  return text.replaceAll('\0', '\ufffd')
}

export async function writeAudit(tx: Db, actor: string, atMs: number, entry: AuditEntry): Promise<void> {
  const { action, subject, detail = {} } = entry
  await tx.auditEntry.create({
    data: { atMs, actor, action, subject: storable(subject), detail: JSON.stringify(detail) },
  })
}

export async function auditedSince(db: Db, actor: string, sinceMs: number, entry: AuditEntry): Promise<boolean> {
  const where = { actor, atMs: { gt: sinceMs }, action: entry.action, subject: storable(entry.subject) }
  return (await db.auditEntry.findFirst({ where, select: { id: true } })) !== null
}

export interface AuditFilter {
  actor?: string
  /** A whole action, or a noun for all of its actions. */
  action?: string
  fromMs?: number
  toMs?: number
}

/** Newest first. */
export async function readAudit(
  db: Db,
  { actor, action, fromMs, toMs }: AuditFilter,
  { newestKey, ...window }: LogWindow,
): Promise<{ rows: AuditRow[]; total: number }> {
  const where = {
    id: { lte: newestKey },
    actor,
    action: action && !action.includes('.') ? { startsWith: `${action}.` } : action,
    atMs: { gte: fromMs, lte: toMs },
  }
  const rows = await db.auditEntry.findMany({ where, orderBy: { id: 'desc' }, ...window })
  return {
    rows: rows.map((row) => ({ ...row, detail: JSON.parse(row.detail) })),
    total: await db.auditEntry.count({ where }),
  }
}

export async function readAuditChoices(db: Db): Promise<{ actors: string[]; actions: string[] }> {
  const actors = await db.auditEntry.groupBy({ by: ['actor'], orderBy: { actor: 'asc' } })
  const actions = await db.auditEntry.groupBy({ by: ['action'], orderBy: { action: 'asc' } })
  return { actors: actors.map(({ actor }) => actor), actions: actions.map(({ action }) => action) }
}
