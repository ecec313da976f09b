import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bindMigrationAwareSqlAdapterFactory, type SqlDriverAdapter } from '@prisma/driver-adapter-utils'
import * as engine from '@prisma/schema-engine-wasm/schema_engine_bg'
import type { Dialect } from '../lib/store/database/database.ts'

export const ROOT = join(import.meta.dirname, '..')
export const DIALECTS: Dialect[] = ['sqlite', 'postgres']
/** The schema as it stood when the last migration was written. */
export const MIGRATED_SCHEMA = join(ROOT, 'prisma/migrations/migrated.prisma')

export function migrationsDir(dialect: Dialect): string {
  return join(ROOT, 'prisma/migrations', dialect)
}

function readFolder(folder: string): { name: string; text: string }[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : []
  return names.map((name) => ({ name, text: readFileSync(join(folder, name), 'utf8') }))
}

export function committedMigrations(dialect: Dialect): { name: string; sql: string }[] {
  return readFolder(migrationsDir(dialect)).map(({ name, text }) => ({ name: name.replace(/\.sql$/, ''), sql: text }))
}

export function currentSchema(): string {
  return readFolder(join(ROOT, 'prisma/schema'))
    .map(({ text }) => text)
    .join('\n')
}

export function inDialect(schema: string, dialect: Dialect): string {
  return schema.replace(/provider = "sqlite"/, `provider = "${dialect === 'postgres' ? 'postgresql' : 'sqlite'}"`)
}

let wasm: WebAssembly.Instance | undefined

/** Prisma's own `migrate` needs an engine that it downloads. The wasm build of that engine ships on npm. */
function loadEngine(): void {
  if (wasm) return
  const file = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg'))
  wasm = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file)), {
    './schema_engine_bg.js': engine as unknown as WebAssembly.ModuleImports,
  })
  ;(engine as unknown as { __wbg_set_wasm(exports: unknown): void }).__wbg_set_wasm(wasm.exports)
  ;(wasm.exports.__wbindgen_start as () => void)()
}

/** The SQL that takes one schema, or an empty database, to another. Null when they agree. */
export async function migrationSql(dialect: Dialect, from: string | null, to: string): Promise<string | null> {
  loadEngine()
  const files = (schema: string): { path: string; content: string }[] => [
    { path: 'schema.prisma', content: inDialect(schema, dialect) },
  ]
  // The engine asks for a connection, but comparing two schemas reads nothing from it.
  const names = { provider: dialect, adapterName: 'none' }
  const nothing = { columnNames: [], columnTypes: [], rows: [] }
  const connection = {
    ...names,
    queryRaw: async () => nothing,
    executeRaw: async () => 0,
    executeScript: async () => {},
    startTransaction: async () => {},
    dispose: async () => {},
  }
  const connect = async (): Promise<SqlDriverAdapter> => connection as unknown as SqlDriverAdapter
  const schemaEngine = await engine.SchemaEngine.new(
    { datamodels: [['schema.prisma', inDialect(to, dialect)]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory({ ...names, connect, connectToShadowDb: connect }),
  )
  const { exitCode, stdout = '' } = await schemaEngine.diff({
    from: from === null ? { tag: 'empty' } : { tag: 'schemaDatamodel', files: files(from) },
    to: { tag: 'schemaDatamodel', files: files(to) },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  })
  if (exitCode === 0 || !stdout) return null
  // Text sorts by its bytes, as it does on SQLite, whatever the database's locale. The schema is the connection's own.
  return dialect === 'sqlite'
    ? stdout
    : stdout
        .replace(/-- CreateSchema\n.*\n\n/, '')
        .replaceAll('"public".', '')
        .replace(/\bTEXT\b/g, 'TEXT COLLATE "C"')
}
