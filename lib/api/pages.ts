import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type createNext from 'next'
import type { Actor } from '../access/grants.ts'
import { requireActor } from './access.ts'

export interface Pages {
  dev: boolean
  render(request: IncomingMessage, response: ServerResponse): Promise<void>
}

/** The sign-in pages, and the scripts and styles that they need. None of these holds any data. */
const OPEN = /^\/(sign-in|setup|join|icon\.svg|_next\/static\/[\w./~%@[\]()-]+)$/

/** Loads Next in the background. The API does not wait for it; the first page does. */
export function loadPages(dir: string, dev: boolean, httpServer: Server): Pages {
  process.env.NEXT_TELEMETRY_DISABLED = '1'
  if (!dev) {
    Object.assign(process.env, { NODE_ENV: 'production' })
    // As the server.js of a standalone build does: the build has no next.config to load.
    const { config } = JSON.parse(readFileSync(join(dir, '.next/required-server-files.json'), 'utf8'))
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config)
  }
  const next: typeof createNext = createRequire(join(dir, 'package.json'))('next')
  const app = next({ dev, dir, httpServer })
  const prepared = app.prepare()
  return {
    dev,
    async render(request, response) {
      await prepared
      await app.getRequestHandler()(request, response)
    },
  }
}

export async function servePage(
  pages: Pages,
  { incoming, outgoing }: HttpBindings,
  actor: Actor | null,
): Promise<Response> {
  const { pathname, search } = new URL(incoming.url ?? '/', 'http://lagwise')
  // Next is given the very path that was checked.
  incoming.url = pathname + search
  const reads = incoming.method === 'GET' || incoming.method === 'HEAD'
  if (!actor && !(OPEN.test(pathname) && reads)) {
    if (!reads || !incoming.headers.accept?.includes('text/html')) requireActor(actor)
    // The browser keeps its address, so signing in leads to the page that was asked for.
    incoming.url = '/sign-in'
    outgoing.statusCode = 401
  }

  const nonce = randomBytes(16).toString('base64')
  const policy = contentSecurityPolicy(nonce, pages.dev)
  // Next takes the nonce for its own scripts from the request.
  Object.assign(incoming.headers, { 'content-security-policy': policy, 'x-nonce': nonce })
  outgoing.setHeader('content-security-policy', policy)
  outgoing.setHeader('x-content-type-options', 'nosniff')
  outgoing.setHeader('referrer-policy', 'same-origin')
  await pages.render(incoming, outgoing)
  return RESPONSE_ALREADY_SENT
}

function contentSecurityPolicy(nonce: string, dev: boolean): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ''}`,
    // Charts and popovers are placed with style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ')
}
