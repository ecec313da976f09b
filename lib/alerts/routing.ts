import type { Alerting } from '../config/alerting.ts'
import type { FlowPattern } from '../config/pattern.ts'
import type { Route, Rule } from '../config/rule.ts'
import type { Severity } from './alert.ts'

export interface Destination {
  /** It wakes people, so it gets warnings only where a route names it under `warning`. */
  pagesOnly: boolean
  /** Changes with its settings, so that a corrected address is told of what is still open. */
  revision: string
}

/** All that decides who hears of an alert. */
export interface Routing {
  alerting: Alerting
  rules: ReadonlyMap<string, Rule>
  ruleList: readonly Rule[]
  channels: ReadonlyMap<string, Destination>
}

/** The rule's route, else the default route, else every channel. A shadow rule routes nothing. */
export function channelsFor({ alerting, channels }: Routing, rule: Rule | null, severity: Severity): string[] {
  const named = (route: Route | undefined): string[] | undefined =>
    Array.isArray(route)
      ? route.filter((name) => severity === 'critical' || !channels.get(name)?.pagesOnly)
      : route?.[severity]
  const own = !rule || rule.shadow || (Array.isArray(rule.notify) && rule.notify.length === 0) ? undefined : rule.notify
  const names = named(own) ?? named(alerting.notify) ?? named([...channels.keys()])
  return [...new Set(names)].filter((name) => channels.has(name))
}

export function channelsNamedBy(route: Route | undefined): string[] {
  return [...new Set(Array.isArray(route) ? route : [...(route?.critical ?? []), ...(route?.warning ?? [])])]
}

/** The part called `owner`, or else the first, of a name that fits a pattern such as `{project}-{app}`. */
export function ownerFromName(pattern: string | undefined, names: FlowPattern): string | null {
  const name = names.group ?? names.queue ?? names.topic
  if (!pattern || name === undefined) return null
  const [prefix = '', ...rest] = pattern.split(/\{(\w+)\}/)
  if (!name.startsWith(prefix)) return null
  let owner: string | null = null
  let at = prefix.length
  for (let index = 0; index < rest.length; index += 2) {
    const after = rest[index + 1] ?? ''
    const end = index + 2 === rest.length ? name.length - after.length : name.indexOf(after, at + 1)
    if (end <= at || !name.startsWith(after, end)) return null
    if (index === 0 || rest[index] === 'owner') owner = name.slice(at, end)
    at = end + after.length
  }
  return owner
}
