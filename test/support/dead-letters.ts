import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { type ConsumeMessage, connect, type Options } from 'amqplib'
import type { IHeaders, KafkaMessage, Message } from 'kafkajs'
import { onTestFinished } from 'vitest'
import { until } from '../../dev/until.ts'
import type { RouteInput } from '../../lib/api/published.ts'
import { createVhost, kafkaBrokers, rabbitmq, uniqueName } from './brokers.ts'
import { startApplications } from './kafka.ts'
import { type Api, startInProcess } from './lagwise.ts'

/** What a script does with a DLQ, through the API alone. */
export function dlqDriver(api: Api, name: string) {
  const find = async () => (await api('GET /dlqs', { q: name })).items.find((dlq) => dlq.name === name)
  const id = async () => (await until(find)).id
  const job = (jobId: string) => api('GET /jobs/{id}', { id: jobId })
  const reaches = (jobId: string, wanted: (found: Awaited<ReturnType<typeof job>>) => boolean) =>
    until(async () => {
      const found = await job(jobId)
      return wanted(found) && found
    })
  const ended = (jobId: string) => reaches(jobId, ({ state }) => !['queued', 'running'].includes(state))
  const preview = async (input: Omit<RouteInput<'POST /dlqs/{id}/redrives'>, 'id'>) =>
    api('POST /dlqs/{id}/redrives', { id: await id(), ...input })
  const start = (jobId: string) => api('POST /jobs/{id}/start', { id: jobId })
  const run = async (jobId: string) => ended((await start(jobId)).id)
  return {
    id,
    find,
    job,
    reaches,
    ended,
    preview,
    start,
    run,
    redrive: async (input: Parameters<typeof preview>[0]) => run((await preview(input)).id),
    scan: async (allowRotation?: boolean) =>
      ended((await api('POST /dlqs/{id}/scans', { id: await id(), allowRotation })).id),
    messages: async (query: Omit<RouteInput<'GET /dlqs/{id}/messages'>, 'id'> = {}) =>
      api('GET /dlqs/{id}/messages', { id: await id(), ...query }),
    causes: async () => (await api('GET /dlqs/{id}/causes', { id: await id() })).items,
    discard: async (input: Omit<RouteInput<'POST /dlqs/{id}/discards'>, 'id'>) =>
      run((await api('POST /dlqs/{id}/discards', { id: await id(), ...input })).id),
    restore: async (discardId: string) => run((await api('POST /jobs/{id}/restores', { id: discardId })).id),
    opens: (open: number) =>
      until(async () => {
        const dlq = await find()
        return dlq?.open === open && dlq.openIsExact && dlq
      }),
  }
}

function startWorkerProcess(dataDir: string) {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'worker-process.ts'), dataDir], {
    stdio: ['pipe', 'inherit', 'inherit'],
  })
  const exited = once(child, 'exit')
  return {
    async kill() {
      child.kill('SIGKILL')
      await exited
    },
  }
}

/** The API in this process, and the worker in one that can be killed. */
export async function killable(stage: { source(): object; close(): Promise<void> }) {
  const lagwise = await startInProcess({ config: { sources: [stage.source()] }, worker: false })
  let worker = startWorkerProcess(lagwise.dataDir)
  onTestFinished(async () => {
    await worker.kill()
    await lagwise.stop()
    await stage.close()
  })
  return {
    ...lagwise,
    /** Unless `patient`, the dead worker's leases are ended for it, which otherwise takes 15 s. */
    async crash({ patient = false, meanwhile = async () => {} } = {}) {
      await worker.kill()
      await meanwhile()
      if (!patient) await lagwise.store.db.lease.updateMany({ data: { expiresAtMs: 0 } })
      worker = startWorkerProcess(lagwise.dataDir)
    },
  }
}

/** Topics and groups under a prefix of their own, and a source that sees only those. */
export async function kafkaStage() {
  const prefix = uniqueName('letters')
  const applications = await startApplications()
  const { client: kafka, admin } = applications

  return {
    ...applications,
    source: (deadLetters?: object) => ({
      name: 'events',
      kafka: { brokers: kafkaBrokers() },
      include: [{ topic: `${prefix}*` }],
      deadLetters,
    }),
    async topicWithDlq(partitions = 2) {
      const topic = uniqueName(prefix)
      const dlq = `${topic}-dlt`
      await Promise.all([topic, dlq].map((name) => applications.createTopic(name, partitions)))
      return { topic, dlq }
    },
    async send(topic: string, messages: Message[]) {
      for (let from = 0; from < messages.length; from += 500) {
        await applications.send(topic, messages.slice(from, from + 500))
      }
    },
    /** All that a read_committed consumer gets from a topic that nobody is writing to. */
    async read(topic: string) {
      const partitions = (await admin.fetchTopicOffsets(topic)).map(({ partition }) => partition)
      const last = uniqueName('end')
      await applications.send(
        topic,
        partitions.map((partition) => ({ partition, key: last, value: null })),
      )
      const consumer = kafka.consumer({ groupId: uniqueName('reader'), maxWaitTimeInMs: 100 })
      const records: (KafkaMessage & { partition: number })[] = []
      let ends = 0
      await consumer.subscribe({ topic, fromBeginning: true })
      await consumer.run({
        autoCommit: false,
        eachBatch: async ({ batch }) => {
          for (const message of batch.messages) {
            if (String(message.key) === last) ends++
            else if (!String(message.key).startsWith('end-')) records.push({ ...message, partition: batch.partition })
          }
        },
      })
      await until(() => ends === partitions.length)
      await consumer.disconnect()
      return records
    },
  }
}

/** The nth record of `topic`, as Spring Kafka's recoverer would dead-letter it. */
export function springRecord(
  topic: string,
  n: number,
  given: { error?: string; value?: Buffer | string | null; headers?: IHeaders } = {},
) {
  const { error = `Timed out after ${3000 + n} ms charging order ORD-${n}`, value = `{"n":${n}}` } = given
  const partition = n % 2
  const offset = Buffer.alloc(8)
  offset.writeBigInt64BE(BigInt(n))
  return {
    key: `key-${n}`,
    value,
    partition,
    headers: {
      trace: `trace-${n}`,
      'kafka_dlt-original-topic': topic,
      'kafka_dlt-original-partition': Buffer.of(0, 0, 0, partition),
      'kafka_dlt-original-offset': offset,
      'kafka_dlt-original-consumer-group': `${topic}-billing`,
      'kafka_dlt-exception-fqcn': 'org.springframework.kafka.listener.ListenerExecutionFailedException',
      'kafka_dlt-exception-cause-fqcn': 'com.shop.PaymentException',
      'kafka_dlt-exception-message': error,
      'kafka_dlt-exception-stacktrace': `com.shop.PaymentException: ${error}\n\tat com.shop.Billing.charge(Billing.java:42)`,
      ...given.headers,
    },
  }
}

export function times<Item>(count: number, make: (n: number) => Item, from = 0): Item[] {
  return Array.from({ length: count }, (_, n) => make(from + n))
}

/** A vhost of its own, and a source that sees only that. */
export async function rabbitStage() {
  const vhost = await createVhost(uniqueName('letters'))
  async function open() {
    const opened = (await connect(vhost.amqpUrl, { noDelay: true })).on('error', () => {})
    return [opened, await opened.createConfirmChannel()] as const
  }
  let [connection, channel] = await open()
  await channel.assertExchange('shop', 'topic')
  await channel.assertExchange('dead', 'direct')
  const depth = async (queue: string) => (await channel.checkQueue(queue)).messageCount
  const { managementUrl, amqpUrl, username, password } = rabbitmq()

  return {
    vhost: vhost.name,
    amqpUrl: vhost.amqpUrl,
    get channel() {
      return channel
    },
    async reconnect() {
      ;[connection, channel] = await open()
    },
    depth,
    source: (deadLetters?: object) => ({
      name: 'tasks',
      rabbitmq: { managementUrl, amqpUrl, username, password },
      include: [{ vhost: vhost.name }],
      deadLetters,
    }),
    /** The queue gets what `shop` has under `<queue>.#`, and dead-letters under another routing key. */
    async queueWithDlq(type: 'classic' | 'quorum') {
      const queue = uniqueName('orders')
      const dlq = `${queue}.dlq`
      await channel.assertQueue(dlq, { arguments: { 'x-queue-type': type } })
      await channel.bindQueue(dlq, 'dead', dlq)
      await channel.assertQueue(queue, { deadLetterExchange: 'dead', deadLetterRoutingKey: dlq })
      await channel.bindQueue(queue, 'shop', `${queue}.#`)
      return { queue, dlq }
    },
    /** Publishes to the queue and rejects, so that the broker itself dead-letters. */
    async reject({ queue, dlq }: { queue: string; dlq: string }, bodies: string[], options: Options.Publish = {}) {
      const before = await depth(dlq)
      const waiting = await depth(queue)
      if (waiting > 0) throw new Error(`${queue} is not empty`)
      const { consumerTag } = await channel.consume(queue, (message) => message && channel.reject(message, false))
      for (const body of bodies)
        channel.publish('shop', `${queue}.created`, Buffer.from(body), { persistent: true, ...options })
      await until(async () => (await depth(dlq)) === before + bodies.length)
      await channel.cancel(consumerTag)
    },
    async drain(queue: string) {
      const messages: ConsumeMessage[] = []
      const count = await depth(queue)
      const { consumerTag } = await channel.consume(queue, (message) => messages.push(message!), { noAck: true })
      await until(() => messages.length >= count)
      await channel.cancel(consumerTag)
      return messages
    },
    async close() {
      await connection.close()
      await vhost.remove()
    },
  }
}
