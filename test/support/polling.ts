import { onTestFinished } from 'vitest'
import { BrokerError, type Listed, type Observation, type Problem } from '../../lib/brokers/broker.ts'
import { acquireLease, revokeLease } from '../../lib/store/leases.ts'
import { SourcePoller } from '../../lib/worker/poll-source.ts'
import { startInProcess } from './lagwise.ts'

/** The poll path from an observation to the API, with the observations and the time in the test's hands. */
export async function scriptedPolls(config: object = {}) {
  const sources = [{ name: 'events', kafka: { brokers: ['127.0.0.1:1'] } }]
  const lagwise = await startInProcess({ config: { pollInterval: '10s', sources, ...config }, worker: false })
  onTestFinished(() => lagwise.stop())
  const { store, log } = lagwise
  let next: Observation | Problem
  const handed: (Listed | undefined)[] = []
  const broker = {
    async poll(_: AbortSignal, last?: Listed) {
      handed.push(last)
      return 'flows' in next ? next : Promise.reject(new BrokerError(next))
    },
  }

  async function resume() {
    const lease = await store.write(async (tx) => {
      await revokeLease(tx, 'poll:events')
      return acquireLease(tx, { name: 'poll:events', holder: 'test', nowMs: 0, expiresAtMs: Number.MAX_SAFE_INTEGER })
    })
    const worker = { store, log, lease: lease!, signal: new AbortController().signal }
    return { worker, poller: await SourcePoller.resume(worker, 'events', broker) }
  }

  let current = await resume()
  const clockSteps: number[] = []
  return {
    ...lagwise,
    /** What each poll told the broker of the one before. */
    handed,
    worker: () => current.worker,
    /** How far the next poll finds the clock set: before it asks the broker, and while it does. */
    clockSteps,
    poll(atMs: number, seen: Partial<Observation> | Problem) {
      next = 'code' in seen ? seen : { flows: [], dlqs: [], warnings: [], requests: 2, ...seen }
      return current.poller.poll(
        () => atMs,
        () => clockSteps.shift() ?? 0,
      )
    },
    /** As after a crash: all that is kept is what was stored. */
    async crash() {
      current = await resume()
    },
  }
}

export function logFlow(group: string, atMs: number, end: number, committed: number, topic = 'orders') {
  const partitions = [{ id: 0, end: BigInt(end), committed: BigInt(committed) }]
  return { address: { group, topic }, sample: { kind: 'log' as const, logId: topic, atMs, consumers: 1, partitions } }
}
