import type { Prisma } from '../generated/sqlite/client.ts'
import { execute, type Runner, type Value } from './direct.ts'

// Larger batches are no faster.
const ROWS_PER_STATEMENT = 300

/** Several times faster than `createMany`. `table`, the rows' keys and `onConflict` are SQL: never pass input there. */
export async function insertRows(
  tx: Runner,
  table: Prisma.ModelName,
  rows: Record<string, Value>[],
  onConflict = '',
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {})
  const into = `INSERT INTO "${table}" (${columns.map((column) => `"${column}"`).join(', ')})`
  const tuple = `(${columns.map(() => '?').join(',')})`
  for (let from = 0; from < rows.length; from += ROWS_PER_STATEMENT) {
    const batch = rows.slice(from, from + ROWS_PER_STATEMENT)
    const values: Value[] = []
    for (const row of batch) for (const column of columns) values.push(row[column] ?? null)
    await execute(tx, `${into} VALUES ${batch.map(() => tuple).join(',')} ${onConflict}`, values)
  }
}

// SQLite, as Prisma drives it, takes fewer than 1,000 parameters in a statement.
const VALUES_PER_LIST = 900

/** Runs a query with an `IN` list over any number of values. */
export async function inGroups<Item, Result>(
  items: Item[],
  query: (group: Item[]) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  for (let from = 0; from < items.length; from += VALUES_PER_LIST) {
    results.push(await query(items.slice(from, from + VALUES_PER_LIST)))
  }
  return results
}
