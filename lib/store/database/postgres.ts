import { Socket } from 'node:net'
import { PrismaPg } from '@prisma/adapter-pg'
import { ColumnTypeEnum, type SqlDriverAdapter, type SqlQuery } from '@prisma/driver-adapter-utils'
import { messageOf, UserError } from '../../errors.ts'
import { bare, type Database, DUMP_PAGE_ROWS, LOCK_WAIT_MS, type Session } from './database.ts'

// Any number would do, so long as every Lagwise agrees on it.
const WRITE_LOCK = 0x6c616777

// A process that freezes inside a transaction is cut off well before the others' leases run out.
const FROZEN_MS = 8000

// Longer than any wait for the lock. After a failover, TCP alone takes a quarter of an hour to give up on a statement.
const SILENT_MS = 45_000

/**
 * Writers take turns here as they do on SQLite, under an advisory lock, so that a transaction which reads and then
 * writes means the same on both.
 */
export async function openPostgres(connectionString: string, silentMs = SILENT_MS): Promise<Database> {
  let scriptsRunning = 0
  function stream(): Socket {
    const socket = new Socket()
    return socket.setTimeout(silentMs).on('timeout', () => {
      if (scriptsRunning > 0) socket.setTimeout(silentMs)
      else socket.destroy(new Error(`PostgreSQL has said nothing for ${silentMs / 1000} s`))
    })
  }

  const pool = await new PrismaPg({
    connectionString,
    application_name: 'lagwise',
    max: 8,
    connectionTimeoutMillis: 10_000,
    stream,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  }).connect()
  await pool.queryRaw(bare('SELECT 1')).catch(async (error: unknown) => {
    await pool.dispose()
    const { host, pathname } = new URL(connectionString)
    const { kind, reason, originalMessage } = (error as { cause?: Record<string, string | undefined> }).cause ?? {}
    const unreachable = 'its name does not resolve, or nothing listens there'
    const cause = kind === 'DatabaseNotReachable' ? unreachable : (reason ?? originalMessage ?? messageOf(error))
    throw new UserError('unavailable', `Cannot open the PostgreSQL database at ${host}${pathname}: ${cause}`)
  })

  return {
    dialect: 'postgres',
    reader: { queryRaw: (query) => pool.queryRaw(withoutNul(query)), executeRaw: (query) => pool.executeRaw(query) },
    async begin() {
      const session = await startSession(
        pool,
        `SET LOCAL idle_in_transaction_session_timeout = ${FROZEN_MS}; SET LOCAL lock_timeout = ${LOCK_WAIT_MS};
         SELECT pg_advisory_xact_lock(${WRITE_LOCK})`,
      )
      return {
        ...session,
        // A migration may rightly take any time.
        script(sql) {
          scriptsRunning++
          return session.script(sql).finally(() => scriptsRunning--)
        },
      }
    },
    async *dump(tables) {
      const session = await startSession(pool, 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY')
      try {
        for (const table of tables) {
          await session.script(`DECLARE dump NO SCROLL CURSOR FOR SELECT * FROM "${table}"`)
          for (;;) {
            const { columnNames, columnTypes, rows } = await session.queryRaw(bare(`FETCH ${DUMP_PAGE_ROWS} FROM dump`))
            if (rows.length === 0) break
            const inFull = (value: unknown, column: number): unknown =>
              columnTypes[column] === ColumnTypeEnum.DateTime && typeof value === 'string' ? timeInFull(value) : value
            yield { table, columns: columnNames, rows: rows.map((row) => row.map(inFull)) }
          }
          await session.script('CLOSE dump')
        }
      } finally {
        await session.rollback()
      }
    },
    close: () => pool.dispose(),
  }
}

/** PostgreSQL drops a time's trailing zeros, and SQLite compares times as text. */
function timeInFull(time: string): string {
  return new Date(time).toISOString().replace('Z', '+00:00')
}

async function startSession(pool: SqlDriverAdapter, opening: string): Promise<Session> {
  const transaction = await pool.startTransaction()
  let failure: unknown = null
  const noting = <Result>(statement: Promise<Result>): Promise<Result> =>
    statement.catch((error: unknown) => {
      failure ??= error
      throw error
    })
  const session: Session = {
    queryRaw: (query) => noting(transaction.queryRaw(withoutNul(query))),
    executeRaw: (query) => noting(transaction.executeRaw(withoutNul(query))),
    script: async (sql) => void (await session.executeRaw(bare(sql))),
    async commit() {
      // After an error, PostgreSQL answers COMMIT by rolling back, and reports success.
      if (failure) throw failure
      await session.script('COMMIT')
      await transaction.commit()
    },
    async rollback() {
      await session.script('ROLLBACK').catch(() => {})
      await transaction.rollback()
    },
  }
  await session.script(opening).catch(async (error: unknown) => {
    await session.rollback()
    throw error
  })
  return session
}

/** PostgreSQL refuses NUL in text. What must be kept exactly is stored as bytes or JSON, so this touches only labels. */
function withoutNul(query: SqlQuery): SqlQuery {
  const hasNul = (value: unknown): value is string => typeof value === 'string' && value.includes('\0')
  if (!query.args.some(hasNul)) return query
  return { ...query, args: query.args.map((value) => (hasNul(value) ? value.replaceAll('\0', '\uFFFD') : value)) }
}
