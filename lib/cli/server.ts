import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { createIdentify } from '../api/access.ts'
import { loadPages } from '../api/pages.ts'
import { publish } from '../api/published.ts'
import { addWeb, createApp, servicesForPages } from '../api/server.ts'
import type { LoadedConfig } from '../config/load.ts'
import { messageOf, UserError } from '../errors.ts'
import type { Log } from '../log.ts'
import { applyConfig, applyNoConfig } from '../services/apply-config.ts'
import { createAccounts } from '../store/accounts/accounts.ts'
import { readSettings } from '../store/settings.ts'
import { createSnapshots } from '../store/snapshots.ts'
import type { Store } from '../store/store.ts'

export interface ServerOptions {
  store: Store
  log: Log
  /** Null when no file is given. */
  config: LoadedConfig | null
  host: string
  port: number
  /** Null serves health checks alone. */
  web: { adminToken: string | undefined; pages: { dir: string; dev: boolean } | null } | null
  workerHealthy(): boolean
}

export interface RunningServer {
  url: string
  /** The link that creates the first admin, while there is none. */
  setupLink: string | null
  close(): Promise<void>
}

const CLOSE_MS = 2000
/**
 * A proxy that reuses a connection just as it is closed answers 502, so the proxy must be the one to close it. Node
 * would do so after 5 s; load balancers keep theirs for up to 600 s.
 */
const KEEP_ALIVE_MS = 620_000

/** Takes the port before it applies the config, so that a second start by mistake changes nothing. */
export async function startServer({
  store,
  log,
  config,
  host,
  port,
  web,
  workerHealthy,
}: ServerOptions): Promise<RunningServer> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS })
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port' : messageOf(error)
    throw new UserError('conflict', `Cannot listen on ${host}:${port}: ${cause}.`)
  })
  const url = urlOf(server.address() as AddressInfo)
  const app = createApp({ store, log }, workerHealthy)
  const assembled = Promise.withResolvers<void>()
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  server.on('request', (request, response) => assembled.promise.then(() => listener(request, response)))

  if (config) await applyConfig(store, config, web && url)
  else if ((await applyNoConfig(store, web && url)) === 'kept')
    log.warn(
      'No config file is given, so what the last one declared stays. To remove that, start with a file that holds {}',
    )
  let setupLink: string | null = null
  if (web) {
    const { publicUrl } = await readSettings(store.db)
    const accounts = createAccounts(store, publicUrl)
    const served = {
      dependencies: { store, log, accounts, snapshots: createSnapshots(store) },
      identify: createIdentify(store, accounts, web.adminToken),
      publicUrl,
      pages: web.pages && loadPages(web.pages.dir, web.pages.dev, server),
    }
    publish(servicesForPages(served))
    addWeb(app, served)
    if (await accounts.needsSetup()) setupLink = `${publicUrl}/setup?token=${await accounts.issueSetupToken()}`
  }
  assembled.resolve()

  return {
    url,
    setupLink,
    async close() {
      const impatience = setTimeout(() => server.closeAllConnections(), CLOSE_MS)
      await new Promise((resolve) => server.close(resolve))
      clearTimeout(impatience)
    },
  }
}

function urlOf({ address, family, port }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return `http://localhost:${port}`
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`
}
