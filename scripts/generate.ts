// Writes lib/store/generated: the Prisma client, and the migrations as a module so that the bundle carries them.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { committedMigrations, ROOT } from './schema.ts'

const prisma = join(ROOT, 'node_modules/prisma/build/index.js')
execFileSync(process.execPath, [prisma, 'generate', '--schema', 'prisma/schema', '--no-hints'], {
  cwd: ROOT,
  stdio: ['ignore', 'ignore', 'inherit'],
  // Generating never runs the schema engine, but downloads it unless it is told that it has one.
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
})
writeFileSync(
  join(ROOT, 'lib/store/generated/migrations.ts'),
  `export const MIGRATIONS: { name: string; sql: string }[] = ${JSON.stringify(committedMigrations())}\n`,
)
