// `npm run migration -- NAME` writes, for each dialect, the migration that the schema now needs.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { committedMigrations, currentSchema, DIALECTS, MIGRATED_SCHEMA, migrationSql, migrationsDir } from './schema.ts'

const name = process.argv[2]
if (!name || !/^[a-z0-9-]+$/.test(name)) throw new Error('Usage: npm run migration -- some-name')

const migrated = existsSync(MIGRATED_SCHEMA) ? readFileSync(MIGRATED_SCHEMA, 'utf8') : null
for (const dialect of DIALECTS) {
  const sql = await migrationSql(dialect, migrated, currentSchema())
  if (sql === null) continue
  const file = join(
    migrationsDir(dialect),
    `${String(committedMigrations(dialect).length + 1).padStart(4, '0')}-${name}.sql`,
  )
  mkdirSync(migrationsDir(dialect), { recursive: true })
  writeFileSync(file, sql)
  console.log(`Wrote ${file}`)
}
writeFileSync(MIGRATED_SCHEMA, currentSchema())
await import('./generate.ts')
