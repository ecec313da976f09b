import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { startPostgres } from '../brokers/postgres.ts'
import { until } from '../until.ts'
import { startRelay } from './proxy.ts'

type Undo = () => unknown

/** Lagwise's database, and what can go wrong with it. */
export interface Database {
  kind: 'sqlite' | 'postgres'
  url?: string
  /** Refuses all work. Only a server can. */
  crash?(): Promise<Undo>
  /** Keeps its callers waiting. */
  hang(dataDir: string): Promise<Undo>
  wipe(dataDir: string): Promise<void>
  sizeMb(dataDir: string): Promise<number>
  stop(): Promise<void>
}

export const sqlite: Database = {
  kind: 'sqlite',
  async hang(dataDir: string): Promise<Undo> {
    const other = new Sqlite(join(dataDir, 'lagwise.db'), { timeout: 0 })
    await until(() => other.exec('BEGIN IMMEDIATE'))
    return (): unknown => other.close()
  },
  wipe: async (dataDir) => rmSync(dataDir, { recursive: true }),
  sizeMb: async (dataDir) =>
    readdirSync(dataDir).reduce((sum, name) => sum + statSync(join(dataDir, name)).size, 0) / 1e6,
  async stop(): Promise<void> {},
}

export async function postgres(): Promise<Database> {
  const server = await startPostgres()
  const { host } = new URL(server.url)
  const relay = await startRelay(host)

  async function query(sql: string): Promise<pg.QueryResult> {
    const client = new pg.Client(server.url).on('error', () => {})
    await client.connect()
    return client.query(sql).finally(() => client.end())
  }

  return {
    kind: 'postgres',
    url: server.url.replace(host, relay.address),
    async crash(): Promise<Undo> {
      await server.kill()
      return server.start
    },
    hang: async () => relay.silence(),
    wipe: async () => void (await query('DROP SCHEMA public CASCADE; CREATE SCHEMA public')),
    sizeMb: async () => (await query('SELECT pg_database_size(current_database()) AS bytes')).rows[0].bytes / 1e6,
    async stop(): Promise<void> {
      relay.close()
      await server.stop()
    },
  }
}
