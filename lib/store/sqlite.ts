import { setTimeout as sleep } from 'node:timers/promises'
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3'
import type {
  SqlDriverAdapter,
  SqlDriverAdapterFactory,
  SqlQuery,
  SqlResultSet,
  Transaction,
} from '@prisma/driver-adapter-utils'

const LOCK_WAIT_MS = 30_000

/**
 * Prisma's stock adapter shares one connection, so a plain write can land inside another caller's transaction and
 * vanish with its rollback, and it blocks the thread on another writer's lock. Here reads have a connection of their
 * own, and every write takes its turn in a transaction that waits for the lock without blocking.
 */
export class SqliteAdapter implements SqlDriverAdapter {
  readonly provider = 'sqlite'
  readonly adapterName = 'lagwise-sqlite'
  readonly #reader: SqlDriverAdapter
  readonly #writer: SqlDriverAdapter
  #lastTurn: Promise<void> = Promise.resolve()

  private constructor(reader: SqlDriverAdapter, writer: SqlDriverAdapter) {
    this.#reader = reader
    this.#writer = writer
  }

  static async open(file: string): Promise<SqliteAdapter> {
    const factory = new PrismaBetterSqlite3({ url: file })
    const writer = await factory.connect()
    // FULL: a job records a batch before it acts on the broker, and that record has to outlast a power cut.
    await writer.executeScript(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864; PRAGMA busy_timeout = 0',
    )
    const reader = await factory.connect()
    await reader.executeScript('PRAGMA query_only = ON')
    return new SqliteAdapter(reader, writer)
  }

  asFactory(): SqlDriverAdapterFactory {
    return { provider: this.provider, adapterName: this.adapterName, connect: async () => this }
  }

  queryRaw(query: SqlQuery): Promise<SqlResultSet> {
    if (/^\s*SELECT\b/i.test(query.sql)) return this.#reader.queryRaw(query)
    return this.alone((writer) => writer.queryRaw(query))
  }

  executeRaw(query: SqlQuery): Promise<number> {
    return this.alone((writer) => writer.executeRaw(query))
  }

  executeScript(script: string): Promise<void> {
    return this.alone((writer) => writer.executeScript(script))
  }

  /** Runs `work` on the writing connection, in one transaction. */
  async alone<Result>(work: (writer: SqlDriverAdapter) => Promise<Result>): Promise<Result> {
    const transaction = await this.startTransaction()
    try {
      const result = await work(this.#writer)
      await transaction.commit()
      return result
    } catch (error) {
      await transaction.rollback()
      throw error
    }
  }

  async startTransaction(): Promise<Transaction> {
    const previous = this.#lastTurn
    const turn = Promise.withResolvers<void>()
    this.#lastTurn = turn.promise
    await previous
    try {
      await this.#begin()
    } catch (error) {
      turn.resolve()
      throw error
    }
    return this.#transaction(turn.resolve)
  }

  async dispose(): Promise<void> {
    await this.#lastTurn
    await this.#reader.dispose()
    await this.#writer.dispose()
  }

  async #begin(): Promise<void> {
    const deadlineMs = performance.now() + LOCK_WAIT_MS
    for (;;) {
      try {
        return await this.#writer.executeScript('BEGIN IMMEDIATE')
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadlineMs) throw error
        await sleep(2)
      }
    }
  }

  #transaction(release: () => void): Transaction {
    const writer = this.#writer
    let open = true
    const whileOpen = (): SqlDriverAdapter => {
      if (!open) throw new Error('The transaction has ended')
      return writer
    }
    const end = (): void => {
      open = false
      release()
    }
    const rollback = async (): Promise<void> => {
      if (!open) return
      try {
        await writer.executeScript('ROLLBACK')
      } catch {
        // SQLite has already rolled back, as it does on a full disk.
      }
      end()
    }
    return {
      provider: this.provider,
      adapterName: this.adapterName,
      options: { usePhantomQuery: true },
      queryRaw: async (query) => whileOpen().queryRaw(query),
      executeRaw: async (query) => whileOpen().executeRaw(query),
      rollback,
      commit: async () => {
        try {
          await whileOpen().executeScript('COMMIT')
        } catch (error) {
          await rollback()
          throw error
        }
        end()
      },
    }
  }
}

function isBusy(error: unknown): boolean {
  const code = (error as { cause?: { originalCode?: string } }).cause?.originalCode
  return code?.startsWith('SQLITE_BUSY') ?? false
}
