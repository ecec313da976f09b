// `npm run migration -- NAME` writes the migration that the schema now needs.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { committedMigrations, MIGRATIONS_DIR, missingMigration } from './schema.ts'

const name = process.argv[2]
if (!name || !/^[a-z0-9-]+$/.test(name)) throw new Error('Usage: npm run migration -- some-name')

const sql = await missingMigration()
if (sql === null) {
  console.log('The migrations already match the schema.')
} else {
  const file = join(MIGRATIONS_DIR, `${String(committedMigrations().length + 1).padStart(4, '0')}-${name}.sql`)
  writeFileSync(file, sql)
  console.log(`Wrote ${file}`)
}
await import('./generate.ts')
