import { existsSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3'
import { bare, type Database, DUMP_PAGE_ROWS, LOCK_WAIT_MS } from './database.ts'

/** One connection reads and one writes. Neither blocks its thread on another process's lock. */
export async function openSqlite(file: string, filling = false): Promise<Database> {
  // SQLite would create it readable by everyone, and gives its journal the same mode.
  if (!existsSync(file)) writeFileSync(file, '', { mode: 0o600, flag: 'a' })
  const factory = new PrismaBetterSqlite3({ url: file })
  const writer = await factory.connect()
  // History rows are a kilobyte or so, and would leave a quarter of each smaller page empty.
  await writer.executeScript('PRAGMA busy_timeout = 0; PRAGMA page_size = 16384')
  // One huge transaction would be written twice through a log, and each page read gets slower as that log grows.
  await whenFree(() => writer.executeScript(`PRAGMA journal_mode = ${filling ? 'DELETE' : 'WAL'}`))
  // FULL: a job records a batch before it acts on the broker, and that record has to outlast a power cut.
  await writer.executeScript('PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864')
  const reader = await factory.connect()
  // Every write empties a reader's cache, so the default 16 MB would hold little that is read twice.
  await reader.executeScript('PRAGMA query_only = ON; PRAGMA cache_size = -4000')

  return {
    dialect: 'sqlite',
    reader,
    async begin() {
      await whenFree(() => writer.executeScript('BEGIN IMMEDIATE'))
      return {
        queryRaw: (query) => writer.queryRaw(query),
        executeRaw: (query) => writer.executeRaw(query),
        script: async (sql) => writer.executeScript(sql),
        commit: async () => writer.executeScript('COMMIT'),
        async rollback() {
          try {
            await writer.executeScript('ROLLBACK')
          } catch {
            // SQLite has already rolled back, as it does on a full disk.
          }
        },
      }
    },
    async *dump(tables) {
      const own = await factory.connect()
      try {
        await own.executeScript('BEGIN')
        for (const table of tables) {
          let after: unknown = -1
          for (;;) {
            const sql = `SELECT rowid, * FROM "${table}" WHERE rowid > ${after} ORDER BY rowid LIMIT ${DUMP_PAGE_ROWS}`
            const { columnNames, rows } = await own.queryRaw(bare(sql))
            if (rows.length === 0) break
            after = rows.at(-1)?.[0]
            yield { table, columns: columnNames.slice(1), rows: rows.map((row) => row.slice(1)) }
          }
        }
      } finally {
        await own.dispose()
      }
    },
    async close() {
      await reader.dispose()
      await writer.dispose()
    },
  }
}

async function whenFree(attempt: () => Promise<void>): Promise<void> {
  const startedMs = performance.now()
  for (;;) {
    try {
      return await attempt()
    } catch (error) {
      const busy = (error as { cause?: { originalCode?: string } }).cause?.originalCode?.startsWith('SQLITE_BUSY')
      const waitedMs = performance.now() - startedMs
      if (!busy || waitedMs > LOCK_WAIT_MS) throw error
      // Often at first, to slip between a busy writer's transactions. Then seldom, since each try leaves an error in
      // the old heap until a full collection.
      await sleep(2 + waitedMs / 100)
    }
  }
}
