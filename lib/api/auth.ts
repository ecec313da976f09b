import { createHmac, hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Context, Hono } from 'hono'
import { generateCookie, getCookie } from 'hono/cookie'
import { z } from 'zod'
import { UserError } from '../errors.ts'
import { type Dependencies, parseInput } from '../services/service.ts'
import { email } from '../services/users/view.ts'
import type { Credentials } from '../store/accounts.ts'
import { requireActor } from './access.ts'
import { readBody } from './body.ts'

const MAX_BODY_BYTES = 16 * 1024
const TRIES = 10
const WINDOW_MS = 60_000
/** Longer than a hash takes, so that the time of a refusal does not say whether the account exists. */
const REFUSE_AFTER_MS = 500
const KNOWN_BROWSER = { name: 'lagwise.browser', seconds: 365 * 86_400 }

const name = z.string().trim().min(1, 'A name is needed').max(100)
const token = z.string().max(200)
const typedPassword = z.string().max(128)
const password = typedPassword.min(8, 'Use at least 8 characters')

async function body<Shape extends z.ZodRawShape>(
  { req }: Context,
  shape: Shape,
): Promise<z.output<z.ZodObject<Shape>>> {
  return parseInput(z.object(shape), await readBody(req.raw, MAX_BODY_BYTES))
}

/** The calls that set or end a session. With OIDC's, they are the only ones under /api that need none. */
export function authRoutes({ accounts, store, log }: Dependencies, publicUrl: string): Hono {
  let tries = { sinceMs: Number.NEGATIVE_INFINITY, byKey: new Map<string, number>() }
  const markFor = (email: string): string =>
    createHmac('sha256', store.vault.derive('browsers')).update(email).digest('base64url')

  /**
   * Tries are counted for each email, and apart for browsers that have signed in with it before. So guessing is slow,
   * and locks out neither others nor the person guessed at. An address would not do: behind a proxy all share one.
   */
  async function check(context: Context, given: Credentials): Promise<string[] | null> {
    const beganMs = performance.now()
    if (beganMs - tries.sinceMs > WINDOW_MS) tries = { sinceMs: beganMs, byKey: new Map() }
    const known = getCookie(context, KNOWN_BROWSER.name) === markFor(given.email)
    const key = hash('sha256', `${known} ${given.email}`, 'base64')
    const count = (tries.byKey.get(key) ?? 0) + 1
    tries.byKey.set(key, count)
    if (count === TRIES + 1) log.warn({ email: given.email }, 'Too many tries to sign in')
    if (count > TRIES) throw new UserError('too-many-requests', 'Too many tries. Wait a minute.')
    const cookies = await accounts.signIn(given)
    if (cookies) tries.byKey.delete(key)
    else await sleep(Math.max(0, beganMs + REFUSE_AFTER_MS - performance.now()))
    return cookies
  }

  function signedIn(context: Context, email: string, cookies: string[] | null): Response {
    if (!cookies) throw new UserError('unauthenticated', 'The email or password is wrong.')
    const secure = publicUrl.startsWith('https:')
    const scope = {
      path: '/api/auth',
      httpOnly: true,
      sameSite: 'Strict',
      secure,
      maxAge: KNOWN_BROWSER.seconds,
    } as const
    return withCookies(context, [...cookies, generateCookie(KNOWN_BROWSER.name, markFor(email), scope)])
  }

  return new Hono()
    .post('/sign-in/email', async (context) => {
      const given = await body(context, { email: z.string().trim().toLowerCase().max(320), password: typedPassword })
      return signedIn(context, given.email, await check(context, given))
    })
    .post('/sign-out', async (context) => withCookies(context, await accounts.signOut(context.req.raw.headers)))
    .post('/setup', async (context) => {
      const { token: link, ...person } = await body(context, { token, name, email, password })
      await accounts.createFirstAdmin(link, person)
      return signedIn(context, person.email, await accounts.signIn({ email: person.email, password: person.password }))
    })
    .post('/join', async (context) => {
      const { token: link, ...person } = await body(context, { token, name, password })
      const email = await accounts.join(link, person)
      return signedIn(context, email, await accounts.signIn({ email, password: person.password }))
    })
    .post('/password', async (context) => {
      const { name: email } = requireActor(await accounts.identify(context.req.raw.headers))
      const given = await body(context, { current: typedPassword, password })
      if (!(await check(context, { email, password: given.current }))) {
        const message = 'This is not your present password'
        throw new UserError('invalid', `${message}.`, [{ path: 'current', message }])
      }
      await accounts.changePassword(context.req.raw.headers, given.password)
      return context.json({ ok: true })
    })
}

function withCookies(context: Context, cookies: string[]): Response {
  for (const cookie of cookies) context.header('set-cookie', cookie, { append: true })
  return context.json({ ok: true })
}
