// The soak's own clients, which share no code with Lagwise. They put messages in and count what comes out.
import { randomUUID } from 'node:crypto'
import { type ConfirmChannel, connect } from 'amqplib'
import { createKafkajs } from '../brokers/kafkajs.ts'
import type { RabbitmqAddress } from '../brokers/rabbitmq.ts'
import { amqpUrlOf, reportedDepth } from '../brokers/vhosts.ts'
import { until } from '../until.ts'
import type { SourceName } from './checks.ts'

/** Where dead letters are re-driven to. Nothing consumes it, so that all can be counted at the end. */
const TARGET = 'redriven'

export interface Witness {
  source: SourceName
  dlq: string
  /** A flow with no consumer, which is late from soon after it is fed until it is emptied. */
  addFlow(name: string): Promise<void>
  feed(name: string): Promise<void>
  empty(name: string): Promise<void>
  /** The broker's own count of a backlog, where it keeps one. */
  reported?(name: string): Promise<number | undefined>
  /** Resolves once the broker has confirmed them. */
  deadLetter(ids: string[]): Promise<void>
  /** The id of each message that has reached the target, and of each that the DLQ has held, if the broker keeps those. */
  count(): Promise<{ arrived: string[]; copies: string[] | null }>
}

export async function kafkaWitness(brokers: string[]): Promise<Witness> {
  const kafka = createKafkajs(brokers, 'soak')
  const [admin, producer] = [kafka.admin(), kafka.producer()]
  await Promise.all([admin.connect(), producer.connect()])
  const dlq = `${TARGET}-dlt`
  const create = (topic: string, numPartitions: number): Promise<unknown> =>
    admin.createTopics({ topics: [{ topic, numPartitions }], waitForLeaders: false })
  for (const topic of [TARGET, dlq]) await create(topic, 3)

  async function empty(name: string): Promise<void> {
    const [end] = await admin.fetchTopicOffsets(name)
    await admin.setOffsets({ groupId: name, topic: name, partitions: [{ partition: 0, offset: String(end?.high) }] })
  }

  async function keysIn(topic: string): Promise<string[]> {
    const last = randomUUID()
    await producer.send({ topic, messages: [0, 1, 2].map((partition) => ({ partition, key: last, value: null })) })
    const keys = new Map<string, string>()
    const consumer = kafka.consumer({ groupId: last, maxWaitTimeInMs: 200 })
    await consumer.subscribe({ topic, fromBeginning: true })
    await consumer.run({
      autoCommit: false,
      eachMessage: async ({ partition, message }) =>
        void keys.set(`${partition}:${message.offset}`, String(message.key)),
    })
    await until(() => [...keys.values()].filter((key) => key === last).length >= 3)
    await consumer.disconnect()
    return [...keys.values()].filter((key) => key !== last)
  }

  return {
    source: 'events',
    dlq,
    async addFlow(name: string): Promise<void> {
      await create(name, 1)
      await until(() => empty(name).then(() => true))
    },
    feed: async (topic) => void (await producer.send({ topic, messages: [{ value: '{}' }] })),
    empty,
    async deadLetter(ids: string[]): Promise<void> {
      const headers = { 'kafka_dlt-original-topic': TARGET, 'kafka_dlt-exception-message': 'Timed out' }
      // One at a time. When a partition of a send moves to a broker that has already answered, kafkajs drops its
      // records and reports success.
      for (const id of ids) {
        await producer.send({ topic: dlq, messages: [{ key: id, value: JSON.stringify({ id }), headers }] })
      }
    },
    // The producer's own retries may put one in the DLQ twice.
    count: async () => ({ arrived: await keysIn(TARGET), copies: await keysIn(dlq) }),
  }
}

export async function rabbitmqWitness(broker: RabbitmqAddress, vhost: string): Promise<Witness> {
  const dlq = `${TARGET}.dlq`
  let opened: Promise<ConfirmChannel> | null = null

  async function open(): Promise<ConfirmChannel> {
    const connection = await connect(amqpUrlOf(broker, vhost), { noDelay: true })
    const channel = await connection.on('error', () => {}).createConfirmChannel()
    return channel.on('error', () => {}).once('close', forget)
  }

  function forget(): void {
    opened = null
  }

  function channel(): Promise<ConfirmChannel> {
    opened ??= open()
    opened.catch(forget)
    return opened
  }

  async function addFlow(name: string, more = {}): Promise<void> {
    await (await channel()).assertQueue(name, { arguments: { 'x-queue-type': 'quorum' }, ...more })
  }

  async function publish(queue: string, ids: string[], headers = {}): Promise<void> {
    const confirming = await channel()
    for (const id of ids)
      confirming.sendToQueue(queue, Buffer.from(JSON.stringify({ id })), { persistent: true, headers })
    await confirming.waitForConfirms()
  }

  await addFlow(dlq)
  await addFlow(TARGET, { deadLetterExchange: '', deadLetterRoutingKey: dlq })
  return {
    source: 'tasks',
    dlq,
    addFlow,
    feed: (name) => publish(name, ['']),
    reported: (name) => reportedDepth(broker, vhost, name),
    async empty(name: string): Promise<void> {
      const taking = await channel()
      for (let message = await taking.get(name); message; message = await taking.get(name)) taking.ack(message)
    },
    deadLetter: (ids) =>
      publish(dlq, ids, {
        'x-original-exchange': '',
        'x-original-routingKey': TARGET,
        'x-exception-message': 'Timed out',
      }),
    async count(): ReturnType<Witness['count']> {
      const reading = await channel()
      const { messageCount } = await reading.checkQueue(TARGET)
      const arrived: string[] = []
      await reading.consume(TARGET, (message) => arrived.push(JSON.parse(String(message?.content)).id), { noAck: true })
      await until(() => arrived.length >= messageCount)
      return { arrived, copies: null }
    },
  }
}
