// node test/fuzz/main.ts CASES [FIRST_SEED] [TARGET]: gives each target that many inputs, and prints those that fail.
import { writeSync } from 'node:fs'
import { inspect } from 'node:util'
import { createContext, Script } from 'node:vm'
import { deadLetterTargets } from './dead-letters.ts'
import { kafkaTargets } from './kafka.ts'
import { createMutator } from './mutate.ts'
import { sampleTargets } from './samples.ts'

// Sound code takes a few hundredths of each cap, so they catch only what runs away.
const CPU_CAP_MS = 3000
const HANG_MS = 20_000
const GROWTH_CAP_MB = 400
const MOST_FAILURES = 3

const [cases = '100', firstSeed = '1', only] = process.argv.slice(2)
const targets = Object.entries({ ...deadLetterTargets, ...kafkaTargets, ...sampleTargets })
// Only a script's timeout can stop a loop or a regular expression that is under way.
const [script, context] = [new Script('attempt()'), createContext()]

function failureOf(attempt: () => unknown): string | null {
  const [cpu, rss] = [process.threadCpuUsage(), process.memoryUsage.rss()]
  try {
    script.runInContext(Object.assign(context, { attempt }), { timeout: HANG_MS })
  } catch (error) {
    return String((error as Error).stack ?? error).slice(0, 1200)
  }
  const cpuMs = process.threadCpuUsage(cpu).user / 1000
  const grownMb = (process.memoryUsage.rss() - rss) / 2 ** 20
  if (cpuMs > CPU_CAP_MS) return `took ${Math.round(cpuMs)} ms of CPU`
  return grownMb > GROWTH_CAP_MB ? `took ${Math.round(grownMb)} MB` : null
}

for (const [name, { samples, run }] of targets.filter(([name]) => !only || name === only)) {
  // First, so that a crash of the whole process can be traced.
  writeSync(1, `${name}\n`)
  for (const sample of samples) run(sample)
  for (let index = 0, failures = 0; index < Number(cases) && failures < MOST_FAILURES; index++) {
    const seed = Number(firstSeed) + index
    const input = createMutator(seed)(samples)
    const failure = failureOf(() => run(input))
    if (failure === null) continue
    const shown = inspect(input, { depth: 4, maxArrayLength: 4, maxStringLength: 200, breakLength: 200 })
    writeSync(1, `FAILED node test/fuzz/main.ts 1 ${seed} '${name}'\n${failure}\n${shown.slice(0, 800)}\n`)
    failures++
    process.exitCode = 1
  }
}
