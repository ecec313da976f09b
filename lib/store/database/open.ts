import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../errors.ts'
import type { Database } from './database.ts'

export interface Location {
  dataDir: string
  /** PostgreSQL. Without it, the database is a SQLite file in `dataDir`. */
  databaseUrl?: string
}

export function sqliteFile(dataDir: string): string {
  return join(dataDir, 'lagwise.db')
}

export async function openDatabase({ dataDir, databaseUrl }: Location): Promise<Database> {
  if (databaseUrl === undefined) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    return (await import('./sqlite.ts')).openSqlite(sqliteFile(dataDir))
  }
  if (!/^postgres(ql)?:$/.test(URL.parse(databaseUrl)?.protocol ?? '')) {
    throw new UserError(
      'invalid',
      'The database URL must look like postgresql://user:password@host:5432/name, with any @, / or # in the password percent-encoded.',
    )
  }
  return (await import('./postgres.ts')).openPostgres(databaseUrl)
}
