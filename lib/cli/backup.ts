import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '../errors.ts'
import { formatCount } from '../lag/words.ts'
import { copyStore } from '../store/copy.ts'
import { type Location, sqliteFile } from '../store/database/open.ts'
import { storeOptions } from '../store/store.ts'

const KEY_NOTE =
  'Passwords stay encrypted: the copy needs the same secret.key or LAGWISE_SECRET_KEY, which is not in it.'

export function existing<Given extends Location>(location: Given): Given {
  const file = sqliteFile(location.dataDir)
  if (!location.databaseUrl && !existsSync(file))
    throw new UserError('not-found', `There is no database at ${file}. Check --data-dir.`)
  return location
}

/** From the running install's database, of either kind, into a new data directory. */
export async function backup(dataDir: string, into: string): Promise<string> {
  const from = existing(storeOptions(resolve(dataDir)))
  if (existsSync(sqliteFile(into)))
    throw new UserError('conflict', `${sqliteFile(into)} is already there. Give a new directory.`)
  mkdirSync(into, { recursive: true, mode: 0o700 })
  // What a failure leaves would open as a new install, so the file gets its place only once it is whole.
  const partial = mkdtempSync(join(into, 'partial-'))
  try {
    const rows = await copyStore(from, { dataDir: partial })
    renameSync(sqliteFile(partial), sqliteFile(into))
    return `Copied ${formatCount(rows, 'row')} to ${sqliteFile(into)}.\n${KEY_NOTE}`
  } finally {
    rmSync(partial, { recursive: true })
  }
}

/** From a data directory or a backup, into the PostgreSQL that LAGWISE_DATABASE_URL names. */
export async function copyToPostgres(dataDir: string): Promise<string> {
  const to = storeOptions(resolve(dataDir))
  if (!to.databaseUrl)
    throw new UserError('invalid', 'Set LAGWISE_DATABASE_URL to the empty PostgreSQL database to copy into.')
  return `Copied ${formatCount(await copyStore(existing({ dataDir: to.dataDir }), to), 'row')} to PostgreSQL.\n${KEY_NOTE}`
}
