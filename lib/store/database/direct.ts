import { type ArgType, ColumnTypeEnum, type SqlQuery, type SqlQueryable } from '@prisma/driver-adapter-utils'
import type { Db } from '../store.ts'

// SQL that goes straight to the driver, in the same transaction as Prisma's own queries. Prisma's raw calls turn bytes
// into base64 and JSON and keep them in a cache, which for snapshots and payloads costs more than the database does.

export type Value = string | number | bigint | boolean | Uint8Array | null

export type Runner = Db | SqlQueryable

const drivers = new WeakMap<object, SqlQueryable>()
const AS_GIVEN: ArgType = { scalarType: 'unknown', arity: 'scalar' }
const WIDE_NUMBERS: number[] = [ColumnTypeEnum.Int64, ColumnTypeEnum.Numeric]

export function bindDriver(db: Db, driver: SqlQueryable): void {
  drivers.set(db, driver)
}

/** `sql` suits both dialects, and has a `?` for each value and no other. Gives the number of rows changed. */
export function execute(db: Runner, sql: string, values: Value[]): Promise<number> {
  const driver = driverOf(db)
  return driver.executeRaw(statement(driver, sql, values))
}

/** An integer comes as a number, or as text if it is too large for one. */
export async function query<Row>(db: Runner, sql: string, values: Value[]): Promise<Row[]> {
  const driver = driverOf(db)
  const { columnNames, columnTypes, rows } = await driver.queryRaw(statement(driver, sql, values))
  const read = (value: unknown, column: number): unknown =>
    typeof value === 'string' && WIDE_NUMBERS.includes(columnTypes[column] ?? -1) && Number.isSafeInteger(Number(value))
      ? Number(value)
      : value
  return rows.map(
    (row) => Object.fromEntries(columnNames.map((name, column) => [name, read(row[column], column)])) as Row,
  )
}

function statement({ provider }: SqlQueryable, sql: string, args: Value[]): SqlQuery {
  let count = 0
  return {
    sql: provider === 'postgres' ? sql.replaceAll('?', () => `$${++count}`) : sql,
    args,
    argTypes: args.map(() => AS_GIVEN),
  }
}

function driverOf(db: Runner): SqlQueryable {
  return drivers.get(db) ?? (db as SqlQueryable)
}
