// Writes lib/store/generated: a Prisma client per dialect, and the migrations as a module so that the bundle has them.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { committedMigrations, currentSchema, DIALECTS, inDialect, ROOT } from './schema.ts'

const generated = join(ROOT, 'lib/store/generated')
mkdirSync(generated, { recursive: true })
for (const dialect of DIALECTS) {
  const schema = join(generated, `${dialect}.prisma`)
  writeFileSync(schema, inDialect(currentSchema(), dialect).replace(/output += ".*"/, `output = "${dialect}"`))
  execFileSync(process.execPath, [join(ROOT, 'node_modules/prisma/build/index.js'), 'generate', '--schema', schema], {
    cwd: ROOT,
    stdio: 'pipe',
    // Generating never runs the schema engine, but downloads it unless it is told that it has one.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
  })
}
const migrations = Object.fromEntries(DIALECTS.map((dialect) => [dialect, committedMigrations(dialect)]))
writeFileSync(join(generated, 'migrations.ts'), `export const MIGRATIONS = ${JSON.stringify(migrations)}\n`)
