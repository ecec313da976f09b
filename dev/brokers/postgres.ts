import { chmodSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { freePort, LOOPBACK } from './ports.ts'
import { type Daemon, findProgram, makeTempDir, run, startDaemon } from './processes.ts'
import { BrokerUnavailableError } from './unavailable.ts'

export interface Postgres {
  /** Of a superuser, on the database `postgres`. */
  url: string
  /** Ends it as a crash would. */
  kill(): Promise<void>
  start(): Promise<void>
  stop(): Promise<void>
}

// PostgreSQL refuses to run as root.
const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups']

/** Debian's PostgreSQL, or one on PATH, on a free loopback port. A benchmark wants `fsync`; tests cut no power. */
export async function startPostgres({ fsync = false } = {}): Promise<Postgres> {
  const initdb = globSync('/usr/lib/postgresql/*/bin/initdb').sort().at(-1) ?? findProgram('initdb')
  if (!initdb) throw new BrokerUnavailableError('PostgreSQL', 'install it (Debian: apt-get install postgresql).')
  const bin = dirname(initdb)
  const command = (program: string, ...args: string[]): [string, string[]] => {
    const [first = '', ...rest] = [...(process.getuid?.() === 0 ? AS_NOBODY : []), join(bin, program), ...args]
    return [first, rest]
  }

  const dir = makeTempDir('lagwise-postgres-')
  if (process.getuid?.() === 0) chmodSync(dir.path, 0o777)
  const data = join(dir.path, 'data')
  const log = join(dir.path, 'log')
  const port = String(await freePort())
  await run(...command('initdb', '-D', data, '-U', 'lagwise', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'))

  let daemon: Daemon
  async function start(): Promise<void> {
    const settings = ['-h', LOOPBACK, '-p', port, '-k', '', '-c', 'max_connections=300', '-c', `fsync=${fsync}`]
    daemon = startDaemon(...command('postgres', '-D', data, ...settings), log)
    await daemon.waitUntil(async () => readFileSync(log, 'utf8').includes('ready to accept connections'))
  }

  // SIGQUIT stops every process at once, with no checkpoint. SIGKILL would leave the others running.
  async function kill(): Promise<void> {
    process.kill(Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10), 'SIGQUIT')
    await daemon.ended
  }

  await start()
  return {
    url: `postgresql://lagwise@${LOOPBACK}:${port}/postgres`,
    kill,
    start,
    async stop(): Promise<void> {
      await kill()
      await dir.remove()
    },
  }
}
