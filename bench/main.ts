// `npm run bench` runs every benchmark in turn. `npm run bench -- NAME [its options]` runs one.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { parseArgs } from 'node:util'

const BENCHMARKS: Record<string, { file: string; option?: string }> = {
  alerts: { file: 'alerts/main.ts', option: 'traces' },
  features: { file: 'features/main.ts' },
  'kafka-poll': { file: 'kafka-poll/main.ts', option: 'peer' },
  pages: { file: 'pages/main.ts' },
  'rabbitmq-poll': { file: 'rabbitmq-poll.ts' },
  redrive: { file: 'redrive/main.ts' },
  'redrive-million': { file: 'redrive/million.ts' },
  'scale-store': { file: 'scale-store.ts' },
  'scale-memory': { file: 'scale-memory.ts' },
}

function run(file: string, args: string[]): boolean {
  return spawnSync(process.execPath, [join(import.meta.dirname, file), ...args], { stdio: 'inherit' }).status === 0
}

function chosen([first = '', ...rest]: string[]): { name: string; file: string; args: string[] }[] {
  const one = BENCHMARKS[first]
  if (one) return [{ name: first, file: one.file, args: rest }]
  if (first && !first.startsWith('--')) throw new Error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}`)
  const given: Record<string, string | undefined> = parseArgs({
    options: { traces: { type: 'string' }, peer: { type: 'string' } },
  }).values
  return Object.entries(BENCHMARKS).map(([name, { file, option = '' }]) => ({
    name,
    file,
    args: given[option] ? [`--${option}`, given[option]] : [],
  }))
}

const benchmarks = chosen(process.argv.slice(2))
if (!run('../scripts/prepare.mjs', [])) process.exit(1)
for (const { name, file, args } of benchmarks) {
  console.log(`\n## ${name}\n`)
  if (!run(file, args)) process.exitCode = 1
}
