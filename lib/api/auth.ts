import { Hono } from 'hono'
import { z } from 'zod'
import { UserError } from '../errors.ts'
import { parseInput } from '../services/service.ts'
import type { Accounts, Credentials } from '../store/accounts.ts'
import { readBody } from './body.ts'

const MAX_BODY_BYTES = 16 * 1024
const TRIES = 10
const TRIES_IN_ALL = 300
const WINDOW_MS = 60_000

const credentials = z.object({ email: z.string().trim().toLowerCase().max(320), password: z.string().max(128) })

const firstAdmin = z.object({
  token: z.string().max(200),
  name: z.string().trim().min(1, 'A name is needed').max(100),
  email: z.string().trim().pipe(z.email('Expected an email address').max(320)),
  password: z.string().min(8, 'Use at least 8 characters').max(128),
})

/** The only calls under /api that need no session: they are how one is had. */
export function authRoutes(accounts: Accounts): Hono {
  let tries = { sinceMs: 0, inAll: 0, byEmail: new Map<string, number>() }

  async function signIn(given: Credentials): Promise<Response> {
    if (performance.now() - tries.sinceMs > WINDOW_MS)
      tries = { sinceMs: performance.now(), inAll: 0, byEmail: new Map() }
    const own = (tries.byEmail.get(given.email) ?? 0) + 1
    if (own > TRIES || ++tries.inAll > TRIES_IN_ALL)
      throw new UserError('too-many-requests', 'Too many tries. Wait a minute.')
    tries.byEmail.set(given.email, own)
    const cookies = await accounts.signIn(given)
    if (!cookies) throw new UserError('unauthenticated', 'The email or password is wrong.')
    tries.byEmail.delete(given.email)
    return withCookies(cookies)
  }

  return new Hono()
    .post('/sign-in/email', async ({ req }) => signIn(parseInput(credentials, await readBody(req.raw, MAX_BODY_BYTES))))
    .post('/sign-out', async ({ req }) => withCookies(await accounts.signOut(req.raw.headers)))
    .post('/setup', async ({ req }) => {
      const { token, ...person } = parseInput(firstAdmin, await readBody(req.raw, MAX_BODY_BYTES))
      await accounts.createFirstAdmin(token, person)
      return signIn({ email: person.email, password: person.password })
    })
}

function withCookies(cookies: string[]): Response {
  return Response.json({ ok: true }, { headers: cookies.map((cookie): [string, string] => ['set-cookie', cookie]) })
}
