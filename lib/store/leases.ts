import { execute } from './database/direct.ts'
import type { Db } from './store.ts'

export interface Lease {
  name: string
  token: number
}

export class LeaseLost extends Error {
  constructor(lease: Lease) {
    super(`Another worker has taken over ${lease.name}`)
  }
}

// More than workers' clocks differ by.
const CLOCK_SET_BACK_MS = 30_000

/** Takes a lease that has run out, or that ends so far ahead that the clock must have been set back since. */
export async function acquireLease(
  tx: Db,
  claim: { name: string; holder: string; nowMs: number; expiresAtMs: number },
): Promise<Lease | null> {
  const { name, holder, nowMs, expiresAtMs } = claim
  await tx.lease.upsert({ where: { name }, create: { name, holder, token: 0, expiresAtMs: 0 }, update: {} })
  const [taken] = await tx.lease.updateManyAndReturn({
    where: { name, OR: [{ expiresAtMs: { lte: nowMs } }, { expiresAtMs: { gt: expiresAtMs + CLOCK_SET_BACK_MS } }] },
    data: { holder, expiresAtMs, token: { increment: 1 } },
  })
  return taken ? { name, token: taken.token } : null
}

/** Also gives a lease up, with a time in the past. */
export async function extendLease(tx: Db, lease: Lease, expiresAtMs: number): Promise<void> {
  const { count } = await tx.lease.updateMany({ where: lease, data: { expiresAtMs } })
  if (count === 0) throw new LeaseLost(lease)
}

/** An update and not a read, so that the row stays locked until the transaction ends. */
export async function assertHeld(tx: Db, lease: Lease): Promise<void> {
  const sql = 'UPDATE "Lease" SET "token" = "token" WHERE "name" = ? AND "token" = ?'
  const count = await execute(tx, sql, [lease.name, lease.token])
  if (count === 0) throw new LeaseLost(lease)
}

/** Fences out whoever holds the lease, so that a write already on its way does not land. */
export async function revokeLease(tx: Db, name: string): Promise<void> {
  await tx.lease.updateMany({ where: { name }, data: { expiresAtMs: 0, token: { increment: 1 } } })
}
