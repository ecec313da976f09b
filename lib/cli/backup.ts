import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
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
  return `Copied ${formatCount(await copyStore(from, { dataDir: into }), 'row')} to ${sqliteFile(into)}.\n${KEY_NOTE}`
}

/** From a data directory or a backup, into the PostgreSQL that LAGWISE_DATABASE_URL names. */
export async function copyToPostgres(dataDir: string): Promise<string> {
  const to = storeOptions(resolve(dataDir))
  if (!to.databaseUrl)
    throw new UserError('invalid', 'Set LAGWISE_DATABASE_URL to the empty PostgreSQL database to copy into.')
  return `Copied ${formatCount(await copyStore(existing({ dataDir: to.dataDir }), to), 'row')} to PostgreSQL.\n${KEY_NOTE}`
}
