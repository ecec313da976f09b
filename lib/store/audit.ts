import type { Db } from './store.ts'

export interface AuditEntry {
  /** `<noun>.<verb>`, such as `rule.create`. */
  action: string
  subject: string
  /** Never a secret or a payload. */
  detail?: Record<string, unknown>
}

export async function writeAudit(tx: Db, actor: string, atMs: number, entry: AuditEntry): Promise<void> {
  await tx.auditEntry.create({
    data: { atMs, actor, action: entry.action, subject: entry.subject, detail: JSON.stringify(entry.detail ?? {}) },
  })
}
