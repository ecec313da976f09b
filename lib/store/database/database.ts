import type { SqlQueryable } from '@prisma/driver-adapter-utils'

export type Dialect = 'sqlite' | 'postgres'

export type Statements = Pick<SqlQueryable, 'queryRaw' | 'executeRaw'>

/** An open transaction. */
export interface Session extends Statements {
  script(sql: string): Promise<void>
  commit(): Promise<void>
  /** Never throws: a transaction that cannot be rolled back is already gone. */
  rollback(): Promise<void>
}

/** What differs between SQLite and PostgreSQL. */
export interface Database {
  dialect: Dialect
  reader: Statements
  /** Waits for the one write lock, which all processes share, and holds it until the session ends. */
  begin(): Promise<Session>
  /** Every row of these tables as they stood at one moment, a page at a time. Writers go on meanwhile. */
  dump(tables: readonly string[]): AsyncIterable<{ table: string; columns: string[]; rows: unknown[][] }>
  close(): Promise<void>
}

export const LOCK_WAIT_MS = 30_000
export const DUMP_PAGE_ROWS = 100

export function bare(sql: string): Parameters<Statements['queryRaw']>[0] {
  return { sql, args: [], argTypes: [] }
}
