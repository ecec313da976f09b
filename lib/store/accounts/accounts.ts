import { isAPIError } from 'better-auth/api'
import { hashPassword } from 'better-auth/crypto'
import { betterAuth } from 'better-auth/minimal'
import { type Actor, EVERY_RIGHT } from '../../access/grants.ts'
import { UserError } from '../../errors.ts'
import { writeAudit } from '../audit.ts'
import type { Sealed } from '../declarations.ts'
import type { Store } from '../store.ts'
import { FIRST_ADMIN, findLink, issueLink, revokeLinks } from './links.ts'
import { readOidc } from './oidc-settings.ts'
import { authOptions } from './options.ts'
import { createLocalUser, grantsOf, noteSignIn, readUsers, writePassword } from './users.ts'

const SESSION_SECONDS = 14 * 86_400

export interface Credentials {
  email: string
  password: string
}

/** Passwords and sessions. A cookie comes and goes as headers, so that no caller needs to know its form. */
export interface Accounts {
  identify(headers: Headers): Promise<Actor | null>
  /** The `Set-Cookie` values of a new session, or null when the email or password is wrong. */
  signIn(credentials: Credentials): Promise<string[] | null>
  signOut(headers: Headers): Promise<string[]>
  /** For whoever `headers` sign in. That session stays, and their others end. */
  changePassword(headers: Headers, password: string): Promise<void>
  /** Whether nobody has a way to sign in yet. */
  needsSetup(): Promise<boolean>
  issueSetupToken(): Promise<string>
  createFirstAdmin(token: string, person: Credentials & { name: string }): Promise<void>
  /** Whom a one-time link is for, while it is good. */
  invited(token: string): Promise<{ id: string; email: string; name: string } | null>
  /** Uses a one-time link up, and gives the email to sign in with. */
  join(token: string, person: { name: string; password: string }): Promise<string>
}

export function createAccounts(store: Store, publicUrl: string): Accounts {
  const auth = betterAuth({
    ...authOptions(store, publicUrl, SESSION_SECONDS),
    emailAndPassword: { enabled: true, disableSignUp: true },
  })
  return {
    async identify(headers) {
      const user = (await auth.api.getSession({ headers }))?.user
      const grants = user ? await grantsOf(store, user as Parameters<typeof grantsOf>[1]) : []
      return user && grants.length > 0 ? { name: user.email, kind: 'person', userId: user.id, grants } : null
    },
    async signIn(body) {
      try {
        const { headers } = await auth.api.signInEmail({ body, returnHeaders: true })
        await store.write((tx) => noteSignIn(tx, body.email))
        return headers.getSetCookie()
      } catch (error) {
        if (isAPIError(error) && error.statusCode < 500) return null
        throw error
      }
    },
    signOut: async (headers) => (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
    async changePassword(headers, password) {
      const found = await auth.api.getSession({ headers })
      if (!found) throw new UserError('unauthenticated', 'Sign in again first.')
      const { id, email } = found.user
      const hashed = await hashPassword(password)
      await store.write(async (tx) => {
        await writePassword(tx, id, hashed, { keptSessionId: found.session.id })
        await revokeLinks(tx, id)
        await writeAudit(tx, email, Date.now(), { action: 'user.change-password', subject: email })
      })
    },
    needsSetup: () => needsSetup(store),
    issueSetupToken: async () => (await store.write((tx) => issueLink(tx, FIRST_ADMIN, Date.now()))).token,
    createFirstAdmin: (token, person) => createFirstAdmin(store, token, person),
    invited: (token) => invited(store, token),
    join: (token, person) => join(store, token, person),
  }
}

async function needsSetup(sealed: Sealed): Promise<boolean> {
  return (await sealed.db.account.count({ where: { providerId: 'credential' } })) === 0 && !(await readOidc(sealed))
}

async function createFirstAdmin(store: Store, token: string, person: Credentials & { name: string }): Promise<void> {
  const { email, name } = person
  async function requireLink(sealed: Sealed): Promise<void> {
    if ((await findLink(sealed.db, token)) === FIRST_ADMIN && (await needsSetup(sealed))) return
    throw new UserError(
      'unauthenticated',
      'This link is wrong, used or more than a day old. Until there is an admin, Lagwise prints a new one each time it starts.',
    )
  }
  // Checked first too, so that a stranger cannot make the server hash passwords.
  await requireLink(store)
  const hashed = await hashPassword(person.password)
  await store.write(async (db) => {
    await requireLink({ db, vault: store.vault })
    await revokeLinks(db, FIRST_ADMIN)
    // It may have been invited through the API, or belong to an OIDC provider that is no longer declared.
    await db.user.deleteMany({ where: { email } })
    await writePassword(db, await createLocalUser(db, email, EVERY_RIGHT), hashed, { name })
    await writeAudit(db, email, Date.now(), { action: 'user.create', subject: email })
  })
}

async function invited(sealed: Sealed, token: string): ReturnType<Accounts['invited']> {
  const id = await findLink(sealed.db, token)
  const [user] = id ? await readUsers(sealed, { id }) : []
  return user ? { id: user.id, email: user.email, name: user.name } : null
}

async function join(store: Store, token: string, person: { name: string; password: string }): Promise<string> {
  const refusal = new UserError(
    'unauthenticated',
    'This link is wrong, used or more than a day old. Ask for a new one.',
  )
  if (!(await invited(store, token))) throw refusal
  const hashed = await hashPassword(person.password)
  return store.write(async (db) => {
    const user = await invited({ db, vault: store.vault }, token)
    if (!user) throw refusal
    await revokeLinks(db, user.id)
    await writePassword(db, user.id, hashed, { name: person.name })
    await writeAudit(db, user.email, Date.now(), { action: 'user.set-password', subject: user.email })
    return user.email
  })
}
