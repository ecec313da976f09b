import { AsyncLocalStorage } from 'node:async_hooks'
import type { SqlDriverAdapter, SqlQuery, SqlResultSet, Transaction } from '@prisma/driver-adapter-utils'
import type { Database, Dialect, Session } from './database.ts'

/**
 * What Prisma talks to. Its stock SQLite adapter shares one connection, so a plain write can land inside another
 * caller's transaction and vanish with its rollback. Here every write takes its turn in a transaction of its own.
 */
export class Adapter implements SqlDriverAdapter {
  readonly adapterName = 'lagwise'
  readonly provider: Dialect
  readonly #database: Database
  readonly #watcher = new AsyncLocalStorage<(transaction: Transaction) => void>()
  #lastTurn: Promise<void> = Promise.resolve()

  constructor(database: Database) {
    this.provider = database.dialect
    this.#database = database
  }

  queryRaw(query: SqlQuery): Promise<SqlResultSet> {
    if (/^\s*(SELECT|WITH)\b/i.test(query.sql)) return this.#database.reader.queryRaw(query)
    return this.alone((session) => session.queryRaw(query))
  }

  executeRaw(query: SqlQuery): Promise<number> {
    return this.alone((session) => session.executeRaw(query))
  }

  executeScript(script: string): Promise<void> {
    return this.alone((session) => session.script(script))
  }

  /** Runs `work` in one transaction, without Prisma. */
  async alone<Result>(work: (session: Session & Transaction) => Promise<Result>): Promise<Result> {
    const session = await this.#takeTurn()
    try {
      const result = await work(session)
      await session.commit()
      return result
    } catch (error) {
      await session.rollback()
      throw error
    }
  }

  /** Tells `began` of the transaction that Prisma starts for `work`. */
  watching<Result>(began: (transaction: Transaction) => void, work: () => Result): Result {
    return this.#watcher.run(began, work)
  }

  async startTransaction(): Promise<Transaction> {
    const began = this.#watcher.getStore()
    const transaction = await this.#takeTurn()
    began?.(transaction)
    return transaction
  }

  async dispose(): Promise<void> {
    await this.#lastTurn
    await this.#database.close()
  }

  async #takeTurn(): Promise<Session & Transaction> {
    const previous = this.#lastTurn
    const turn = Promise.withResolvers<void>()
    this.#lastTurn = turn.promise
    await previous
    const session = await this.#database.begin().catch((error: unknown) => {
      turn.resolve()
      throw error
    })

    let open = true
    const whileOpen = (): Session => {
      if (!open) throw new Error('The transaction has ended')
      return session
    }
    return {
      provider: this.provider,
      adapterName: this.adapterName,
      options: { usePhantomQuery: true },
      queryRaw: async (query) => whileOpen().queryRaw(query),
      executeRaw: async (query) => whileOpen().executeRaw(query),
      script: async (sql) => whileOpen().script(sql),
      async commit() {
        whileOpen()
        open = false
        try {
          await session.commit()
        } catch (error) {
          await session.rollback()
          throw error
        } finally {
          turn.resolve()
        }
      },
      async rollback() {
        if (!open) return
        open = false
        await session.rollback()
        turn.resolve()
      },
    }
  }
}
