import { Prisma } from './generated/sqlite/client.ts'
import type { Db } from './store.ts'

type Value = string | number | bigint | boolean | Uint8Array | null

// Larger batches are no faster, and Prisma holds on to their parameters.
const ROWS_PER_STATEMENT = 300

/** Several times faster than `createMany`. `table`, the rows' keys and `onConflict` are SQL: never pass input there. */
export async function insertRows(
  tx: Db,
  table: Prisma.ModelName,
  rows: Record<string, Value>[],
  onConflict = '',
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {})
  const into = Prisma.raw(`"${table}" (${columns.map((column) => `"${column}"`).join(', ')})`)
  for (let from = 0; from < rows.length; from += ROWS_PER_STATEMENT) {
    const values = rows
      .slice(from, from + ROWS_PER_STATEMENT)
      .map((row) => Prisma.sql`(${Prisma.join(columns.map((column) => row[column]))})`)
    await tx.$executeRaw`INSERT INTO ${into} VALUES ${Prisma.join(values)} ${Prisma.raw(onConflict)}`
  }
}
