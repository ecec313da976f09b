import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../errors.ts'
import { execute, query, type Runner } from './database/direct.ts'
import { createVault, type Vault } from './vault.ts'

const MIN_KEY_LENGTH = 16

function keyFile(dataDir: string): string {
  return join(dataDir, 'secret.key')
}

/** Runs under the write lock, so that processes which start together agree on one key, and a wrong one stops a start. */
export async function unlockVault(tx: Runner, dataDir: string, given: string | undefined): Promise<Vault> {
  if (given !== undefined && given.length < MIN_KEY_LENGTH) {
    throw new UserError(
      'invalid',
      `LAGWISE_SECRET_KEY needs at least ${MIN_KEY_LENGTH} characters. Try: openssl rand -base64 32`,
    )
  }
  const file = keyFile(dataDir)
  const [stored] = await query<{ value: string }>(tx, 'SELECT "value" FROM "Setting" WHERE "key" = ?', ['key-check'])
  if (!stored && given === undefined && !existsSync(file)) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    writeFileSync(file, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true })
  }
  const vault = createVault(given ?? (existsSync(file) ? readFileSync(file, 'utf8').trim() : ''))
  const check = vault.derive('key-check').toString('base64url')
  if (!stored) await execute(tx, 'INSERT INTO "Setting" ("key", "value") VALUES (?, ?)', ['key-check', check])
  else if (stored.value !== check) {
    throw new UserError(
      'conflict',
      `This database was encrypted with another secret key. Restore ${file}, or set LAGWISE_SECRET_KEY to what that file held.`,
    )
  }
  return vault
}
