import { expect, test } from 'vitest'
import type { RabbitmqAccess } from '../../dev/brokers/rabbitmq.ts'
import type { Reading } from '../../lib/lag/reading.ts'
import { openAdapter, type Workspace, workspace } from './rabbitmq.ts'
import { figure, traffic, watcher } from './rabbitmq-traffic.ts'

/** The broker's figures are up to ten seconds old. */
const STALE_SECONDS = 11
const HALF_SECONDS = 35

interface Stage {
  w: Workspace
  queue: string
  app: ReturnType<typeof traffic>
  declare(args?: object): Promise<void>
}

interface Scenario {
  start(stage: Stage): Promise<unknown>
  halfway?(stage: Stage): Promise<unknown>
  arrivals: number
  drain: number
  diagnosis: string
}

async function unread({ app, declare }: Stage) {
  await declare()
  app.produce(20)
}

function consumed(arrivals: number, capacity: number, how?: 'reject' | 'requeue' | 'auto-ack') {
  return async ({ app, declare }: Stage) => {
    await declare()
    await app.consume(capacity, how)
    app.produce(arrivals)
  }
}

const SCENARIOS: Record<string, Scenario> = {
  'no consumer': { start: unread, arrivals: 20, drain: 0, diagnosis: 'no-consumers' },
  'keeping up': { start: consumed(20, 100), arrivals: 20, drain: 20, diagnosis: 'healthy' },
  'falling behind': { start: consumed(30, 10), arrivals: 30, drain: 10, diagnosis: 'under-capacity' },
  'auto-ack': { start: consumed(20, 0, 'auto-ack'), arrivals: 20, drain: 20, diagnosis: 'healthy' },
  'slow rejects': { start: consumed(30, 10, 'reject'), arrivals: 30, drain: 10, diagnosis: 'under-capacity' },
  'never acknowledges': { start: consumed(20, 0), arrivals: 20, drain: 0, diagnosis: 'prefetch-full' },
  purged: {
    start: unread,
    async halfway({ w, queue, app }) {
      app.arrivedMs.length = 0
      await w.channel.purgeQueue(queue)
    },
    ...{ arrivals: 20, drain: 0, diagnosis: 'no-consumers' },
  },
  recreated: {
    start: unread,
    async halfway({ w, queue, app, declare }) {
      await w.channel.deleteQueue(queue)
      await declare()
      app.arrivedMs.length = 0
    },
    ...{ arrivals: 20, drain: 0, diagnosis: 'no-consumers' },
  },
  'fed by expiry': {
    async start({ w, queue, app, declare }) {
      await declare()
      const via = `${queue} wait`
      await w.declare(via, { 'x-message-ttl': 5000, 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': queue })
      await app.consume(10)
      app.produce(30, { via, delayMs: 5000 })
    },
    ...{ arrivals: 30, drain: 10, diagnosis: 'under-capacity' },
  },
}

/** Real traffic through the broker, the adapter and the engine, against what the applications know to be true. */
export function figurePromises(broker: () => RabbitmqAccess) {
  test('the figures are right for every way in and out of a queue', async () => {
    const w = await workspace(broker())
    const stages = ['classic', 'quorum'].flatMap((type) =>
      Object.entries(SCENARIOS).map(([name, scenario]) => {
        const queue = `${type} ${name}`
        const declare = (args = {}) => w.declare(queue, { 'x-queue-type': type, ...args })
        return { w, queue, declare, scenario, app: traffic(w, queue) }
      }),
    )
    const { watch } = watcher(w.adapter, 120)
    for (const stage of stages) await stage.scenario.start(stage)
    await watch(HALF_SECONDS)
    for (const stage of stages) await stage.scenario.halfway?.(stage)
    const readings = await watch(HALF_SECONDS)
    const truths = stages.map(({ app }) => app.waitingSeconds())
    const atFirstSight = await watcher(openAdapter(w.broker, w.vhost), 120).poll()

    function near(
      reading: Reading | undefined,
      name: keyof Reading['figures'],
      truth: number,
      error: number,
      of: string,
    ) {
      const value = figure(reading, name)
      expect.soft(Math.abs(value - truth), `${of}: ${name} is ${value}, not ${truth}`).toBeLessThanOrEqual(error)
    }

    for (const [index, { queue, scenario }] of stages.entries()) {
      const reading = readings[queue]
      const waiting = truths[index]!
      near(reading, 'waitingSeconds', waiting, STALE_SECONDS, queue)
      near(reading, 'arrivalsPerSecond', scenario.arrivals, scenario.arrivals / 4, queue)
      near(reading, 'drainPerSecond', scenario.drain, scenario.drain / 4, queue)
      expect.soft(reading?.diagnosis.code, queue).toBe(scenario.diagnosis)
      near(atFirstSight[queue], 'waitingSeconds', waiting, STALE_SECONDS + 5, `${queue}, at first sight`)
    }
    const tier = readings['classic fed by expiry wait']
    near(tier, 'waitingSeconds', 0, 5, 'the wait queue')
    expect.soft(tier?.status, 'the wait queue').toBe('healthy')
  })
}
