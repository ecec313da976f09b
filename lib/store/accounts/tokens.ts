import { hash, randomBytes } from 'node:crypto'
import { type Actor, commonGrants } from '../../access/grants.ts'
import type { Grant } from '../../config/access.ts'
import { fromBody, toBody } from '../body.ts'
import type { Db, Store } from '../store.ts'
import { grantsOf } from './users.ts'

/** Lets a secret scanner, and Lagwise, tell one from a proxy's token. */
const PREFIX = 'lagwise_'
/** A scraper calls every few seconds, and each call must not be a write. */
const LAST_USED_STEP_MS = 60_000

export interface Token {
  id: string
  name: string
  grants: Grant[]
  userId: string | null
  createdBy: string
  createdAtMs: number
  expiresAtMs: number
  lastUsedAtMs: number | null
}

export async function createToken(
  tx: Db,
  given: Omit<Token, 'id' | 'lastUsedAtMs'>,
): Promise<{ token: Token; secret: string }> {
  const secret = PREFIX + randomBytes(24).toString('hex')
  const token = { ...given, id: randomBytes(8).toString('hex'), lastUsedAtMs: null }
  // It is random and long, so a slow hash would add nothing.
  await tx.apiToken.create({ data: { ...token, grants: toBody(token.grants), hash: hash('sha256', secret) } })
  return { token, secret }
}

/** Newest first. */
export async function readTokens(db: Db, where: { id?: string; userId?: string | null }): Promise<Token[]> {
  const rows = await db.apiToken.findMany({ where, omit: { hash: true }, orderBy: { createdAtMs: 'desc' } })
  return rows.map((row) => ({ ...row, grants: fromBody(row.grants) }))
}

export async function deleteToken(tx: Db, id: string): Promise<void> {
  await tx.apiToken.deleteMany({ where: { id } })
}

export function tokenName({ name, createdBy }: Pick<Token, 'name' | 'createdBy'>): string {
  return `${name} (token of ${createdBy})`
}

export async function identifyToken(store: Store, secret: string, nowMs: number): Promise<Actor | null> {
  if (!secret.startsWith(PREFIX)) return null
  const row = await store.db.apiToken.findUnique({ where: { hash: hash('sha256', secret) }, include: { user: true } })
  if (!row || row.expiresAtMs <= nowMs) return null
  const own = fromBody<Grant[]>(row.grants)
  const grants = row.user ? commonGrants(own, await grantsOf(store, row.user)) : own
  if (grants.length === 0) return null
  if (nowMs - (row.lastUsedAtMs ?? 0) > LAST_USED_STEP_MS) noteUse(store, row.id, nowMs)
  return { name: tokenName(row), kind: 'token', userId: row.userId, grants }
}

const beingNoted = new Set<string>()

/** Not waited for: KEDA allows 3 s, and a scrape must still answer while writers queue or the disk is full. */
function noteUse(store: Store, id: string, nowMs: number): void {
  if (beingNoted.has(id)) return
  beingNoted.add(id)
  void store
    .write((tx) => tx.apiToken.updateMany({ where: { id }, data: { lastUsedAtMs: nowMs } }))
    // The next call tries again.
    .catch(() => {})
    .finally(() => beingNoted.delete(id))
}
