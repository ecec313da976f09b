import { hash, randomBytes, randomUUID } from 'node:crypto'
import type { Db } from '../store.ts'

/** Stands in for a user's id in the link that creates the first admin. */
export const FIRST_ADMIN = 'first-admin'

const LINK_MS = 24 * 3_600_000
const PREFIX = 'link:'

export interface Link {
  token: string
  expiresAtMs: number
}

/** Stores a short-lived row, and clears away those that have run out. */
export async function keepUntil(
  tx: Db,
  row: { identifier: string; value: string },
  nowMs: number,
  expiresAtMs: number,
): Promise<void> {
  const [now, expiresAt] = [new Date(nowMs), new Date(expiresAtMs)]
  await tx.verification.deleteMany({ where: { expiresAt: { lt: now } } })
  await tx.verification.create({ data: { id: randomUUID(), ...row, expiresAt, createdAt: now, updatedAt: now } })
}

/** A token that sets a user's password, once. Only its hash is kept. */
export async function issueLink(tx: Db, userId: string, nowMs: number): Promise<Link> {
  const token = randomBytes(24).toString('base64url')
  const expiresAtMs = nowMs + LINK_MS
  await keepUntil(tx, { identifier: PREFIX + userId, value: hash('sha256', token) }, nowMs, expiresAtMs)
  return { token, expiresAtMs }
}

/** The id of the user whom a token is still good for. */
export async function findLink(db: Db, token: string): Promise<string | null> {
  const where = { identifier: { startsWith: PREFIX }, value: hash('sha256', token), expiresAt: { gt: new Date() } }
  return (await db.verification.findFirst({ where }))?.identifier.slice(PREFIX.length) ?? null
}

export async function revokeLinks(tx: Db, userId: string): Promise<void> {
  await tx.verification.deleteMany({ where: { identifier: PREFIX + userId } })
}
