import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, UserError } from '../../errors.ts'
import type { Database } from './database.ts'

export interface Location {
  dataDir: string
  /** PostgreSQL. Without it, the database is a SQLite file in `dataDir`. */
  databaseUrl?: string
}

export function sqliteFile(dataDir: string): string {
  return join(dataDir, 'lagwise.db')
}

/** `filling` is for a new file that nothing else reads until it is whole. */
export async function openDatabase({ dataDir, databaseUrl }: Location, filling = false): Promise<Database> {
  if (databaseUrl === undefined) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    const file = sqliteFile(dataDir)
    return (await import('./sqlite.ts')).openSqlite(file, filling).catch((error: unknown) => {
      throw new UserError('unavailable', `Cannot open ${file}: ${messageOf(error)}`)
    })
  }
  if (!/^postgres(ql)?:$/.test(URL.parse(databaseUrl)?.protocol ?? '')) {
    throw new UserError(
      'invalid',
      'The database URL must look like postgresql://user:password@host:5432/name, with any @, / or # in the password percent-encoded.',
    )
  }
  return (await import('./postgres.ts')).openPostgres(databaseUrl)
}
