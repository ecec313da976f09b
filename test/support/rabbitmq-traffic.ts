import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import type { Broker } from '../../lib/brokers/broker.ts'
import { createMemory, read } from '../../lib/lag/engine.ts'
import type { Reading } from '../../lib/lag/reading.ts'
import { NEVER, type Workspace } from './rabbitmq.ts'

/** Calls `act` this many times a second on average, however late timers fire, until stopped or the test ends. */
function atRate(perSecond: number, act: () => void) {
  const startMs = performance.now()
  let done = 0
  const timer = setInterval(() => {
    for (; done < ((performance.now() - startMs) * perSecond) / 1000; done++) act()
  }, 20)
  const stop = () => clearInterval(timer)
  onTestFinished(stop)
  return stop
}

/** A queue's producer and consumers, which know the truth: when each message that is still there arrived. */
export function traffic(w: Workspace, queue: string) {
  const arrivedMs: number[] = []
  return {
    arrivedMs,
    waitingSeconds: () => Math.max(0, Date.now() - (arrivedMs[0] ?? Infinity)) / 1000,
    produce: (perSecond: number, { via = queue, delayMs = 0 } = {}) =>
      atRate(perSecond, () => {
        w.channel.sendToQueue(via, Buffer.from('m'))
        arrivedMs.push(Date.now() + delayMs)
      }),
    /** One consumer that deals with this many messages a second at most. */
    async consume(perSecond: number, how: 'ack' | 'reject' | 'requeue' | 'auto-ack' = 'ack') {
      const channel = await w.connection.createChannel()
      await channel.prefetch(20)
      const inHand: import('amqplib').Message[] = []
      const noAck = how === 'auto-ack'
      await channel.consume(queue, (message) => message && (noAck ? arrivedMs.shift() : inHand.push(message)), {
        noAck,
      })
      atRate(perSecond, () => {
        const message = inHand.shift()
        if (!message) return
        if (how === 'ack') channel.ack(message)
        else channel.reject(message, how === 'requeue')
        if (how !== 'requeue') arrivedMs.shift()
      })
    },
  }
}

/** The adapter and the engine, joined as the worker joins them. */
export function watcher(adapter: Broker, slaSeconds: number | null) {
  const memory = createMemory()

  async function poll() {
    const readings: Record<string, Reading> = {}
    for (const { address, sample, tier } of (await adapter.poll(NEVER)).flows) {
      const { queue } = address as { queue: string }
      readings[queue] = read(memory, queue, sample, { slaSeconds, holdSeconds: tier?.holdSeconds ?? undefined })
    }
    return readings
  }

  /** Polls once a second, for this long or until `each` says that it has seen enough. */
  async function watch(seconds: number, each: (readings: Record<string, Reading>) => unknown = () => {}) {
    const untilMs = performance.now() + seconds * 1000
    for (;;) {
      const readings = await poll()
      if (each(readings) === true || performance.now() >= untilMs) return readings
      await sleep(1000)
    }
  }

  return { poll, watch }
}

/** NaN when the figure is unknown, and Infinity when it is never. */
export function figure(reading: Reading | undefined, name: keyof Reading['figures']) {
  const found = reading?.figures[name]
  return found?.state === 'known' ? found.value : found?.state === 'never' ? Infinity : Number.NaN
}
