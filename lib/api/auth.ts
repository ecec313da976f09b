import { createHmac } from 'node:crypto'
import { type Context, Hono } from 'hono'
import { generateCookie, getCookie } from 'hono/cookie'
import { z } from 'zod'
import { UserError } from '../errors.ts'
import { type Dependencies, parseInput } from '../services/service.ts'
import { email } from '../services/users/view.ts'
import type { Credentials } from '../store/accounts/accounts.ts'
import { requireActor } from './access.ts'
import { readBody } from './input.ts'
import { limitTries } from './tries.ts'

const MAX_BODY_BYTES = 16 * 1024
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
export function authRoutes(dependencies: Dependencies, publicUrl: string): Hono {
  const { accounts, store } = dependencies
  const signIn = limitTries(dependencies)
  const markFor = (email: string): string =>
    createHmac('sha256', store.vault.derive('browsers')).update(email).digest('base64url')

  const check = (context: Context, given: Credentials): Promise<string[] | null> =>
    signIn(given, getCookie(context, KNOWN_BROWSER.name) === markFor(given.email))

  function signedIn(context: Context, email: string, cookies: string[] | null): Response {
    if (!cookies)
      throw new UserError('unauthenticated', 'The email or password is wrong. After 10 tries, wait a minute.')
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
