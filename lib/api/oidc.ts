import { AsyncLocalStorage } from 'node:async_hooks'
import { Hono } from 'hono'
import { decode } from 'hono/jwt'
import { z } from 'zod'
import { type Claims, claimAt, type Refusal } from '../access/claims.ts'
import type { Oidc } from '../config/access.ts'
import { messageOf, UserError } from '../errors.ts'
import type { Dependencies } from '../services/service.ts'
import type { OidcSessions, Provider } from '../store/accounts/oidc.ts'
import { readOidc } from '../store/accounts/oidc-settings.ts'

const PROVIDER_DEADLINE_MS = 10_000

const discovery = z.object({ issuer: z.string(), userinfo_endpoint: z.string().optional() })

/** better-auth passes on that a person was refused, and not why. */
const attempts = new AsyncLocalStorage<{ refusal?: Refusal }>()

/** The provider is first called when someone signs in, so Lagwise starts, and passwords work, while it is away. */
export function oidcRoutes({ store, log }: Dependencies, publicUrl: string): Hono {
  let connected: { key: string; sessions: Promise<OidcSessions> } | null = null

  async function connect(settings: Oidc): Promise<OidcSessions> {
    const { admitPerson, createOidcSessions } = await import('../store/accounts/oidc.ts')
    const issuer = settings.issuer.replace(/\/+$/, '')
    const discoveryUrl = `${issuer}/.well-known/openid-configuration`
    const found = discovery.parse(await getJson(discoveryUrl))
    if (found.issuer.replace(/\/+$/, '') !== issuer)
      throw new Error(`The provider calls itself ${found.issuer}, and oidc.issuer is ${settings.issuer}`)
    const admit: Provider['admit'] = async (tokens) => {
      const claims = await claimsOf(tokens, settings, found.userinfo_endpoint)
      const person = await admitPerson(store, settings, claims)
      if (typeof person !== 'string') return { sub: String(claims.sub), email: person.email }
      Object.assign(attempts.getStore() ?? {}, { refusal: person })
      const groups = claimAt(claims, settings.groupsClaim)
      log.warn({ refusal: person, email: claims.email, groups, claims: Object.keys(claims) }, 'A sign-in was refused')
      return null
    }
    return createOidcSessions(store, publicUrl, { settings, discoveryUrl, admit })
  }

  async function withProvider(use: (sessions: OidcSessions) => Promise<Response>): Promise<Response> {
    const settings = await readOidc(store)
    if (!settings) throw new UserError('not-found', 'The config file declares no OIDC provider.')
    const key = JSON.stringify(settings)
    if (connected?.key !== key) connected = { key, sessions: connect(settings) }
    try {
      return await use(await connected.sessions)
    } catch (error) {
      connected = null
      log.warn({ err: error }, `The OIDC provider cannot be used: ${messageOf(error)}`)
      return redirect('/sign-in?error=provider')
    }
  }

  return new Hono()
    .get('/oidc', ({ req }) =>
      withProvider(async (sessions) => {
        const { url, cookies } = await sessions.begin(ownPage(req.query('next'), publicUrl))
        return redirect(url, cookies)
      }),
    )
    .get('/callback/oidc', ({ req }) =>
      withProvider(async (sessions) => {
        const attempt: { refusal?: Refusal } = {}
        const response = await attempts.run(attempt, () => sessions.finish(req.raw))
        if (attempt.refusal) return redirect(`/sign-in?error=${attempt.refusal}`)
        const location = response.headers.get('location')
        if (!location) throw new Error(`The sign-in ended with status ${response.status}`)
        if (location.startsWith('/sign-in?')) log.warn({ outcome: location }, 'A sign-in through OIDC failed')
        return redirect(location, response.headers.getSetCookie())
      }),
    )
}

async function getJson(url: string, headers = {}): Promise<Claims> {
  const response = await fetch(url, { headers, redirect: 'manual', signal: AbortSignal.timeout(PROVIDER_DEADLINE_MS) })
  if (response.status !== 200) throw new Error(`${url} answered ${response.status}`)
  return response.json()
}

/** Some providers put groups in the ID token, and some give them only when asked. */
async function claimsOf(
  { idToken, accessToken }: Parameters<Provider['admit']>[0],
  { groupsClaim }: Oidc,
  userinfoUrl: string | undefined,
): Promise<Claims> {
  if (!idToken) throw new Error('The provider gave no ID token')
  const claims: Claims = decode(idToken).payload
  if (!userinfoUrl || (claims.email && claimAt(claims, groupsClaim))) return claims
  const asked = await getJson(userinfoUrl, { authorization: `Bearer ${accessToken}` })
  if (asked.sub !== claims.sub) throw new Error('The userinfo endpoint answered for someone else')
  return { ...asked, ...claims }
}

/** A link to sign in must not be able to lead anywhere but here. */
function ownPage(next: string | undefined, publicUrl: string): string {
  const { origin } = new URL(publicUrl)
  const url = URL.parse(next ?? '/', origin)
  return url?.origin === origin && url.pathname !== '/sign-in' ? url.href : `${origin}/`
}

function redirect(location: string, cookies: string[] = []): Response {
  const headers = new Headers({ location })
  for (const cookie of cookies) headers.append('set-cookie', cookie)
  return new Response(null, { status: 302, headers })
}
