import { z } from 'zod'
import { channelsFor, channelsNamedBy } from '../../alerts/routing.ts'
import { driverOf, settingsOf } from '../../channels/drivers.ts'
import { channelKindOf } from '../../config/channel.ts'
import { readChannelHealth } from '../../store/alerts/channel-health.ts'
import { type Delivery, listDeliveries } from '../../store/alerts/outbox.ts'
import { readRouting } from '../../store/alerts/routing.ts'
import { type Declared, listDeclared } from '../../store/declarations.ts'
import { requireDeclared } from '../declare.ts'
import { logPaging, pageOfLog } from '../log-page.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { type ChannelView, channelView, type DeliveryView, deliveryView } from './view.ts'

export async function channelPresenter({
  store,
  scope,
}: Context): Promise<(channel: Declared<'channel'>) => ChannelView> {
  const routing = await readRouting(store)
  const rules = routing.ruleList.filter(({ match }) => scope.contains(match))
  const healthOf = await readChannelHealth(store.db)
  const byDefault = [...channelsFor(routing, null, 'critical'), ...channelsFor(routing, null, 'warning')]
  return (channel) => {
    const { name, origin } = channel
    const { secrets, target } = driverOf(channel)
    const settings = Object.entries(settingsOf(channel))
    const health = healthOf.get(name)
    return {
      name,
      kind: channelKindOf(channel),
      origin,
      target: target(settingsOf(channel)),
      settings: Object.fromEntries(settings.filter(([key]) => !secrets.includes(key))),
      secrets: settings.map(([key]) => key).filter((key) => secrets.includes(key)),
      status: !health ? 'unused' : health.problem ? 'failing' : 'ok',
      problem: health?.problem ?? null,
      failingSince: timeOf(health?.failingSinceMs ?? null),
      lastSentAt: timeOf(health?.lastSentAtMs ?? null),
      rules: rules.filter(({ notify }) => channelsNamedBy(notify).includes(name)).map((rule) => rule.name),
      inDefaultRoute: byDefault.includes(name),
    }
  }
}

export const listChannels = defineService({
  summary: 'List channels and how each is doing',
  role: 'viewer',
  honoursLimits: true,
  input: z.object(paging),
  output: pageOf(channelView),
  run: async (context, input) =>
    paginate(await listDeclared(context.store, 'channel'), input, await channelPresenter(context)),
})

export function presentDelivery(delivery: Delivery): DeliveryView {
  const { id, channel, summary, count, state, attempts, detail } = delivery
  return {
    id,
    channel,
    summary,
    alerts: count,
    state,
    attempts,
    createdAt: timeOf(delivery.createdAtMs),
    lastAttemptAt: timeOf(delivery.lastAttemptAtMs),
    nextAttemptAt: timeOf(delivery.nextAttemptAtMs),
    detail,
  }
}

export const listChannelDeliveries = defineService({
  summary: "A channel's messages of the last 90 days, newest first",
  role: 'viewer',
  input: z.object({ name: z.string(), ...logPaging }),
  output: pageOf(deliveryView),
  async run({ store }, input) {
    await requireDeclared(store, 'channel', input.name)
    return pageOfLog(
      input,
      (window) => listDeliveries(store.db, input.name, window),
      (delivery) => delivery.createdAtMs,
      presentDelivery,
    )
  },
})
