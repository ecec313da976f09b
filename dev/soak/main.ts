// `npm run soak`: the built Lagwise under one fault after another. docs/guarantees.md has the method.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Command, InvalidArgumentError, Option } from 'commander'
import { interrupted } from '../brokers/processes.ts'
import { audit, pagingFaults, trends } from './checks.ts'
import { FAULTS, type Fault } from './faults.ts'
import { ROOT } from './lagwise.ts'
import { type Stage, setStage, TRIPWIRES } from './stage.ts'
import { runTrial, stillMissing, unresolved } from './trial.ts'
import { startWatch, type Watch } from './watch.ts'

/** No step of a sound run comes near this. */
const STUCK_MS = 20 * 60_000

function amount(text: string): number {
  if (!(Number(text) >= 0 && Number(text) < Infinity)) throw new InvalidArgumentError('Expected a number, 0 or more.')
  return Number(text)
}

const program = new Command('npm run soak --')
  .addOption(new Option('--only <fault...>', 'run just these, once').choices(FAULTS.map(({ name }) => name)))
  .addOption(new Option('--database <kind>').choices(['sqlite', 'postgres']).default('sqlite'))
  .option('--minutes <n>', 'repeat the faults for at least this long (default: 30, or 0 with --only)', amount)
  .option('--load <share>', "of the demo's traffic (default: 1, or 0 with --only)", amount)
  .option('--out <dir>', "for Lagwise's log, screenshots and samples", join(ROOT, '.soak'))
  .parse()
const options = program.opts<{
  only?: string[]
  database: 'sqlite' | 'postgres'
  minutes?: number
  load?: number
  out: string
}>()
const { only, database, out, minutes = only ? 0 : 30, load = only ? 0 : 1 } = options
const faults = FAULTS.filter((fault) => (fault.only ?? database) === database && (only?.includes(fault.name) ?? true))
const misfit = only?.find((name) => !faults.some((fault) => fault.name === name))
if (misfit) program.error(`${misfit} does not apply to --database ${database}.`)
if (!existsSync(join(ROOT, 'dist/lagwise.js'))) program.error('Build Lagwise first: npm run build')

const failures: string[] = []

function say(line: string): void {
  console.log(`${new Date(performance.now()).toISOString().slice(11, 19)} ${line}`)
}

function fail(where: string, found: string[]): void {
  for (const failure of found) {
    failures.push(`${where}: ${failure}`)
    say(`  FAILED ${failure}`)
  }
}

// Whatever was started here ends with this process, however that ends.
const stuck = setTimeout(() => program.error('The soak is stuck, and stops.'), STUCK_MS)
void interrupted().then(() => process.exit(130))

function* schedule(): Generator<Fault> {
  const untilMs = performance.now() + minutes * 60_000
  yield* faults
  const again = faults.filter(({ restarts }) => !restarts)
  for (let turn = 0; again.length > 0 && performance.now() < untilMs; turn++) yield again[turn % again.length] as Fault
}

async function runFaults(stage: Stage, watch: Watch): Promise<void> {
  const restarting = faults.filter(({ restarts }) => restarts).length
  let turn = 0
  for (const fault of schedule()) {
    stuck.refresh()
    say(fault.name)
    const tripwire = TRIPWIRES[turn++ % TRIPWIRES.length] as string
    const trial = await runTrial(stage, watch, fault, tripwire, join(out, `${fault.name}.png`))
    const { memoryMb = 0, sockets, files, diskMb = 0 } = watch.usage.at(-1) ?? {}
    const usage = `${memoryMb.toFixed(0)} MB, ${sockets} sockets, ${files} files, ${diskMb.toFixed(1)} MB on disk`
    say(`  working again after ${(trial.recoveredInMs / 1000).toFixed(0)} s, last ${trial.slowest}; ${usage}`)
    fail(fault.name, trial.failures)
    const crash = stage.lagwise.crash()
    if (crash) throw new Error(`Lagwise ${crash}. Its log is in ${out}.`)
    if (minutes > 0 && turn === Math.max(1, restarting)) await watch.rest()
  }
  if (minutes > 0) await watch.rest()
}

async function settle(stage: Stage, watch: Watch): Promise<void> {
  stuck.refresh()
  say('Settling and counting')
  const redrives = [...watch.redrives]
  await Promise.all(redrives.map(([, { stopMaking }]) => stopMaking()))
  const busy = (): string[] => redrives.flatMap(([source, own]) => (own.isEmpty() ? [] : `${source}: ${own.state()}`))
  fail('Not settled', await stillMissing(() => [...busy(), ...unresolved(stage, watch.troubles)]))

  const { pages, repeats } = stage.pager
  say(
    `  ${watch.troubles.length} troubles, ${pages.length} pages and resolves, ${repeats()} sent again under the same id`,
  )
  fail('Paging', pagingFaults(pages, watch.troubles, watch.forgotten.atMs))
  say(`  ${watch.claims.length} claims by pages and replies checked`)

  for (const witness of stage.witnesses) {
    const { confirmed = [], jobs = [] } = watch.redrives.get(witness.source) ?? {}
    const { lost, twice, faults } = audit({ ...(await witness.count()), confirmed, forgotten: watch.forgotten.letters })
    say(`  ${witness.dlq}: ${confirmed.length} dead letters in ${jobs.length} jobs, ${lost} lost, ${twice} sent twice`)
    fail(witness.dlq, faults)
  }

  const found = trends(watch.usage)
  if (!found) say('  No process lived the 15 minutes that it takes to judge memory, sockets, files and disk')
  if (!found && minutes >= 30) fail('Usage', ['it could not be judged'])
  for (const { what, early, late, perTenMinutes, flat } of found ?? []) {
    say(`  ${what}: ${early.toFixed(1)} to ${late.toFixed(1)}, or ${perTenMinutes.toFixed(1)} in ten minutes`)
    if (!flat) fail('Usage', [`${what} is not flat`])
  }
}

mkdirSync(out, { recursive: true })
const logFile = join(out, 'lagwise.log')
rmSync(logFile, { force: true })
say(`Starting Kafka, RabbitMQ, and Lagwise on ${database}`)
const stage = await setStage({
  database,
  load,
  logFile,
  onPage: ({ status, subject }, kind) => say(`  [${status}] ${subject}: ${kind}`),
})
const watching = new AbortController()
const watch = await startWatch(stage, watching.signal)
fail('Before any fault', await stillMissing(() => watch.notWorking(0)))
await runFaults(stage, watch)
await settle(stage, watch)
writeFileSync(join(out, 'usage.json'), JSON.stringify(watch.usage))
watching.abort()
await watch.screens.close()
await stage.stop()
say(failures.length > 0 ? `Failed:\n${failures.join('\n')}` : 'Passed')
process.exit(failures.length > 0 ? 1 : 0)
