import { hash, timingSafeEqual } from 'node:crypto'
import { UserError } from '../errors.ts'
import { type Actor, ROLES } from '../services/service.ts'
import type { Accounts } from '../store/accounts.ts'

export type Identify = (headers: Headers) => Promise<Actor | null>

export function createIdentify(accounts: Accounts, adminToken: string | undefined): Identify {
  const digest = (token: string): Buffer => hash('sha256', token, 'buffer')
  return async (headers) => {
    // Another scheme, such as Basic, belongs to a proxy in front of Lagwise.
    const bearer = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]
    if (bearer && adminToken && timingSafeEqual(digest(bearer), digest(adminToken)))
      return { name: 'admin token', role: 'admin' }
    const person = headers.has('cookie') ? await accounts.identify(headers) : null
    const role = ROLES.find((known) => known === person?.role)
    return person && role ? { name: person.email, role } : null
  }
}

export function requireActor(actor: Actor | null): Actor {
  if (!actor) throw new UserError('unauthenticated', 'Sign in, or send a token as "Authorization: Bearer TOKEN".')
  return actor
}

/** A browser sends its cookie with a request that any page makes, other ports of this host included. */
export function refuseOtherOrigins(headers: Headers, publicUrl: string): void {
  const origin = headers.get('origin')
  if (origin === null || headers.get('sec-fetch-site') === 'same-origin') return
  if (origin === new URL(publicUrl).origin || URL.parse(origin)?.host === headers.get('host')) return
  throw new UserError(
    'forbidden',
    'This request came from another site. Behind a proxy, set publicUrl to the address that people use.',
  )
}
