import { driverOf } from '../../channels/drivers.ts'
import { readChannelHealth } from '../../store/alerts/channel-health.ts'
import { abandonChannel, channelsWithWork } from '../../store/alerts/outbox.ts'
import { listDeclared } from '../../store/declarations.ts'
import { LeaseLost } from '../../store/leases.ts'
import { type LeasedWorker, LOG_AGAIN_MS, repeat, type Worker, withLease } from '../loop.ts'
import { drainChannel, renewLeases } from './channel.ts'
import { beat } from './heartbeat.ts'

const TICK_MS = 500
const RENEW_MS = 60_000

/** Sends what is in the outbox, and the heartbeat for as long as that works. */
export function deliver(worker: Worker): Promise<void> {
  return repeat(worker, 'deliver', 1000, async () => {
    await withLease(worker, 'deliver', deliverWhileLeased)
  })
}

async function deliverWhileLeased(worker: LeasedWorker): Promise<void> {
  const { store, log, lease } = worker
  // Each channel has one task at a time, which no tick waits for: a slow receiver holds up only itself.
  const busy = new Map<string, Promise<void>>()
  const toRenew = new Set<string>()
  let quietUntilMs = 0
  let listedAtMs = Number.NEGATIVE_INFINITY
  let tickedAtMs = Number.NEGATIVE_INFINITY

  async function tick(): Promise<void> {
    const due = new Set([...(await channelsWithWork(store.db, Date.now())), ...toRenew])
    const renewing = performance.now() - listedAtMs >= RENEW_MS
    if (due.size > 0 || renewing) {
      const channels = new Map((await listDeclared(store, 'channel')).map((channel) => [channel.name, channel]))
      if (renewing) {
        listedAtMs = performance.now()
        for (const channel of channels.values()) if (driverOf(channel).leases) toRenew.add(channel.name)
        for (const name of (await readChannelHealth(store.db)).keys()) if (!channels.has(name)) due.add(name)
      }
      for (const name of due) {
        if (busy.has(name)) continue
        const renew = toRenew.delete(name)
        const work = async (): Promise<void> => {
          if (!channels.has(name)) return store.write((tx) => abandonChannel(tx, name), lease)
          await drainChannel(worker, name)
          if (renew) await renewLeases(worker, name)
        }
        const report = (error: unknown): void => {
          if (error instanceof LeaseLost || performance.now() < quietUntilMs) return
          quietUntilMs = performance.now() + LOG_AGAIN_MS
          log.error({ err: error, channel: name }, 'Delivery failed and will try again')
        }
        busy.set(
          name,
          work()
            .catch(report)
            .finally(() => busy.delete(name)),
        )
      }
    }
    tickedAtMs = performance.now()
  }

  await Promise.all([repeat(worker, 'deliver', TICK_MS, tick), beat(worker, () => performance.now() - tickedAtMs)])
  await Promise.all(busy.values())
}
