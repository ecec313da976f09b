import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3'
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils'
import * as engine from '@prisma/schema-engine-wasm/schema_engine_bg'

export const ROOT = join(import.meta.dirname, '..')
export const MIGRATIONS_DIR = join(ROOT, 'prisma/migrations/sqlite')

function readFolder(folder: string): { path: string; content: string }[] {
  return readdirSync(folder)
    .sort()
    .map((path) => ({ path, content: readFileSync(join(folder, path), 'utf8') }))
}

export function committedMigrations(): { name: string; sql: string }[] {
  return readFolder(MIGRATIONS_DIR).map(({ path, content }) => ({ name: path.replace(/\.sql$/, ''), sql: content }))
}

/**
 * The SQL that takes the committed migrations to the schema, or null when they agree.
 * Prisma's own `migrate` needs an engine that it downloads; the wasm build of that engine ships on npm.
 */
export async function missingMigration(): Promise<string | null> {
  const wasmFile = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg'))
  const wasm = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(wasmFile)), {
    './schema_engine_bg.js': engine as unknown as WebAssembly.ModuleImports,
  })
  ;(engine as unknown as { __wbg_set_wasm(exports: unknown): void }).__wbg_set_wasm(wasm.exports)
  ;(wasm.exports.__wbindgen_start as () => void)()

  const factory = new PrismaBetterSqlite3({ url: ':memory:' })
  const database = await factory.connect()
  for (const { sql } of committedMigrations()) await database.executeScript(sql)
  factory.connect = async () => database

  const files = readFolder(join(ROOT, 'prisma/schema'))
  const schemaEngine = await engine.SchemaEngine.new(
    { datamodels: files.map(({ path, content }): [string, string] => [path, content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(factory),
  )
  const { exitCode, stdout } = await schemaEngine.diff({
    from: { tag: 'schemaDatasource', files, configDir: '.' },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  })
  return exitCode === 0 ? null : (stdout ?? null)
}
