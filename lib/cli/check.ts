import { channelsNamedBy } from '../alerts/routing.ts'
import { ruleTies } from '../alerts/rules.ts'
import type { Check } from '../brokers/broker.ts'
import { withBroker } from '../brokers/open.ts'
import type { Config } from '../config/file.ts'
import { globMatches } from '../config/glob.ts'
import { type LoadedConfig, loadConfig, type Mistake } from '../config/load.ts'
import type { Source } from '../config/source.ts'
import { UserError } from '../errors.ts'
import { formatCount } from '../lag/words.ts'
import { EXIT, print, printJson } from './terminal.ts'

export interface CheckOptions {
  config: string
  offline?: boolean
  strict?: boolean
  /** Channels that were made in the browser, which a check without a server cannot see. */
  knownChannel?: string[]
  json?: boolean
}

interface Findings {
  errors: string[]
  warnings: string[]
}

const TEST_DEADLINE_MS = 30_000
const MARKS = { passed: 'ok     ', warning: 'warning', failed: 'FAILED ' }

/** Opens no database and needs no server. */
export async function check(options: CheckOptions): Promise<number> {
  const { config, errors, warnings } = checkFile(options)
  if (!options.json) {
    print(...errors, ...warnings.map((warning) => `warning: ${warning}`))
    if (config && errors.length === 0) print(`${options.config} is valid: ${contentsOf(config)}.`)
  }
  const sources = await Promise.all((options.offline ? [] : (config?.sources ?? [])).map(testSource))
  const results = new Set(sources.flatMap(({ checks }) => checks.map(({ result }) => result)))
  const warned = warnings.length > 0 || results.has('warning')
  const ok = errors.length === 0 && !results.has('failed') && !(options.strict && warned)
  if (options.json) printJson({ ok, errors, warnings, sources })
  else for (const { name, checks } of sources) print('', name, ...checks.flatMap(linesOf))
  return ok ? EXIT.done : EXIT.failed
}

function checkFile({ config: file, knownChannel = [] }: CheckOptions): Findings & { config: Config | null } {
  let loaded: LoadedConfig
  try {
    loaded = loadConfig(file)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { config: null, errors: error.message.split('\n'), warnings: [] }
  }
  const { config, refuse } = loaded
  const located = (mistakes: Mistake[]): string[] => (mistakes.length ? refuse(mistakes).message.split('\n') : [])
  return { config, errors: located(missingChannels(config, knownChannel)), warnings: located(doubtfulRules(config)) }
}

function missingChannels({ rules, channels, alerting }: Config, elsewhere: string[]): Mistake[] {
  const known = new Set([...channels.map(({ name }) => name), ...elsewhere])
  const routes = [
    ...rules.map(({ notify }, index) => ({ notify, path: ['rules', index, 'notify'] })),
    { notify: alerting?.notify, path: ['alerting', 'notify'] },
  ]
  return routes.flatMap(({ notify, path }) =>
    channelsNamedBy(notify)
      .filter((name) => !known.has(name))
      .map((name) => ({
        path,
        message: `There is no channel named "${name}". If it was made in the browser, give --known-channel`,
      })),
  )
}

function doubtfulRules({ rules, sources }: Config): Mistake[] {
  const places = new Map(rules.map(({ name }, index) => [name, index]))
  const ties = ruleTies(rules).map(({ loser, reason }) => ({
    path: ['rules', places.get(loser) ?? 0],
    message: reason,
  }))
  const astray = rules.flatMap(({ match: { source: glob } }, index) =>
    glob && sources.length > 0 && !sources.some(({ name }) => globMatches(glob, name))
      ? [{ path: ['rules', index, 'match', 'source'], message: `No source in this file matches "${glob}"` }]
      : [],
  )
  return [...ties, ...astray]
}

function contentsOf({ sources, rules, channels }: Config): string {
  return Object.entries({ source: sources, rule: rules, channel: channels })
    .map(([noun, all]) => formatCount(all.length, noun))
    .join(', ')
}

async function testSource(source: Source): Promise<{ name: string; checks: Check[] }> {
  const checks = await withBroker(source, (broker) => broker.test(AbortSignal.timeout(TEST_DEADLINE_MS)))
  return { name: source.name, checks }
}

function linesOf(step: Check): string[] {
  const lead = `  ${MARKS[step.result]}  ${step.name}: `
  if (step.result === 'passed') return [lead + step.detail]
  return [lead + step.problem.message, `           ${step.problem.fix}`]
}
