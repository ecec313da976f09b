import { once } from 'node:events'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ConfigFile } from '../config/reload.ts'
import { captureConsole, createLog } from '../log.ts'
import { reloadInto } from '../services/reload-config.ts'
import { openStore, storeOptions } from '../store/store.ts'
import { type Supervisor, superviseWorker } from '../worker/supervisor.ts'
import { startServer } from './server.ts'

export interface ServeOptions {
  config?: string
  dataDir: string
  host: string
  port: number
  role: 'all' | 'web' | 'worker'
  dev?: boolean
}

/** Runs until SIGINT or SIGTERM. `entry` is this program's own file, which the worker thread starts from too. */
export async function serve(options: ServeOptions, entry: URL): Promise<void> {
  const { role, host, port, dev = false } = options
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  // npm forwards a Ctrl-C that the terminal has sent too, and the second must not cut the first short.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})
  // A start may wait long for its database, and has nothing yet to wind down.
  let started = false
  void stopped.then(() => started || process.exit(0))

  const file = options.config ? new ConfigFile(options.config) : null
  const config = file?.load() ?? null
  const log = createLog(role === 'worker' ? 'worker' : 'web')
  if (!dev) captureConsole(log)
  const stored = storeOptions(resolve(options.dataDir))
  const store = await openStore(stored)

  let worker: Supervisor | null = null
  const pages = { dev, dir: fileURLToPath(new URL(dev ? '../..' : 'web', entry)) }
  const server = await startServer({
    store,
    log,
    config,
    host,
    port,
    web: role === 'worker' ? null : { adminToken: process.env.LAGWISE_ADMIN_TOKEN?.trim(), pages },
    workerHealthy: () => worker?.healthy() ?? true,
  })
  started = true
  if (role !== 'web') worker = superviseWorker(entry, stored, createLog('worker'))

  const { url, setupLink } = server
  if (process.stdout.isTTY) {
    process.stdout.write(
      `\nLagwise is at ${url}${setupLink ? `\nCreate the admin with this one-time link:\n\n  ${setupLink}` : ''}\n\n`,
    )
  } else {
    log.info({ url, dataDir: stored.dataDir }, 'Lagwise is ready')
    // At a level that is always shown: without the link, nobody can get in.
    if (setupLink) log.child({}, { level: 'info' }).info(`Create the admin with this one-time link: ${setupLink} `)
  }

  const stopping = new AbortController()
  const reloading = file?.watch(reloadInto(store, log, role === 'worker' ? null : url), stopping.signal)
  await stopped
  stopping.abort()
  await Promise.all([server.close(), worker?.stop(), reloading])
  await store.close()
}
