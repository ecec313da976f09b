import { hash } from 'node:crypto'
import pg from 'pg'

function postgresUrl(): string {
  const url = process.env.LAGWISE_TEST_POSTGRES_URL
  if (!url) throw new Error('This suite needs PostgreSQL, and none could be provided.')
  return url
}

export async function runSql(url: string, sql: string) {
  const client = new pg.Client(url)
  await client.connect()
  try {
    return (await client.query(sql)).rows
  } finally {
    await client.end()
  }
}

/** The URL of a database of its own for each `name`, made at first use. */
export async function databaseFor(name: string, serverUrl = postgresUrl()): Promise<string> {
  const database = `test_${hash('sha256', name).slice(0, 16)}`
  const exists = await runSql(serverUrl, `SELECT 1 FROM pg_database WHERE datname = '${database}'`)
  if (exists.length === 0) await runSql(serverUrl, `CREATE DATABASE ${database}`)
  return new URL(database, serverUrl).href
}

/** The same suites run on both dialects. In the `postgres` project, each data directory stands for a database. */
export async function databaseUrlFor(dataDir: string): Promise<string | undefined> {
  return process.env.LAGWISE_TEST_STORE === 'postgres' ? databaseFor(dataDir) : undefined
}
