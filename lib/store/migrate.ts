import { UserError } from '../errors.ts'
import { MIGRATIONS } from './generated/migrations.ts'
import type { SqliteAdapter } from './sqlite.ts'

/** Applies what is missing in one transaction, so that a crash or a second process sees all of it or none. */
export async function migrate(adapter: SqliteAdapter): Promise<void> {
  await adapter.alone(async (writer) => {
    await writer.executeScript('CREATE TABLE IF NOT EXISTS "_migration" ("name" TEXT PRIMARY KEY)')
    const { rows } = await writer.queryRaw({ sql: 'SELECT "name" FROM "_migration"', args: [], argTypes: [] })
    const applied = rows.map(([name]) => String(name))
    const stranger = applied.find((name) => !MIGRATIONS.some((migration) => migration.name === name))
    if (stranger !== undefined) {
      throw new UserError(
        'conflict',
        `This database was written by a newer Lagwise (it has migration ${stranger}). Upgrade Lagwise, or restore a backup.`,
      )
    }
    for (const { name, sql } of MIGRATIONS.filter((migration) => !applied.includes(migration.name))) {
      await writer.executeScript(sql)
      await writer.executeRaw({
        sql: 'INSERT INTO "_migration" ("name") VALUES (?)',
        args: [name],
        argTypes: [{ scalarType: 'string', arity: 'scalar' }],
      })
    }
  })
}
