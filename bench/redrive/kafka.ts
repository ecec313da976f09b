import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { provideKafka } from '../../dev/brokers/index.ts'
import { DEFAULT_VERSION } from '../../dev/brokers/kafka.ts'
import { kafkaClassPath } from '../../dev/brokers/kafka-install.ts'
import { createKafkajs } from '../../dev/brokers/kafkajs.ts'
import { run } from '../../dev/brokers/processes.ts'
import { until } from '../../dev/until.ts'
import { openKafka } from '../../lib/brokers/kafka/open.ts'
import { kafkaSettings } from '../../lib/brokers/kafka/settings.ts'
import type { Message, Target } from '../../lib/dead-letters/message.ts'
import { type Contest, orderBody, timed } from './contest.ts'

const PARTITIONS = 4
// What fits in a broker's default batch limit.
const PER_SEND = 600
const PER_FILL = 3 * PER_SEND * PARTITIONS
const ERRORS = ['Read timed out after', 'Cannot deserialize column', 'No stock for item', 'HTTP 503 from attempt']

const SPRING = ['original-topic', 'original-partition', 'exception-fqcn', 'exception-message'].map((name) =>
  Buffer.from(`kafka_dlt-${name}`),
)

function deadLetter(dlq: string, topic: string, n: number): { target: Target; message: Message } {
  const partition = Math.floor(n / PER_SEND) % PARTITIONS
  // One cause is rare, so that its page has to be gathered from all over the copy.
  const error = `${n % 5003 === 0 ? 'Unknown currency in order' : ERRORS[n % ERRORS.length]} ${n}`
  const values = [topic, String.fromCharCode(0, 0, 0, partition), 'com.shop.PaymentException', error]
  const headers = SPRING.map((name, at) => ({ name, type: 'bytes', value: Buffer.from(values[at] ?? '') }))
  return {
    target: { topic: dlq, partition },
    message: { key: Buffer.from(`order-${n}`), body: orderBody(n), headers, timestampMs: null },
  }
}

export interface KafkaContest extends Contest {
  /** Makes a group, named as the topic is, that has yet to read any of partition 0. */
  stall(topic: string): Promise<void>
}

export async function kafkaContest(): Promise<KafkaContest> {
  const { brokers, stop } = await provideKafka({ heapMb: 1024, jvmArgs: [] })
  const prefix = `bench-${randomBytes(4).toString('hex')}`
  const kafka = createKafkajs(brokers, 'bench')
  const admin = kafka.admin()
  await admin.connect()
  const filler = openKafka(kafkaSettings.parse({ brokers }), { admits: () => true, isDlq: () => undefined })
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
    const program = ['-cp', await kafkaClassPath(DEFAULT_VERSION), join(import.meta.dirname, 'copy.java')]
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
      // With Lagwise's own writer, since kafkajs would take longer to fill it than anything takes to empty it.
      for (let from = 0; from < count; from += PER_FILL) {
        const length = Math.min(PER_FILL, count - from)
        const letters = Array.from({ length }, (_, at) => deadLetter(dlq, target, from + at))
        await filler.deadLetters.send?.(letters, AbortSignal.timeout(60_000))
      }
      return { dlq, target }
    },
    async clear(dlq, target, count) {
      const offsets = (await admin.fetchTopicOffsets(target)).reduce((sum, { high }) => sum + Number(high), 0)
      // The excess is transaction markers.
      assert.ok(offsets >= count && offsets <= count * 1.01 + 100, `${target} ends at ${offsets}, for ${count} records`)
      await admin.deleteTopics({ topics: [dlq, target], timeout: 60_000 })
    },
    stall: (topic) => admin.setOffsets({ groupId: topic, topic, partitions: [{ partition: 0, offset: '0' }] }),
    rivals: [
      { name: 'Batched kafkajs script, at least once', move: kafkajsCopy },
      { name: 'Java client, exactly once', move: javaCopy },
    ],
    async close() {
      await Promise.all([admin.disconnect(), filler.close()])
      await stop()
    },
  }
}
