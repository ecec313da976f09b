import { changesBetween } from '../../access/changes.ts'
import { channelsNamedBy } from '../../alerts/routing.ts'
import type { Config } from '../../config/file.ts'
import type { Mistake } from '../../config/load.ts'
import { readAlerting, writeAlerting } from '../../store/alerts/routing.ts'
import { writeAudit } from '../../store/audit.ts'
import { listDeclared, type Sealed } from '../../store/declarations.ts'
import { noSuchChannel } from '../channels/references.ts'

/** Stores the file's `alerting`, after its rules and channels, and names each route that leads to no channel. */
export async function applyAlerting(sealed: Sealed, config: Config, nowMs: number): Promise<Mistake[]> {
  const { origin, ...stored } = await readAlerting(sealed)
  if (JSON.stringify(origin === 'file' ? stored : undefined) !== JSON.stringify(config.alerting)) {
    await writeAlerting(sealed, config.alerting ? { ...config.alerting, origin: 'file' } : null, nowMs)
    const detail = changesBetween({ ...stored, origin }, await readAlerting(sealed))
    await writeAudit(sealed.db, 'config file', nowMs, { action: 'alerting.update', subject: 'alerting', detail })
  }

  const known = new Set((await listDeclared(sealed, 'channel')).map(({ name }) => name))
  const places = new Map(config.rules.map(({ name }, index) => [name, ['rules', index, 'notify']]))
  const routes = [
    { ...(await readAlerting(sealed)), who: 'the default route', path: ['alerting', 'notify'] },
    ...(await listDeclared(sealed, 'rule')).map((rule) => ({
      ...rule,
      who: `the rule "${rule.name}"`,
      path: places.get(rule.name) ?? [],
    })),
  ]
  return routes.flatMap(({ notify, origin, who, path }) =>
    channelsNamedBy(notify)
      .filter((name) => !known.has(name))
      .map((name) =>
        origin === 'file'
          ? { path, message: noSuchChannel(name) }
          : {
              path: ['channels'],
              message: `The channel "${name}" is missing, and ${who}, made in the browser, still uses it`,
            },
      ),
  )
}
