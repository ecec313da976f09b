import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../errors.ts'
import type { Dependencies } from '../services/service.ts'
import type { Credentials } from '../store/accounts/accounts.ts'
import { forgetTries, takeTry } from '../store/accounts/tries.ts'
import { hasPassword } from '../store/accounts/users.ts'

const TRIES = 10
const WINDOW_MS = 60_000
/** Longer than a hash takes, so that the time of a refusal does not say whether the account exists. */
const REFUSE_AFTER_MS = 500

/** Gives a new session's cookies, or null. */
type SignIn = (given: Credentials, knownBrowser: boolean) => Promise<string[] | null>

/**
 * Tries are counted for each email, and apart for browsers that have signed in with it before. So guessing is slow,
 * and locks out neither others nor the person guessed at. An address would not do: behind a proxy all share one.
 */
export function limitTries({ accounts, store, log }: Dependencies): SignIn {
  let own = { sinceMs: Number.NEGATIVE_INFINITY, byKey: new Map<string, number>() }

  /**
   * All processes share this count. Made-up emails stay out of it, since a flood of them would hold the write lock that
   * alerts need. So past it, the answer is the one that a made-up email gets.
   */
  async function signInWithinShared(given: Credentials, key: string): Promise<string[] | null> {
    if (!(await hasPassword(store.db, given.email))) return null
    if (!(await store.write((tx) => takeTry(tx, key, { most: TRIES, forMs: WINDOW_MS, nowMs: Date.now() }))))
      return null
    const cookies = await accounts.signIn(given)
    if (cookies) await store.write((tx) => forgetTries(tx, key))
    return cookies
  }

  return async (given, knownBrowser) => {
    const beganMs = performance.now()
    if (beganMs - own.sinceMs > WINDOW_MS) own = { sinceMs: beganMs, byKey: new Map() }
    const key = hash('sha256', `${knownBrowser} ${given.email}`, 'base64')
    const count = (own.byKey.get(key) ?? 0) + 1
    own.byKey.set(key, count)
    if (count === TRIES + 1) log.warn({ email: given.email }, 'Too many tries to sign in')
    if (count > TRIES) throw new UserError('too-many-requests', 'Too many tries. Wait a minute.')
    const cookies = await signInWithinShared(given, key)
    if (cookies) own.byKey.delete(key)
    else await sleep(Math.max(0, beganMs + REFUSE_AFTER_MS - performance.now()))
    return cookies
  }
}
