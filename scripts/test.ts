// `npm test`: builds, provides both brokers and a browser, and runs every suite that they allow.
// With --full it adds the slow suites in test/full and test/demo.
import { spawnSync } from 'node:child_process'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { provideAvailable } from '../dev/brokers/index.ts'
import { findProgram } from '../dev/brokers/processes.ts'

/** Something that this machine lacks, and the suites that cannot run without it. */
interface Gap {
  advice: string
  suites: string[]
}

const ROOT = join(import.meta.dirname, '..')
const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const BROWSER_ADVICE = 'Chromium is not available: install it (Debian: apt-get install chromium), or set CHROMIUM_PATH.'

function passes(command: string, args: string[], variables: Record<string, string> = {}): boolean {
  const { status, error } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: 'inherit',
    env: { ...process.env, ...variables },
  })
  if (error) console.error(error.message)
  return status === 0
}

function tool(name: string): string {
  return join(ROOT, 'node_modules', '.bin', name)
}

function report(gaps: Gap[]): void {
  for (const { advice, suites } of gaps) {
    console.error(`\n${advice}\nThese suites did not run:\n${suites.map((suite) => `  ${suite}`).join('\n')}`)
  }
}

const { values } = parseArgs({ options: { full: { type: 'boolean' } } })
const brokerProjects = values.full ? ['brokers', 'app', 'full'] : ['brokers', 'app']
const brokerSuites = globSync(`test/{${brokerProjects.join(',')}}/**/*.test.{ts,tsx}`, { cwd: ROOT })
const browserProjects = values.full ? ['e2e', 'demo'] : ['e2e']
const browserSuites = browserProjects.map((project) => `test/${project}`)

if (!passes(process.execPath, ['scripts/prepare.mjs'])) process.exit(1)

const brokers = await provideAvailable()
const chromium = process.env.CHROMIUM_PATH || BROWSER_NAMES.map((name) => findProgram(name)).find(Boolean)

// A suite that needs a broker has its name in its path. The browser suites need both.
const postgresProjects = values.full ? ['postgres', 'full-postgres'] : ['postgres']
const hasPostgres = !brokers.missing.some(({ broker }) => broker === 'PostgreSQL')
const gaps: Gap[] = brokers.missing.map(({ broker, message }) => ({
  advice: message,
  suites:
    broker === 'PostgreSQL'
      ? [...brokerSuites.filter((suite) => suite.includes('postgres')), 'the store suites, on PostgreSQL']
      : [...brokerSuites.filter((suite) => suite.includes(broker.toLowerCase())), ...browserSuites],
}))
if (!chromium) gaps.push({ advice: BROWSER_ADVICE, suites: browserSuites })

if (gaps.length > 0 && process.env.CI === 'true') {
  for (const { advice } of gaps) console.error(advice)
  console.error('Under CI=true every suite has to run, so none was started.')
  await brokers.stop()
  process.exit(1)
}

const variables = { ...brokers.variables, ...(chromium && { CHROMIUM_PATH: chromium }) }
const vitestArgs = [
  ...['unit', ...brokerProjects, ...(hasPostgres ? postgresProjects : [])].map((project) => `--project=${project}`),
  ...gaps.flatMap((gap) => gap.suites).map((suite) => `--exclude=${suite}`),
]
const vitestPassed = passes(tool('vitest'), ['run', ...vitestArgs], variables)
const playwrightArgs = browserProjects.map((project) => `--project=${project}`)
const playwrightPassed =
  gaps.some(({ suites }) => suites.includes('test/e2e')) ||
  passes(tool('playwright'), ['test', ...playwrightArgs], variables)

await brokers.stop()
report(gaps)
if (!vitestPassed) console.error('\nVitest failed: its report is above.')
if (!playwrightPassed) console.error('\nPlaywright failed: its report is above.')
process.exitCode = vitestPassed && playwrightPassed ? 0 : 1
