import { execFile, spawn } from 'node:child_process'
import { accessSync, closeSync, constants, mkdtempSync, openSync, readFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'

const START_TIMEOUT_MS = 180_000
const STOP_TIMEOUT_MS = 60_000

export interface Child {
  pid: number | undefined
  /** Resolves to how it ended, in words. */
  ended: Promise<string>
  end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void>
}

export interface Daemon extends Child {
  /** Rejects, quoting the log, if the process ends or the check has not passed in three minutes. */
  waitUntil(isReady: () => Promise<boolean>): Promise<void>
}

export interface TempDir {
  path: string
  remove(): Promise<void>
}

/**
 * Runs a shell command once this process is gone, and returns the function that calls that off. The shell waits for
 * its input pipe to close, which, unlike a signal handler, also covers `kill -9` and a test runner's workers.
 */
function afterOurExit(command: string, argument: string): () => void {
  const shell = spawn('sh', ['-c', `read _; ${command}`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  shell.unref()
  return (): void => void shell.kill('SIGKILL')
}

/** A new directory that does not outlive this process. */
export function makeTempDir(prefix: string): TempDir {
  const path = mkdtempSync(join(tmpdir(), prefix))
  // The pause lets whatever writes here be killed first.
  const callOff = afterOurExit('sleep 1; rm -rf "$1"', path)
  return {
    path,
    async remove(): Promise<void> {
      await rm(path, { recursive: true, force: true, maxRetries: 5 })
      callOff()
    },
  }
}

/** Starts a program, in a process group of its own, that does not outlive this process. */
export function startChild(command: string, args: string[], env: NodeJS.ProcessEnv, output: number | 'inherit'): Child {
  const child = spawn(command, args, { env, detached: true, stdio: ['ignore', output, output] })
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`could not be run (${error.message})`))
    child.once('exit', (code, signal) => resolve(`ended with ${signal ?? `status ${code}`}`))
  })
  if (child.pid) void ended.then(afterOurExit('kill -s KILL -- "-$1"', String(child.pid)))
  return {
    pid: child.pid,
    ended,
    async end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
      child.kill(signal)
      const lastResort = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS)
      await ended
      clearTimeout(lastResort)
    },
  }
}

/** Starts a server whose output goes to a file. */
export function startDaemon(command: string, args: string[], logFile: string, env = process.env): Daemon {
  const log = openSync(logFile, 'w')
  const child = startChild(command, args, env, log)
  closeSync(log)
  return {
    ...child,
    async waitUntil(isReady: () => Promise<boolean>): Promise<void> {
      const deadline = Date.now() + START_TIMEOUT_MS
      while (!(await isReady())) {
        const outcome = await Promise.race([child.ended, sleep(100)])
        if (outcome || Date.now() > deadline) {
          const tail = readFileSync(logFile, 'utf8').slice(-4000)
          throw new Error(`${basename(command)} ${outcome ?? 'did not become ready'}. Its last output:\n${tail}`)
        }
      }
    },
  }
}

/** Runs a program to its end and returns what it printed. A failure quotes both of its outputs. */
export async function run(command: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(command, args, { maxBuffer: 256 * 1024 * 1024 })).stdout
  } catch (error) {
    const { message, stdout = '' } = error as Error & { stdout?: string }
    throw new Error(`${message}\n${stdout.slice(-4000)}`.trim())
  }
}

export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  return searchPath
    .split(delimiter)
    .map((directory) => join(directory, name))
    .find(isExecutable)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

/** Resolves on Ctrl-C or SIGTERM. Later signals are ignored, because npm forwards a Ctrl-C that we also get directly. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve())
  })
}
