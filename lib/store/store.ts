import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { exposeDriver } from './direct.ts'
import { type Prisma, PrismaClient } from './generated/sqlite/client.ts'
import { assertHeld, type Lease } from './leases.ts'
import { migrate } from './migrate.ts'
import { SqliteAdapter } from './sqlite.ts'
import { createVault, type Vault } from './vault.ts'

/** What the store's functions run on: `store.db` to read, or the transaction that `store.write` hands out. */
export type Db = Prisma.TransactionClient

export interface Store {
  db: PrismaClient
  vault: Vault
  /**
   * One transaction. `work` uses only `tx` and makes no network call, since every other writer waits for it.
   * With a lease, it writes nothing and throws `LeaseLost` unless that lease is still held.
   */
  write<Result>(work: (tx: Db) => Promise<Result>, lease?: Lease): Promise<Result>
  close(): Promise<void>
}

export interface StoreOptions {
  dataDir: string
  /** Without one, a key is made once and kept beside the database. */
  secretKey?: string
}

const TRANSACTION_LIMITS = { maxWait: 60_000, timeout: 60_000 }

export async function openStore({ dataDir, secretKey }: StoreOptions): Promise<Store> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  const file = join(dataDir, 'lagwise.db')
  // SQLite would create it readable by everyone, and gives its journal the same mode.
  if (!existsSync(file)) writeFileSync(file, '', { mode: 0o600, flag: 'a' })
  const adapter = await SqliteAdapter.open(file)
  await migrate(adapter)
  const db = new PrismaClient({
    adapter: adapter.asFactory(),
    transactionOptions: TRANSACTION_LIMITS,
    queryPlanCacheMaxSize: 300,
  })
  const transact = exposeDriver(db, adapter)
  await db.$connect()
  return {
    db,
    // Under the write lock, so that two processes that start together agree on one key.
    vault: createVault(secretKey ?? (await adapter.alone(async () => keyInFile(join(dataDir, 'secret.key'))))),
    write: (work, lease) =>
      transact(async (tx) => {
        if (lease) await assertHeld(tx, lease)
        return work(tx)
      }),
    close: () => db.$disconnect(),
  }
}

function keyInFile(file: string): string {
  if (!existsSync(file)) writeFileSync(file, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true })
  return readFileSync(file, 'utf8').trim()
}
