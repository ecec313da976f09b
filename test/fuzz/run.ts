import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

/** In a process of its own, since running out of memory ends one. Gives what it printed if it failed, or else null. */
export async function fuzzFailures(cases: number, firstSeed: number): Promise<string | null> {
  const args = ['--max-old-space-size=512', join(import.meta.dirname, 'main.ts'), String(cases), String(firstSeed)]
  const child = spawn(process.execPath, args)
  const [printed, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  return code === 0 ? null : printed + errors
}
