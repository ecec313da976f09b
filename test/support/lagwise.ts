import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { freePort } from '../../dev/brokers/ports.ts'
import { until } from '../../dev/until.ts'
import { api } from '../../lib/api/client.ts'
import type { Route, RouteInput, RouteOutput } from '../../lib/api/published.ts'
import { databaseUrlFor } from './postgres.ts'

export const CLI = join(import.meta.dirname, '../../dist/lagwise.js')
export const TOKEN = 'token-for-tests'

export type Api = <Key extends Route>(route: Key, input: RouteInput<Key>) => Promise<RouteOutput<Key>>

export function apiAt(baseUrl: string): Api {
  return (route, input) => api(route, input, { baseUrl, token: TOKEN })
}

export function tempDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'lagwise-test-'))
  toRemove.add(dir)
  return dir
}

const toRemove = new Set<string>()
const toKill = new Set<ChildProcess>()
process.on('exit', () => {
  for (const child of toKill) child.kill('SIGKILL')
  for (const dir of toRemove) rmSync(dir, { recursive: true, force: true })
})

export { until }

/** A config file's content, as text or as a value. Polls are a second apart unless it says otherwise. */
export function configText(config: string | object = {}): string {
  return typeof config === 'string' ? config : stringify({ pollInterval: '1s', ...config })
}

/** The built server, in a process of its own. */
export async function startLagwise(
  options: { config?: string | object; env?: Record<string, string>; args?: string[] } = {},
) {
  const dir = tempDir()
  const dataDir = join(dir, 'data')
  const configFile = join(dir, 'lagwise.yaml')
  writeFileSync(configFile, configText(options.config))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  let output = ''
  let child: ChildProcess

  async function start() {
    const args = [
      CLI,
      'serve',
      '--config',
      configFile,
      '--data-dir',
      dataDir,
      '--port',
      String(port),
      ...(options.args ?? []),
    ]
    const own = { LAGWISE_ADMIN_TOKEN: TOKEN, LAGWISE_DATABASE_URL: await databaseUrlFor(dataDir) }
    child = spawn(process.execPath, args, { env: { ...process.env, ...own, ...options.env } })
    toKill.add(child)
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data))
    await until(async () => child.exitCode !== null || (await fetch(`${url}/readyz`)).ok)
    if (child.exitCode !== null) throw new Error(`Lagwise exited with ${child.exitCode}:\n${output}`)
  }

  async function end(signal: NodeJS.Signals) {
    if (child.exitCode === null && child.signalCode === null) {
      child.kill(signal)
      await once(child, 'exit')
    }
    toKill.delete(child)
    return child.exitCode
  }

  await start()
  return {
    url,
    token: TOKEN,
    api: apiAt(url),
    dataDir,
    configFile,
    pid: () => child.pid!,
    output: () => output,
    setupLink: () => until(() => /http\S+\/setup\?token=[\w-]+/.exec(output)?.[0]),
    /** Ends it for good, and removes its data. */
    async stop() {
      const code = await end('SIGTERM')
      rmSync(dir, { recursive: true, force: true })
      return code
    },
    kill: () => end('SIGKILL'),
    /** Starts it again on the same port and data, after a clean stop if it is still running. */
    async restart() {
      await end('SIGTERM')
      await start()
    },
  }
}

/** A migrated store in a directory of its own. */
export async function tempStore(dataDir = tempDir()) {
  const { openStore } = await import('../../lib/store/store.ts')
  return openStore({ dataDir, databaseUrl: await databaseUrlFor(dataDir) })
}

/** The API and the worker's loops, from source and in this process: no build, and no pages. */
export async function startInProcess(
  options: { config?: string | object | null; dataDir?: string; worker?: boolean; port?: number } = {},
) {
  const { startServer } = await import('../../lib/cli/server.ts')
  const { parseConfig } = await import('../../lib/config/load.ts')
  const { createLog } = await import('../../lib/log.ts')
  const { runLoops } = await import('../../lib/worker/loops.ts')
  const { documented } = await import('./openapi.ts')
  const { dataDir = tempDir(), worker = true } = options
  const store = await tempStore(dataDir)
  const log = createLog('test').child({}, { level: process.env.LAGWISE_LOG_LEVEL ?? 'error' })
  const server = await startServer({
    store,
    log,
    config:
      options.config === null
        ? null
        : parseConfig(configText(options.config), 'lagwise.yaml', { env: process.env, readFile: () => '' }),
    host: '127.0.0.1',
    port: options.port ?? 0,
    web: { adminToken: TOKEN, pages: null },
    workerHealthy: () => true,
  })
  const stopping = new AbortController()
  const loops = worker ? runLoops({ store, log, signal: stopping.signal }) : null
  return {
    ...server,
    token: TOKEN,
    api: documented(apiAt(server.url)),
    store,
    log,
    dataDir,
    /** Keeps the data, so that another can be started on `dataDir`. */
    async stop() {
      stopping.abort()
      await Promise.all([loops, server.close()])
      await store.close()
    },
  }
}
