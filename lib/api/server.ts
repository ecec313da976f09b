import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { compress } from 'hono/compress'
import type { Actor } from '../access/grants.ts'
import { UserError } from '../errors.ts'
import { scrapeMetrics } from '../services/metrics/scrape.ts'
import { type Dependencies, runService, type Service } from '../services/service.ts'
import { brokersForPages } from '../services/sources/kinds.ts'
import { readOidc } from '../store/accounts/oidc-settings.ts'
import { readSettings } from '../store/settings.ts'
import { bearerOf, type Identify, refuseOtherHosts, refuseOtherOrigins, requireActor } from './access.ts'
import { authRoutes } from './auth.ts'
import { readBody, readQuery } from './input.ts'
import { oidcRoutes } from './oidc.ts'
import { openApi } from './openapi.ts'
import { type Pages, servePage } from './pages.ts'
import { problemOf, problemResponse } from './problem.ts'
import type { Called, Published, Route } from './published.ts'
import { routes } from './routes.ts'

const MAX_BODY_BYTES = 16 * 1024 * 1024
/** Setting up to compress costs as much as the rest of a small call. */
const COMPRESS_FROM_BYTES = 4096
const CALL_DEADLINE_MS = 60_000

export interface Web {
  dependencies: Dependencies
  identify: Identify
  publicUrl: string
  pages: Pages | null
}

export type App = Hono<{ Bindings: HttpBindings; Variables: { actor: Actor } }>

/** Health checks, which every role serves. */
export function createApp({ store, log }: Pick<Dependencies, 'store' | 'log'>, workerHealthy: () => boolean): App {
  const app: App = new Hono()
  app.onError((error) => problemResponse(problemOf(error, log)))
  app.notFound(() => problemResponse(problemOf(new UserError('not-found', 'There is no such route.'), log)))
  const requireWorker = (): void => {
    if (!workerHealthy()) throw new UserError('unavailable', 'The worker is not running.')
  }
  app.get('/healthz', (context) => {
    requireWorker()
    return context.json({ status: 'ok' })
  })
  app.get('/readyz', async (context) => {
    requireWorker()
    await readSettings(store.db).catch(() => {
      throw new UserError('unavailable', 'The database cannot be read.')
    })
    return context.json({ status: 'ok' })
  })
  return app
}

/** The API, and the pages behind it. Whatever is not a way to sign in answers 401 before it looks at anything else. */
export function addWeb(app: App, { dependencies, identify, publicUrl, pages }: Web): void {
  const actorOf = async ({ req }: Context): Promise<Actor> => requireActor(await identify(req.raw.headers))

  app.use(({ req, env }, next) => {
    // Prometheus and KEDA come under whatever name the network gives. A token is no cookie: no page can borrow it.
    if (!bearerOf(req.raw.headers) || req.path.startsWith('/api/auth/')) refuseOtherHosts(req.url, publicUrl)
    if (publicUrl.startsWith('https:')) env.outgoing.setHeader('strict-transport-security', 'max-age=31536000')
    return next()
  })
  app.use('/api/*', compress({ threshold: COMPRESS_FROM_BYTES }), async (context, next) => {
    if (!context.req.path.startsWith('/api/auth/')) context.set('actor', await actorOf(context))
    if (context.req.method !== 'GET') refuseOtherOrigins(context.req.raw.headers, publicUrl)
    await next()
    context.header('cache-control', 'no-store')
    context.header('x-content-type-options', 'nosniff')
  })
  app.route('/api/auth', authRoutes(dependencies, publicUrl))
  app.route('/api/auth', oidcRoutes(dependencies, publicUrl))

  app.get('/api/v1/openapi.json', (context) => context.json(openApi(routes)))
  for (const [route, service] of Object.entries<Service>(routes)) {
    const [method = '', template = ''] = route.split(' ')
    app.on(method, `/api/v1${template.replace(/\{(\w+)\}/g, ':$1')}`, async (context) => {
      const { req } = context
      const given = method === 'POST' || method === 'PUT' ? await readBody(req.raw, MAX_BODY_BYTES) : readQuery(req)
      const signal = AbortSignal.any([req.raw.signal, AbortSignal.timeout(CALL_DEADLINE_MS)])
      const result = await runService(service, dependencies, {
        actor: context.get('actor'),
        input: { ...given, ...req.param() },
        signal,
      })
      // A download is streamed by the service itself.
      if (result instanceof Response) return result
      const body = Buffer.from(JSON.stringify(result))
      const headers = { 'content-type': 'application/json', 'content-length': String(body.length) }
      return context.body(body, service.status ?? 200, headers)
    })
  }
  app.all('/api/*', async (context) => {
    await actorOf(context)
    throw new UserError('not-found', `There is no ${context.req.method} at this path. See /api/v1/openapi.json.`)
  })

  app.get('/metrics', compress(), async (context) => {
    const actor = await actorOf(context)
    const input = readQuery(context.req)
    return (await runService(scrapeMetrics, dependencies, { actor, input, signal: context.req.raw.signal })) as Response
  })

  app.all('*', async (context) => {
    if (pages) return servePage(pages, context.env, await identify(context.req.raw.headers))
    await actorOf(context)
    return context.notFound()
  })
}

/** The same services, for pages that are rendered on the server. */
export function servicesForPages({ dependencies, identify, publicUrl }: Web): Published {
  return {
    ...brokersForPages(),
    identify,
    needsSetup: dependencies.accounts.needsSetup,
    invited: dependencies.accounts.invited,
    async oidc() {
      const oidc = await readOidc(dependencies.store)
      return oidc && { name: oidc.name, startUrl: new URL('/api/auth/oidc', publicUrl).href }
    },
    async call<Key extends Route>(route: Key, input: unknown, headers: Headers): Promise<Called<Key>> {
      try {
        const actor = requireActor(await identify(headers))
        const value = await runService(routes[route], dependencies, {
          actor,
          input,
          signal: AbortSignal.timeout(CALL_DEADLINE_MS),
        })
        return { ok: true, value } as Called<Key>
      } catch (error) {
        return { ok: false, problem: problemOf(error, dependencies.log) }
      }
    },
  }
}
