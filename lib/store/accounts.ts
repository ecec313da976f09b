import { hash, randomBytes, randomUUID } from 'node:crypto'
import { prismaAdapter } from 'better-auth/adapters/prisma'
import { isAPIError } from 'better-auth/api'
import { hashPassword } from 'better-auth/crypto'
import { betterAuth } from 'better-auth/minimal'
import { UserError } from '../errors.ts'
import { writeAudit } from './audit.ts'
import type { Store } from './store.ts'

const SETUP = 'first-admin'
const SETUP_LINK_MS = 24 * 3_600_000
const SESSION_SECONDS = 14 * 86_400

export interface Credentials {
  email: string
  password: string
}

/** People and their sessions. A cookie comes and goes as headers, so that no caller needs to know its form. */
export interface Accounts {
  identify(headers: Headers): Promise<{ email: string; role: string } | null>
  /** The `Set-Cookie` values of a new session, or null when the email or password is wrong. */
  signIn(credentials: Credentials): Promise<string[] | null>
  signOut(headers: Headers): Promise<string[]>
  needsSetup(): Promise<boolean>
  /** A token that can create the first admin, once. Only its hash is kept. */
  issueSetupToken(): Promise<string>
  createFirstAdmin(token: string, person: Credentials & { name: string }): Promise<void>
}

export function createAccounts(store: Store, publicUrl: string): Accounts {
  const auth = betterAuth({
    baseURL: new URL(publicUrl).origin,
    secret: store.vault.derive('sessions').toString('base64'),
    database: prismaAdapter(store.db, { provider: store.dialect === 'postgres' ? 'postgresql' : 'sqlite' }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: { additionalFields: { role: { type: 'string', input: false } } },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    advanced: { cookiePrefix: 'lagwise', useSecureCookies: publicUrl.startsWith('https:') },
    logger: { disabled: true },
    telemetry: { enabled: false },
  })
  return {
    identify: async (headers) => (await auth.api.getSession({ headers }))?.user ?? null,
    async signIn(body) {
      try {
        return (await auth.api.signInEmail({ body, returnHeaders: true })).headers.getSetCookie()
      } catch (error) {
        if (isAPIError(error) && error.statusCode < 500) return null
        throw error
      }
    },
    signOut: async (headers) => (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
    needsSetup: async () => (await store.db.user.count()) === 0,
    issueSetupToken: () => issueSetupToken(store),
    createFirstAdmin: (token, person) => createFirstAdmin(store, token, person),
  }
}

async function issueSetupToken(store: Store): Promise<string> {
  const token = randomBytes(24).toString('base64url')
  const now = new Date()
  const expiresAt = new Date(now.getTime() + SETUP_LINK_MS)
  await store.write((tx) =>
    tx.verification.create({
      data: {
        id: randomUUID(),
        identifier: SETUP,
        value: hash('sha256', token),
        expiresAt,
        createdAt: now,
        updatedAt: now,
      },
    }),
  )
  return token
}

async function createFirstAdmin(store: Store, token: string, person: Credentials & { name: string }): Promise<void> {
  const now = new Date()
  const valid = { identifier: SETUP, value: hash('sha256', token), expiresAt: { gt: now } }
  const refusal = new UserError(
    'unauthenticated',
    'This link is wrong, used or more than a day old. Until there is an admin, Lagwise prints a new one each time it starts.',
  )
  // Checked first too, so that a stranger cannot make the server hash passwords.
  if (!(await store.db.verification.findFirst({ where: valid }))) throw refusal
  const password = await hashPassword(person.password)
  await store.write(async (tx) => {
    if ((await tx.verification.deleteMany({ where: valid })).count === 0 || (await tx.user.count()) > 0) throw refusal
    await tx.verification.deleteMany({ where: { identifier: SETUP } })
    const id = randomUUID()
    const times = { createdAt: now, updatedAt: now }
    const email = person.email.toLowerCase()
    await tx.user.create({ data: { id, name: person.name, email, emailVerified: false, role: 'admin', ...times } })
    await tx.account.create({
      data: { id: randomUUID(), accountId: id, providerId: 'credential', userId: id, password, ...times },
    })
    await writeAudit(tx, email, now.getTime(), { action: 'user.create', subject: email })
  })
}
