import { hash, randomBytes, randomUUID } from 'node:crypto'
import type { Db } from './store.ts'

/** Stands in for a user's id in the link that creates the first admin. */
export const FIRST_ADMIN = 'first-admin'

const LINK_MS = 24 * 3_600_000
const PREFIX = 'link:'

export interface Link {
  token: string
  expiresAtMs: number
}

/** A token that sets a user's password, once. Only its hash is kept. */
export async function issueLink(tx: Db, userId: string, nowMs: number): Promise<Link> {
  const token = randomBytes(24).toString('base64url')
  const [now, expiresAtMs] = [new Date(nowMs), nowMs + LINK_MS]
  const link = { identifier: PREFIX + userId, value: hash('sha256', token), expiresAt: new Date(expiresAtMs) }
  await tx.verification.deleteMany({ where: { expiresAt: { lt: now } } })
  await tx.verification.create({ data: { id: randomUUID(), ...link, createdAt: now, updatedAt: now } })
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
