import { onTestFinished, vi } from 'vitest'
import type { ObservedDlq, Problem } from '../../lib/brokers/broker.ts'
import { channelsWithWork } from '../../lib/store/alerts/outbox.ts'
import { drainChannel } from '../../lib/worker/deliver/channel.ts'
import { logFlow, scriptedPolls } from './polling.ts'
import { startReceiver } from './receivers.ts'

export const PUBLIC_URL = 'https://lagwise.example.com'
export const CHECKOUT = { name: 'checkout', match: { group: 'checkout*' }, sla: '5m' }
export const REFUSED: Problem = { code: 'refused', message: 'The broker refused the connection.', fix: 'Start it.' }

const POLL_MS = 10_000

/**
 * Polls, alerts and delivery on a clock that the test turns. Each group gets 100 messages a second and processes
 * `capacity` of them; `hook` is a webhook channel.
 */
export async function alertTimeline(
  config: { channels?: object[]; [key: string]: unknown } = {},
  startAt = '2030-01-07T12:00:00Z',
) {
  const hook = await startReceiver()
  const channels = [{ name: 'hook', webhook: { url: hook.url } }, ...(config.channels ?? [])]
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(startAt) })
  onTestFinished(() => void vi.useRealTimers())
  const polls = await scriptedPolls({ publicUrl: PUBLIC_URL, ...config, channels })
  const groups = new Map<string, { end: number; committed: number; capacity: number }>()
  const world = { blind: null as Problem | null, dlqs: [] as ObservedDlq[], delivering: true }

  async function deliver() {
    for (const name of await channelsWithWork(polls.store.db, Date.now())) await drainChannel(polls.worker(), name)
  }

  async function run(seconds: number, stepMs = POLL_MS) {
    for (let leftMs = seconds * 1000; leftMs > 0; leftMs -= stepMs) {
      vi.setSystemTime(Date.now() + stepMs)
      const flows = [...groups].map(([name, group]) => {
        group.end += stepMs / 10
        group.committed = Math.min(group.end, group.committed + (group.capacity * stepMs) / 1000)
        return logFlow(name, Date.now(), group.end, group.committed, name)
      })
      await polls.poll(Date.now(), world.blind ?? { flows: flows.map(onOrders), dlqs: world.dlqs })
      if (world.delivering) await deliver()
    }
  }

  function capacity(perSecond: number, ...names: string[]) {
    for (const name of names) groups.set(name, { end: 0, committed: 0, ...groups.get(name), capacity: perSecond })
  }

  return {
    ...polls,
    hook,
    world,
    groups,
    run,
    deliver,
    capacity,
    /** Starts these groups healthy, and runs past the time of the first digest. */
    async settle(...names: string[]) {
      capacity(1000, ...names)
      await run(300)
    },
    /** Runs poll by poll until `probe` holds. */
    async runUntil(probe: () => unknown, atMostSeconds = 1800) {
      for (let seconds = 0; !(await probe()); seconds += POLL_MS / 1000) {
        if (seconds > atMostSeconds) throw new Error(`Gave up waiting for ${probe}`)
        await run(POLL_MS / 1000)
      }
    },
    alerts: async (filter: object = {}) => (await polls.api('GET /alerts', { limit: 1000, ...filter })).items,
    /** What the webhook has taken, as `status severity` for each alert. */
    heard: (severity?: string) =>
      hook
        .taken()
        .flatMap((body) => body.alerts)
        .filter((alert) => !severity || alert.labels.severity === severity)
        .map((alert) => `${alert.status} ${alert.labels.severity}`),
  }
}

/** Every group reads a topic of that name, with offsets of its own. */
function onOrders(flow: ReturnType<typeof logFlow>) {
  return { ...flow, address: { ...flow.address, topic: 'orders' } }
}
