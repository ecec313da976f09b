import { UserError } from '../../errors.ts'
import { MIGRATIONS } from '../generated/migrations.ts'
import type { Adapter } from './adapter.ts'
import { execute, query } from './direct.ts'

/** Applies what is missing in one transaction, so that a crash or a second process sees all of it or none. */
export async function migrate(adapter: Adapter): Promise<void> {
  const migrations = MIGRATIONS[adapter.provider]
  await adapter.alone(async (session) => {
    await session.script('CREATE TABLE IF NOT EXISTS "_migration" ("name" TEXT PRIMARY KEY)')
    const applied = (await query<{ name: string }>(session, 'SELECT "name" FROM "_migration"', [])).map(
      ({ name }) => name,
    )
    const stranger = applied.find((name) => !migrations.some((migration) => migration.name === name))
    if (stranger !== undefined) {
      throw new UserError(
        'conflict',
        `This database was written by a newer Lagwise (it has migration ${stranger}). Upgrade Lagwise, or restore a backup.`,
      )
    }
    for (const { name, sql } of migrations.filter((migration) => !applied.includes(migration.name))) {
      await session.script(sql)
      await execute(session, 'INSERT INTO "_migration" ("name") VALUES (?)', [name])
    }
  })
}
