import { randomBytes } from 'node:crypto'
import { closeSync, cpSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { rename, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { api } from '../../lib/api/client.ts'
import type { Route, RouteInput, RouteOutput } from '../../lib/api/published.ts'
import { freePort, LOOPBACK } from '../brokers/ports.ts'
import { type Child, makeTempDir, run, startChild } from '../brokers/processes.ts'
import { until } from '../until.ts'
import type { Usage } from './checks.ts'

export const ROOT = join(import.meta.dirname, '..', '..')

export type Api = <Key extends Route>(
  route: Key,
  input: RouteInput<Key>,
  timeoutMs?: number,
) => Promise<RouteOutput<Key>>

export interface Lagwise {
  url: string
  token: string
  dataDir: string
  api: Api
  configure(config: object): Promise<void>
  start(): Promise<void>
  kill(): Promise<void>
  /** How it ended, if it did so by itself. */
  crash(): string | null
  setClockAhead(ms: number): Promise<void>
  /** While it is full, every write of this process to a file fails: to its database and to its log. */
  setDiskFull(full: boolean): Promise<void>
  usage(): Omit<Usage, 'atMs' | 'diskMb' | 'resting'>
  stop(): Promise<void>
}

/** The built server, run from a copy, so that a build during the soak does not change it. */
export async function prepareLagwise(logFile: string, databaseUrl: string | undefined): Promise<Lagwise> {
  const dir = makeTempDir('lagwise-soak-')
  const inDir = (name: string): string => join(dir.path, name)
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), inDir(name), { recursive: true })
  await symlink(join(ROOT, 'node_modules'), inDir('node_modules'))
  const port = String(await freePort())
  const url = `http://${LOOPBACK}:${port}`
  const token = randomBytes(16).toString('hex')
  const env = {
    NODE_ENV: 'production' as const,
    LAGWISE_ADMIN_TOKEN: token,
    LAGWISE_DATABASE_URL: databaseUrl,
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'clock.cjs'))}`,
    SOAK_CLOCK_FILE: inDir('clock'),
  }
  let child: Child | null = null
  let crash: string | null = null

  async function replace(name: string, text: string): Promise<void> {
    await writeFile(inDir(`${name}.new`), text)
    await rename(inDir(`${name}.new`), inDir(name))
  }

  async function kill(): Promise<void> {
    const running = child
    child = null
    await running?.end('SIGKILL')
  }

  await replace('clock', '0')
  return {
    url,
    token,
    dataDir: inDir('data'),
    api: (route, input, timeoutMs = 10_000) =>
      api(route, input, { baseUrl: url, token, signal: AbortSignal.timeout(timeoutMs) }),
    configure: (config) => replace('lagwise.yaml', stringify(config)),
    async start(): Promise<void> {
      const args = ['serve', '--config', inDir('lagwise.yaml'), '--data-dir', inDir('data'), '--port', port]
      const log = openSync(logFile, 'a')
      const started = startChild(process.execPath, [inDir('dist/lagwise.js'), ...args], env, log)
      closeSync(log)
      child = started
      void started.ended.then((how) => {
        if (child === started) crash = how
      })
      await until(async () => crash || (await fetch(`${url}/readyz`)).ok)
    },
    kill,
    crash: () => crash,
    setClockAhead: (ms) => replace('clock', String(ms)),
    setDiskFull: async (full) =>
      void (await run('prlimit', [`--pid=${child?.pid}`, `--fsize=${full ? 0 : 'unlimited'}:`])),
    usage: () => usageOf(child?.pid ?? 0),
    async stop(): Promise<void> {
      await kill()
      await dir.remove()
    },
  }
}

function usageOf(pid: number): ReturnType<Lagwise['usage']> {
  const residentKb = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])
  const open = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))
  const sockets = open.filter((target) => target.startsWith('socket:')).length
  return { pid, memoryMb: residentKb / 1024, sockets, files: open.length - sockets }
}
