import { createHmac } from 'node:crypto'
import type { Destination, Routing } from '../../alerts/routing.ts'
import { type Alerting, alerting } from '../../config/alerting.ts'
import { type Channel, channelKindOf, takesPagesOnly } from '../../config/channel.ts'
import { listDeclared, type Sealed } from '../declarations.ts'
import type { Vault } from '../vault.ts'

export type DeclaredAlerting = Alerting & { origin: 'file' | 'browser' }

// It is kept with the other declarations, encrypted as they are, since a heartbeat's URL is a secret.
const ROW = { kind: 'alerting', name: 'alerting' }

export async function readAlerting({ db, vault }: Sealed): Promise<DeclaredAlerting> {
  const row = await db.declaration.findUnique({ where: { kind_name: ROW } })
  return { ...alerting.parse({}), ...(row && JSON.parse(vault.open(row.sealed))), origin: row?.origin ?? 'browser' }
}

/** Null goes back to the defaults. */
export async function writeAlerting(
  { db, vault }: Sealed,
  value: DeclaredAlerting | null,
  nowMs: number,
): Promise<void> {
  await db.declaration.deleteMany({ where: ROW })
  if (!value) return
  const { origin, ...settings } = value
  await db.declaration.create({
    data: { ...ROW, origin, sealed: vault.seal(JSON.stringify(settings)), updatedAtMs: nowMs },
  })
}

export async function readRouting(sealed: Sealed): Promise<Routing> {
  const rules = await listDeclared(sealed, 'rule')
  const channels = await listDeclared(sealed, 'channel')
  return {
    alerting: await readAlerting(sealed),
    rules: new Map(rules.map((rule) => [rule.name, rule])),
    ruleList: rules,
    channels: new Map(channels.map((channel) => [channel.name, destinationOf(sealed.vault, channel)])),
  }
}

const lastRead = new WeakMap<Sealed, { stamp: string; routing: Routing }>()

/** For every poll: it decrypts the declarations again only when one of them has changed. */
export async function currentRouting(store: Sealed): Promise<Routing> {
  const stamp = JSON.stringify(await store.db.declaration.aggregate({ _count: true, _sum: { updatedAtMs: true } }))
  const held = lastRead.get(store)
  const routing = held?.stamp === stamp ? held.routing : await readRouting(store)
  lastRead.set(store, { stamp, routing })
  return routing
}

function destinationOf(vault: Vault, channel: Channel): Destination {
  const kind = channelKindOf(channel)
  const settings = JSON.stringify([kind, Object.entries(channel[kind] ?? {}).sort()])
  const revision = createHmac('sha256', vault.derive('channel-revision')).update(settings).digest('hex').slice(0, 12)
  return { pagesOnly: takesPagesOnly(channel), revision }
}
