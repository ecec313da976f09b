import { Prisma } from '../generated/sqlite/client.ts'
import type { Db } from '../store.ts'
import { execute, query, type Value } from './direct.ts'

type Tag<Part, Result> = (parts: TemplateStringsArray, ...values: Part[]) => Promise<Result>

/** `query` as a template tag, for statements that are put together from pieces. */
export function rowsOf<Row>(db: Db): Tag<Value | Prisma.Sql, Row[]> {
  return (parts, ...values) => {
    const whole = Prisma.sql(parts, ...values)
    return query<Row>(db, whole.sql, whole.values as Value[])
  }
}

export function runOn(tx: Db): Tag<Value, number> {
  return (parts, ...values) => execute(tx, parts.join('?'), values)
}
