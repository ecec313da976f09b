import { AsyncLocalStorage } from 'node:async_hooks'
import type { ArgType, SqlDriverAdapter, SqlQuery, SqlQueryable } from '@prisma/driver-adapter-utils'
import type { PrismaClient } from './generated/sqlite/client.ts'
import type { Db } from './store.ts'

// SQL that goes straight to the driver, in the same transaction as Prisma's own queries. Prisma's raw calls turn bytes
// into base64 and JSON and keep them in a cache, which for snapshots and payloads costs more than the database does.

export type Value = string | number | bigint | boolean | Uint8Array | null

const drivers = new WeakMap<Db, SqlQueryable>()
const starting = new AsyncLocalStorage<{ driver?: SqlQueryable }>()
const AS_GIVEN: ArgType = { scalarType: 'unknown', arity: 'scalar' }

/** Lets `execute` and `query` run on the client, and on each transaction that the returned function begins. */
export function exposeDriver(
  client: PrismaClient,
  adapter: SqlDriverAdapter,
): <Result>(work: (tx: Db) => Promise<Result>) => Promise<Result> {
  drivers.set(client, adapter)
  const start = adapter.startTransaction.bind(adapter)
  adapter.startTransaction = async (level) => {
    const slot = starting.getStore()
    const driver = await start(level)
    if (slot) slot.driver ??= driver
    return driver
  }
  return (work) => {
    const slot: { driver?: SqlQueryable } = {}
    return starting.run(slot, () =>
      client.$transaction((tx) => {
        if (slot.driver) drivers.set(tx, slot.driver)
        return work(tx)
      }),
    )
  }
}

/** `sql` has a `?` for each value, and no other. Gives the number of rows changed. */
export function execute(db: Db, sql: string, values: Value[]): Promise<number> {
  return driverOf(db).executeRaw(statement(sql, values))
}

export async function query<Row>(db: Db, sql: string, values: Value[]): Promise<Row[]> {
  const { columnNames, rows } = await driverOf(db).queryRaw(statement(sql, values))
  return rows.map((row) => Object.fromEntries(columnNames.map((name, index) => [name, row[index]])) as Row)
}

function statement(sql: string, args: Value[]): SqlQuery {
  return { sql, args, argTypes: args.map(() => AS_GIVEN) }
}

function driverOf(db: Db): SqlQueryable {
  const driver = drivers.get(db)
  if (!driver) throw new Error('Direct SQL runs on store.db, or inside store.write')
  return driver
}
