import { hash, timingSafeEqual } from 'node:crypto'
import { isIP } from 'node:net'
import { type Actor, EVERY_RIGHT } from '../access/grants.ts'
import { UserError } from '../errors.ts'
import type { Accounts } from '../store/accounts/accounts.ts'
import { identifyToken } from '../store/accounts/tokens.ts'
import type { Store } from '../store/store.ts'

export type Identify = (headers: Headers) => Promise<Actor | null>

/** Another scheme, such as Basic, belongs to a proxy in front of Lagwise. */
export function bearerOf(headers: Headers): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]
}

export function createIdentify(store: Store, accounts: Accounts, adminToken: string | undefined): Identify {
  const digest = (token: string): Buffer => hash('sha256', token, 'buffer')
  return async (headers) => {
    const bearer = bearerOf(headers)
    if (bearer && adminToken && timingSafeEqual(digest(bearer), digest(adminToken)))
      return { name: 'admin token', kind: 'admin-token', userId: null, grants: EVERY_RIGHT }
    const token = bearer ? await identifyToken(store, bearer, Date.now()) : null
    return token ?? (headers.has('cookie') ? accounts.identify(headers) : null)
  }
}

export function requireActor(actor: Actor | null): Actor {
  if (actor) return actor
  throw new UserError(
    'unauthenticated',
    'Sign in, or send a token as "Authorization: Bearer TOKEN". One that has expired or been revoked counts as none.',
  )
}

/** A browser sends its cookie with a request that any page makes, other ports of this host included. */
export function refuseOtherOrigins(headers: Headers, publicUrl: string): void {
  const [origin, site] = [headers.get('origin'), headers.get('sec-fetch-site')]
  const own = new URL(publicUrl)
  if (site === 'same-origin' || origin === own.origin || (origin === null && site === null)) return
  // Under any other name, such as localhost for 127.0.0.1, the page must have come from that same name.
  const host = URL.parse(origin ?? '')?.host
  if (host === headers.get('host') && host !== own.host) return
  throw new UserError(
    'forbidden',
    'This request came from another site. Behind a proxy, set publicUrl to the address that people use.',
  )
}

/** Names with no dot, and those under these endings, are in no outsider's DNS. */
const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|internal)$/

/** A site that points its own name at this address would otherwise count as the same origin (DNS rebinding). */
export function refuseOtherHosts(url: string, publicUrl: string): void {
  const { hostname } = new URL(url)
  if (hostname === new URL(publicUrl).hostname || isIP(hostname) || PRIVATE_NAME.test(hostname)) return
  throw new UserError(
    'forbidden',
    `Lagwise does not know itself as ${hostname}. Set publicUrl in the config file to the address that people use, or send a token.`,
  )
}
