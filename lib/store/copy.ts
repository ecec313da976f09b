import { UserError } from '../errors.ts'
import { Adapter } from './database/adapter.ts'
import { insertRows } from './database/bulk.ts'
import type { Session } from './database/database.ts'
import { query, type Runner, type Value } from './database/direct.ts'
import { migrate } from './database/migrate.ts'
import { type Location, openDatabase } from './database/open.ts'
import { MIGRATIONS } from './generated/migrations.ts'
import { ModelName } from './generated/sqlite/internal/prismaNamespaceBrowser.ts'

// Leases belong to the processes that run on the original.
const TABLES = Object.values(ModelName).filter((table) => table !== 'Lease')

/**
 * Copies a whole store, as it stood at one moment, into an empty one of either dialect: all of it or none.
 * Secrets stay encrypted, so the copy needs the same secret key. Gives the number of rows.
 */
export async function copyStore(from: Location, to: Location): Promise<number> {
  const source = await openDatabase(from)
  const target = new Adapter(await openDatabase(to, true))
  try {
    await requireSameVersion(new Adapter(source))
    await migrate(target)
    return await target.alone(async (session) => {
      await requireEmpty(session)
      let copied = 0
      for await (const { table, columns, rows } of source.dump(TABLES)) {
        const records = rows.map((row) =>
          Object.fromEntries(columns.map((column, index) => [column, row[index] as Value])),
        )
        await insertRows(session, table as ModelName, records)
        copied += rows.length
      }
      if (target.provider === 'postgres') await advanceSequences(session)
      return copied
    })
  } finally {
    await Promise.all([source.close(), target.dispose()])
  }
}

/** Migrating the original here would upgrade it under the older Lagwise that may still be running on it. */
async function requireSameVersion(source: Adapter): Promise<void> {
  const applied = await query<{ name: string }>(source, 'SELECT "name" FROM "_migration"', []).catch(() => [])
  if (applied.length === 0) throw new UserError('not-found', 'No Lagwise data can be read from the database to copy.')
  const known = MIGRATIONS[source.provider].map(({ name }) => name)
  if (applied.length !== known.length || applied.some(({ name }) => !known.includes(name))) {
    throw new UserError(
      'conflict',
      'The database to copy was last opened by another version of Lagwise. Use that version, or upgrade it first by starting this one on it.',
    )
  }
}

async function requireEmpty(session: Runner): Promise<void> {
  for (const table of TABLES) {
    if ((await query(session, `SELECT 1 AS "found" FROM "${table}" LIMIT 1`, [])).length > 0) {
      throw new UserError('conflict', 'The database to copy into has been used by Lagwise. Give an empty one.')
    }
  }
}

/** PostgreSQL does not count ids that were inserted by value. */
async function advanceSequences(session: Session & Runner): Promise<void> {
  const serials = await query<{ table: string }>(
    session,
    `SELECT table_name::text AS "table" FROM information_schema.columns
     WHERE table_schema = current_schema() AND column_name = 'id' AND column_default LIKE 'nextval%'`,
    [],
  )
  for (const { table } of serials.filter((serial) => TABLES.some((own) => own === serial.table))) {
    await session.script(`SELECT setval(pg_get_serial_sequence('"${table}"', 'id'), max("id")) FROM "${table}"`)
  }
}
