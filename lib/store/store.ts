import type { Transaction } from '@prisma/driver-adapter-utils'
import { Adapter } from './database/adapter.ts'
import type { Dialect } from './database/database.ts'
import { bindDriver } from './database/direct.ts'
import { migrate } from './database/migrate.ts'
import { type Location, openDatabase } from './database/open.ts'
import type { Prisma, PrismaClient } from './generated/sqlite/client.ts'
import { assertHeld, type Lease } from './leases.ts'
import { unlockVault } from './secret-key.ts'
import type { Vault } from './vault.ts'

/** What the store's functions run on: `store.db` to read, or the transaction that `store.write` hands out. */
export type Db = Prisma.TransactionClient

/** The rows to read of a list that is sorted by a key, the newest first. */
export interface LogWindow {
  skip: number
  take: number
  /** Rows with a later key are left out, and not counted. */
  newestKey?: number
}

export interface Store {
  dialect: Dialect
  db: PrismaClient
  vault: Vault
  /**
   * One transaction. `work` uses only `tx` and makes no network call, since every other writer waits for it.
   * With a lease, it writes nothing and throws `LeaseLost` unless that lease is still held.
   */
  write<Result>(work: (tx: Db) => Promise<Result>, lease?: Lease): Promise<Result>
  close(): Promise<void>
}

export interface StoreOptions extends Location {
  /** Without one, a key is made once and kept in the data directory. */
  secretKey?: string
}

// The two clients come from one schema, so the SQLite one's types serve for both.
const CLIENTS: Record<Dialect, () => Promise<{ PrismaClient: unknown }>> = {
  sqlite: () => import('./generated/sqlite/client.ts'),
  postgres: () => import('./generated/postgres/client.ts'),
}

export function storeOptions(dataDir: string, env = process.env): StoreOptions {
  return {
    dataDir,
    databaseUrl: env.LAGWISE_DATABASE_URL || undefined,
    secretKey: env.LAGWISE_SECRET_KEY?.trim() || undefined,
  }
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const adapter = new Adapter(await openDatabase(options))
  try {
    await migrate(adapter)
    return await connect(adapter, await adapter.alone((tx) => unlockVault(tx, options.dataDir, options.secretKey)))
  } catch (error) {
    await adapter.dispose()
    throw error
  }
}

async function connect(adapter: Adapter, vault: Vault): Promise<Store> {
  const { provider, adapterName } = adapter
  const Client = (await CLIENTS[provider]()).PrismaClient as typeof PrismaClient
  const db = new Client({
    adapter: { provider, adapterName, connect: async () => adapter },
    transactionOptions: { maxWait: 60_000, timeout: 60_000 },
    queryPlanCacheMaxSize: 300,
  })
  bindDriver(db, adapter)
  await db.$connect()
  return {
    dialect: provider,
    db,
    vault,
    write(work, lease) {
      const began = Promise.withResolvers<Transaction>()
      return adapter.watching(began.resolve, () =>
        db.$transaction(async (tx) => {
          bindDriver(tx, await began.promise)
          if (lease) await assertHeld(tx, lease)
          return work(tx)
        }),
      )
    },
    close: () => db.$disconnect(),
  }
}
