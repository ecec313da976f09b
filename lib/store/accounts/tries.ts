import type { Db } from '../store.ts'
import { keepUntil } from './links.ts'

const PREFIX = 'try:'

/** Notes a try to sign in, unless `most` have been noted under this key in the last `forMs`. */
export async function takeTry(
  tx: Db,
  key: string,
  { most, forMs, nowMs }: { most: number; forMs: number; nowMs: number },
): Promise<boolean> {
  const identifier = PREFIX + key
  if ((await tx.verification.count({ where: { identifier, expiresAt: { gt: new Date(nowMs) } } })) >= most) return false
  await keepUntil(tx, { identifier, value: '' }, nowMs, nowMs + forMs)
  return true
}

export async function forgetTries(tx: Db, key: string): Promise<void> {
  await tx.verification.deleteMany({ where: { identifier: PREFIX + key } })
}
