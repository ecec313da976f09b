import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

const MAIN = join(import.meta.dirname, '../../lib/cli/main.ts')

interface Run {
  env?: Record<string, string>
  input?: string
  /** False leaves standard output to the test. */
  read?: boolean
}

/** The CLI from source, in a process of its own. It does not block, so a server in this process can answer it. */
export function spawnCli(args: string[], { env, input, read = true }: Run = {}) {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('LAGWISE_'))
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...Object.fromEntries(own), ...env } })
  child.stdin.end(input)
  const ended = Promise.all([once(child, 'exit'), read ? text(child.stdout) : '', text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status: status as number | null, stdout, stderr }),
  )
  return { child, ended }
}

export function cli(args: string[], run: Run = {}) {
  return spawnCli(args, run).ended
}

export function cliAt({ url, token }: { url: string; token: string }) {
  return (...args: string[]) => cli(args, { env: { LAGWISE_URL: url, LAGWISE_TOKEN: token } })
}

export function jsonLines(output: string): any[] {
  return output.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
}
