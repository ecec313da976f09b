import { setTimeout as sleep } from 'node:timers/promises'
import type { Message as AppMessage } from 'kafkajs'
import { onTestFinished } from 'vitest'
import { commitOffsets } from '../../dev/brokers/kafka-commits.ts'
import { until } from '../../dev/until.ts'
import type { Broker, Observation } from '../../lib/brokers/broker.ts'
import type { Outcome, Redrive } from '../../lib/brokers/dead-letter-access.ts'
import { Cluster } from '../../lib/brokers/kafka/client/cluster.ts'
import { openKafka as openAdapter } from '../../lib/brokers/kafka/open.ts'
import { kafkaSettings } from '../../lib/brokers/kafka/settings.ts'
import type { DeadLetter } from '../../lib/dead-letters/message.ts'
import { createMemory, read } from '../../lib/lag/engine.ts'
import type { Reading } from '../../lib/lag/reading.ts'
import type { LogSample } from '../../lib/lag/sample.ts'
import { kafkaBrokers, kafkajs, uniqueName } from './brokers.ts'

export const signal = new AbortController().signal

/** A source that lasts for one test. With `topics` it sees only those, since suites share their broker. */
export function openKafka(topics: string[] | null, settings: object = {}): Broker {
  const broker = openAdapter(kafkaSettings.parse({ brokers: kafkaBrokers(), ...settings }), {
    admits: ({ topic }) => topics === null || topic === undefined || topics.includes(topic),
  })
  onTestFinished(() => broker.close())
  return broker
}

export function sampleOf({ flows }: Observation, group: string, topic?: string): LogSample {
  const found = flows.find(
    ({ address }) => 'group' in address && address.group === group && (topic ?? address.topic) === address.topic,
  )
  if (found?.sample.kind !== 'log') throw new Error(`No flow for ${group}`)
  return found.sample
}

/** Polls through the real engine, as the worker does, and gives what a user would see of a group's flow. */
export function watch(broker: Broker, slaSeconds: number | null = 300) {
  const memory = createMemory()
  let last: Observation

  async function poll(group: string, topic?: string) {
    last = await broker.poll(signal)
    const readings = new Map(
      last.flows.map(({ address, sample, tier }) => {
        const policy = { slaSeconds, holdSeconds: tier?.holdSeconds ?? undefined }
        return [sample, read(memory, JSON.stringify(address), sample, policy)]
      }),
    )
    const sample = sampleOf(last, group, topic)
    return { ...shown(readings.get(sample)!), sample }
  }

  return {
    poll,
    warnings: () => last.warnings,
    /** Polls until `check` passes. */
    until: (group: string, check: (seen: Awaited<ReturnType<typeof poll>>) => void, topic?: string) =>
      until(async () => {
        const seen = await poll(group, topic)
        check(seen)
        return seen
      }),
  }
}

function shown(reading: Reading) {
  const { backlog, waitingSeconds } = reading.figures
  return {
    ...reading,
    backlog: backlog.state === 'known' ? backlog.value : backlog.state,
    waiting: waitingSeconds.state === 'known' ? waitingSeconds.value : waitingSeconds.state,
    code: reading.diagnosis.code,
  }
}

export function stamped(agoSeconds: number): { timestamp: string } {
  return { timestamp: String(Math.round(Date.now() - agoSeconds * 1000)) }
}

export function messages(count: number, fields: Partial<AppMessage> = {}): AppMessage[] {
  return Array.from({ length: count }, (_, index) => ({ value: `message ${index}`, partition: 0, ...fields }))
}

/** Plays the operators and applications that Lagwise watches. `close` removes the topics that it made. */
export async function startApplications(brokers = kafkaBrokers()) {
  const client = kafkajs(brokers)
  const admin = client.admin()
  let producer = client.producer({ allowAutoTopicCreation: false })
  const cluster = new Cluster(brokers, {}, 30_000)
  const made = new Set<string>()
  await Promise.all([admin.connect(), producer.connect()])

  async function createTopic(topic: string, partitions: number | number[][] = 1, config: Record<string, string> = {}) {
    const layout =
      typeof partitions === 'number'
        ? { numPartitions: partitions }
        : { replicaAssignment: partitions.map((replicas, partition) => ({ partition, replicas })) }
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
    await admin.createTopics({ waitForLeaders: false, timeout: 60_000, topics: [{ topic, ...layout, configEntries }] })
    made.add(topic)
    await until(() => admin.fetchTopicOffsets(topic))
    return topic
  }

  return {
    admin,
    client,
    createTopic,
    topic: (partitions: number | number[][] = 1, config: Record<string, string> = {}) =>
      createTopic(uniqueName('orders'), partitions, config),
    async deleteTopic(topic: string) {
      await admin.deleteTopics({ topics: [topic], timeout: 60_000 })
      made.delete(topic)
      // A kafkajs producer fails for ever once a topic that it has written to is gone.
      await producer.disconnect()
      producer = client.producer({ allowAutoTopicCreation: false })
      await producer.connect()
      while ((await admin.listTopics()).includes(topic)) await sleep(50)
    },
    send: (topic: string, sent: AppMessage[]) => producer.send({ topic, messages: sent }),
    commit: (group: string, topic: string, offsets: (number | null)[]) =>
      commitOffsets(cluster, group, { [topic]: offsets }),

    /** An open transaction that holds these messages. */
    async transaction(topic: string, sent: AppMessage[]) {
      const writer = client.producer({ transactionalId: uniqueName('writer'), transactionTimeout: 600_000 })
      await writer.connect()
      onTestFinished(() => writer.disconnect())
      const transaction = await writer.transaction()
      await transaction.send({ topic, messages: sent })
      const settle = async (outcome: 'commit' | 'abort') => {
        const before = JSON.stringify(await admin.fetchTopicOffsets(topic))
        await transaction[outcome]()
        // The marker is written after the coordinator has answered.
        while (JSON.stringify(await admin.fetchTopicOffsets(topic)) === before) await sleep(20)
      }
      return { commit: () => settle('commit'), abort: () => settle('abort') }
    },

    /** A classic member that holds its partitions and never commits. */
    async join(groupId: string, topics: string[]) {
      const consumer = client.consumer({ groupId, heartbeatInterval: 300, maxWaitTimeInMs: 200 })
      await consumer.connect()
      onTestFinished(() => consumer.disconnect())
      await consumer.subscribe({ topics })
      await consumer.run({ autoCommit: false, eachBatch: async () => {} })
      return { leave: () => consumer.disconnect() }
    },

    async close() {
      if (made.size > 0) await admin.deleteTopics({ topics: [...made], timeout: 60_000 })
      cluster.close()
      await Promise.all([admin.disconnect(), producer.disconnect()])
    },
  }
}

export type Applications = Awaited<ReturnType<typeof startApplications>>

export async function scanAll(broker: Broker, topic: string, cursor: string | null = null, batchSize = 1000) {
  const batches: DeadLetter[][] = []
  const { partial } = await broker.deadLetters.scan(
    { topic },
    {
      jobId: uniqueName('scan'),
      allowRotation: false,
      signal,
      cursor,
      allowance: async () => batchSize,
      async keep(letters, next) {
        batches.push(letters)
        cursor = next
      },
    },
  )
  return { letters: batches.flat(), batches, cursor, partial }
}

/** Stands where the job store does. Each `run` is one pass of the same job, with any part of it replaced. */
export function redriveJob(broker: Broker, dlq: string, letters: Pick<DeadLetter, 'ref'>[], target: string) {
  const jobId = uniqueName('job')
  const outcomes = new Map<number, Outcome>()
  const pass: Redrive = {
    jobId,
    allowRotation: false,
    signal,
    allowance: async () => 1000,
    async *pending() {
      const left = letters.map(({ ref }, id) => ({ id, ref })).filter(({ id }) => !outcomes.has(id))
      while (left.length > 0) yield left.splice(0, 250)
    },
    prepare: ({ message, position }) => ({ message, target: { topic: target, partition: position!.partition } }),
    async record(recorded) {
      for (const outcome of recorded) outcomes.set(outcome.id, outcome)
    },
  }
  return {
    jobId,
    pass,
    outcomes,
    results: () => letters.map((_, id) => outcomes.get(id)?.result),
    run: (changes: Partial<Redrive> = {}) => broker.deadLetters.redrive({ topic: dlq }, { ...pass, ...changes }),
  }
}
