import { addAbortListener } from 'node:events'
import {
  type Broker,
  BrokerError,
  type Check,
  type Listed,
  type Observation,
  type OpenOptions,
  type Problem,
} from '../broker.ts'
import { Cluster } from './client/cluster.ts'
import { securityOf } from './client/sign-in.ts'
import { connectionChecks } from './connection-test.ts'
import { commit, commitOf, readExtent, readLog } from './letters/log-access.ts'
import { describeTarget, survey } from './letters/preview.ts'
import { redrive } from './letters/redrive.ts'
import { scan } from './letters/scan.ts'
import { send } from './letters/send.ts'
import type { KafkaSettings } from './settings.ts'
import { Watcher } from './watch/watcher.ts'

/** One silent broker delays one poll by this much. After that it is not waited for until it is back. */
const POLL_REQUEST_TIMEOUT_MS = 8000

/** A write waits for every replica, and a read of old letters for the disk. */
const JOB_REQUEST_TIMEOUT_MS = 20_000

const TOO_SLOW: Problem = {
  code: 'timeout',
  message: 'Kafka did not answer in time.',
  fix: 'Check that no firewall drops the connection, and that the brokers are not overloaded.',
}

export function openKafka(settings: KafkaSettings, options: OpenOptions): Broker {
  const polled = new Cluster(settings.brokers, securityOf(settings), POLL_REQUEST_TIMEOUT_MS)
  const watcher = new Watcher(polled, options)
  const inUse = new Set<Cluster>()
  let polling: Promise<unknown> = Promise.resolve()

  /** Every other call has connections of its own, so that it never holds up a poll. */
  async function using<Result>(timeoutMs: number, work: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    const cluster = polled.sibling(timeoutMs)
    inUse.add(cluster)
    try {
      return await work(cluster)
    } finally {
      inUse.delete(cluster)
      cluster.close()
    }
  }

  function read<Result>(signal: AbortSignal, work: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    return using(POLL_REQUEST_TIMEOUT_MS, (cluster) => unlessAborted(work(cluster), signal))
  }

  return {
    poll(signal: AbortSignal, last?: Listed): Promise<Observation> {
      // A poll that its caller gave up on may still be running.
      const observation = polling.then(() =>
        signal.aborted ? Promise.reject(signal.reason) : watcher.poll(signal, last),
      )
      polling = observation.catch(() => {})
      return unlessAborted(observation, signal)
    },

    async test(signal: AbortSignal): Promise<Check[]> {
      const checks: Check[] = []
      try {
        await read(signal, async (cluster) => {
          for await (const check of connectionChecks(cluster, options)) {
            checks.push(check)
            if (check.result === 'failed') return
          }
        })
        return checks
      } catch (error) {
        const problem = error instanceof BrokerError ? error.problem : { ...TOO_SLOW, message: String(error) }
        return [...checks, { name: 'Finish the test', result: 'failed', problem }]
      }
    },

    deadLetters: {
      survey: (dlq, signal) => read(signal, (cluster) => survey(cluster, topicOf(dlq).topic)),
      describeTarget: (target, signal) => read(signal, (cluster) => describeTarget(cluster, topicOf(target).topic)),
      scan: (dlq, pass) => using(JOB_REQUEST_TIMEOUT_MS, (cluster) => scan(cluster, topicOf(dlq).topic, pass)),
      send: (letters, signal) =>
        using(JOB_REQUEST_TIMEOUT_MS, (cluster) =>
          send(
            cluster,
            letters.map(({ target, message }) => ({ target: topicOf(target), message })),
            signal,
          ),
        ),
      redrive: (dlq, pass) =>
        using(JOB_REQUEST_TIMEOUT_MS, (reads) =>
          using(JOB_REQUEST_TIMEOUT_MS, (writes) => redrive({ reads, writes }, topicOf(dlq).topic, pass)),
        ),
      log: {
        extent: (topic, signal) => read(signal, (cluster) => readExtent(cluster, topic)),
        read: (topic, partition, from, most, signal) =>
          read(signal, (cluster) => readLog(cluster, { topic, partition, from, most }, signal)),
        commitOf: (group, topic, partition, signal) =>
          read(signal, (cluster) => commitOf(cluster, { group, topic, partition }, signal)),
        commit: (group, topic, partition, offset, signal) =>
          using(JOB_REQUEST_TIMEOUT_MS, (cluster) => commit(cluster, { group, topic, partition }, offset, signal)),
      },
    },

    async close(): Promise<void> {
      watcher.close()
      for (const cluster of inUse) cluster.close()
    },
  }
}

function topicOf<Address extends { topic: string }>(address: Address | { vhost: string; queue: string }): Address {
  if ('topic' in address) return address
  throw new TypeError(`${address.queue} is a queue, and this source is Kafka`)
}

async function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  const aborted = Promise.withResolvers<never>()
  const listener = addAbortListener(signal, () => aborted.reject(new BrokerError(TOO_SLOW)))
  try {
    return await Promise.race([aborted.promise, work])
  } finally {
    listener[Symbol.dispose]()
  }
}
