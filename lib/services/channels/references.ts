import { channelsNamedBy } from '../../alerts/routing.ts'
import type { Route } from '../../config/rule.ts'
import { UserError } from '../../errors.ts'
import { readAlerting } from '../../store/alerts/routing.ts'
import { listDeclared, type Sealed } from '../../store/declarations.ts'

export function noSuchChannel(name: string): string {
  return `There is no channel named "${name}"`
}

export async function requireChannels(sealed: Sealed, routes: (Route | undefined)[]): Promise<void> {
  const known = new Set((await listDeclared(sealed, 'channel')).map(({ name }) => name))
  const missing = routes.flatMap(channelsNamedBy).find((name) => !known.has(name))
  if (missing === undefined) return
  const message = noSuchChannel(missing)
  throw new UserError('invalid', `notify: ${message}`, [{ path: 'notify', message }])
}

export async function requireUnused(sealed: Sealed, channel: string): Promise<void> {
  const names = (route: Route | undefined): boolean => channelsNamedBy(route).includes(channel)
  const rules = (await listDeclared(sealed, 'rule')).filter(({ notify }) => names(notify))
  const users = [
    ...(names((await readAlerting(sealed)).notify) ? ['the default route'] : []),
    ...rules.slice(0, 10).map(({ name }) => `the rule "${name}"`),
    ...(rules.length > 10 ? [`${rules.length - 10} more`] : []),
  ]
  if (users.length === 0) return
  const who = new Intl.ListFormat('en').format(users)
  throw new UserError('conflict', `The channel "${channel}" is used by ${who}. Take it out there first.`)
}
