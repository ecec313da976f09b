import type { EachMessagePayload, Message, Producer } from 'kafkajs'
import { createKafkajs } from '../../dev/brokers/kafkajs.ts'
import { withDeadLetterTopic } from '../../dev/demo/dead-letter-kafka.ts'
import { until } from '../../dev/until.ts'
import { uniqueName } from '../../test/support/brokers.ts'

const CAUSES = 20
const LETTERS_PER_SEND = 500

/** A real DLQ, and the source that watches it. */
export async function fillDlq(
  brokers: string[],
  letters: number,
): Promise<{ source: object; remove(): Promise<void> }> {
  const topic = uniqueName('pages')
  const topics = [`${topic}-dlt`]
  const kafka = createKafkajs(brokers, 'lagwise-bench')
  const [admin, producer] = [kafka.admin(), kafka.producer()]
  await Promise.all([admin.connect(), producer.connect()])
  await admin.createTopics({ waitForLeaders: false, timeout: 60_000, topics: [{ topic: `${topic}-dlt` }] })
  await until(() => admin.fetchTopicOffsets(`${topic}-dlt`))

  const batch: Message[] = []
  const batching = { send: async ({ messages }: { messages: Message[] }): Promise<number> => batch.push(...messages) }
  const fail = withDeadLetterTopic(batching as unknown as Producer, 'billing', async ({ message: { offset } }) => {
    const name = `Step${String.fromCharCode(65 + (Number(offset) % CAUSES))}Error`
    throw Object.assign(new Error(`Order ${offset} could not be billed`), { name })
  })
  for (let serial = 1; serial <= letters; serial++) {
    const value = JSON.stringify({ id: `ORD-${serial}`, cents: serial * 7, note: 'x'.repeat(300) })
    const message = { key: `ORD-${serial}`, value, offset: String(serial), timestamp: String(Date.now()) }
    await fail({ topic, partition: 0, message } as unknown as EachMessagePayload)
    if (batch.length === LETTERS_PER_SEND || serial === letters)
      await producer.send({ topic: `${topic}-dlt`, messages: batch.splice(0) })
  }
  await producer.disconnect()
  return {
    source: { name: 'events', kafka: { brokers }, include: [{ topic: `${topic}*` }] },
    remove: () => admin.deleteTopics({ topics, timeout: 60_000 }).finally(() => admin.disconnect()),
  }
}
