import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import type { Message } from 'kafkajs'
import { provideKafka } from '../dev/brokers/index.ts'
import { DEFAULT_VERSION } from '../dev/brokers/kafka.ts'
import { kafkaClassPath } from '../dev/brokers/kafka-install.ts'
import { createKafkajs } from '../dev/brokers/kafkajs.ts'
import { run } from '../dev/brokers/processes.ts'
import { until } from '../test/support/lagwise.ts'
import { type Contest, orderBody, timed } from './redrive-contest.ts'

const PARTITIONS = 4
// What fits in a broker's default batch limit.
const PER_SEND = 600
const ERRORS = ['Read timed out after', 'Cannot deserialize column', 'No stock for item', 'HTTP 503 from attempt']

function deadLetter(topic: string, n: number, partition: number): Message {
  // One cause is rare, so that its page has to be gathered from all over the copy.
  const error = `${n % 5003 === 0 ? 'Unknown currency in order' : ERRORS[n % ERRORS.length]} ${n}`
  const headers = {
    'kafka_dlt-original-topic': topic,
    'kafka_dlt-original-partition': Buffer.of(0, 0, 0, partition),
    'kafka_dlt-exception-fqcn': 'com.shop.PaymentException',
    'kafka_dlt-exception-message': error,
  }
  return { key: `order-${n}`, value: orderBody(n), partition, headers }
}

export async function kafkaContest(): Promise<Contest> {
  const { brokers, stop } = await provideKafka({ heapMb: 1024, jvmArgs: [] })
  const prefix = `bench-${randomBytes(4).toString('hex')}`
  const kafka = createKafkajs(brokers, 'bench')
  const admin = kafka.admin()
  await admin.connect()
  let made = 0

  async function kafkajsCopy(dlq: string, target: string, count: number): Promise<Record<string, number>> {
    const consumer = kafka.consumer({ groupId: dlq })
    const producer = kafka.producer()
    await Promise.all([producer.connect(), consumer.subscribe({ topic: dlq, fromBeginning: true })])
    const copied = Promise.withResolvers<void>()
    let left = count
    // Resolves once the group is joined, so that wait is not held against it.
    await consumer.run({
      partitionsConsumedConcurrently: PARTITIONS,
      async eachBatch({ batch: { messages, partition } }): Promise<void> {
        for (let from = 0; from < messages.length; from += PER_SEND) {
          const some = messages.slice(from, from + PER_SEND)
          await producer.send({
            topic: target,
            messages: some.map(({ key, value, headers }) => ({ key, value, headers, partition })),
          })
        }
        left -= messages.length
        if (left <= 0) copied.resolve()
      },
    })
    const move = await timed(() => copied.promise)
    await Promise.all([consumer.disconnect(), producer.disconnect()])
    return { move }
  }

  async function javaCopy(dlq: string, target: string, count: number): Promise<Record<string, number>> {
    const program = ['-cp', await kafkaClassPath(DEFAULT_VERSION), join(import.meta.dirname, 'redrive-copy.java')]
    return {
      move: Number(/ms=(\d+)/.exec(await run('java', [...program, brokers.join(), dlq, target, String(count)]))?.[1]),
    }
  }

  return {
    source: { name: 'kafka', kafka: { brokers }, include: [{ topic: `${prefix}*` }] },
    async fill(count) {
      const target = `${prefix}-${made++}`
      const dlq = `${target}-dlt`
      await admin.createTopics({
        waitForLeaders: false,
        topics: [target, dlq].map((topic) => ({ topic, numPartitions: PARTITIONS })),
      })
      for (const topic of [target, dlq]) await until(() => admin.fetchTopicOffsets(topic))
      const producer = kafka.producer()
      await producer.connect()
      for (let from = 0; from < count; from += PER_SEND * PARTITIONS) {
        const length = Math.min(PER_SEND * PARTITIONS, count - from)
        const messages = Array.from({ length }, (_, at) => deadLetter(target, from + at, Math.floor(at / PER_SEND)))
        await producer.send({ topic: dlq, messages })
      }
      await producer.disconnect()
      return { dlq, target }
    },
    async clear(dlq, target, count) {
      const offsets = (await admin.fetchTopicOffsets(target)).reduce((sum, { high }) => sum + Number(high), 0)
      // The excess is transaction markers.
      assert.ok(offsets >= count && offsets <= count * 1.01 + 100, `${target} ends at ${offsets}, for ${count} records`)
      await admin.deleteTopics({ topics: [dlq, target], timeout: 60_000 })
    },
    rivals: [
      { name: 'Batched kafkajs script, at least once', move: kafkajsCopy },
      { name: 'Java client, exactly once', move: javaCopy },
    ],
    async close() {
      await admin.disconnect()
      await stop()
    },
  }
}
