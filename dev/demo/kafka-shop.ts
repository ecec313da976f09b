import { setTimeout as sleep } from 'node:timers/promises'
import kafkajs, {
  type Consumer,
  type ConsumerRunConfig,
  type EachBatchPayload,
  type Kafka,
  type Message,
  type Producer,
} from 'kafkajs'
import { createKafkajs } from '../brokers/kafkajs.ts'
import { withDeadLetterTopic } from './dead-letter-kafka.ts'
import { billing, order, truncated, withLedger } from './orders.ts'
import { serialsFrom, type Timeline, TROUBLE_MS } from './timeline.ts'

const PARTITIONS = { orders: 3, catalog: 6, payments: 6, shipments: 3, stock: 2, invoices: 3, 'invoices-dlt': 3 }
type Topic = keyof typeof PARTITIONS

const HOUR_MS = 3_600_000
const SPIKE_SIZE = 100_000
const SPIKE_BATCH = 2_000
/** Enough for a re-drive of them to begin with a canary. */
export const LOCKED_OUT = 120

type Handler = Pick<ConsumerRunConfig, 'eachMessage' | 'eachBatch' | 'eachBatchAutoResolve'>

interface Shop {
  timeline: Timeline
  producer: Producer
  prefix: string
  send(topic: Topic, messages: Message[]): Promise<void>
  /** Starts `members` consumers, each with a handler of its own. */
  consume(group: string, topic: Topic, members: number, createHandler: () => Handler): Promise<void>
}

/** Starts the shop's Kafka applications, and returns the function that disconnects them. */
export async function startKafkaShop(
  brokers: string[],
  prefix: string,
  timeline: Timeline,
  onError: (error: Error) => void,
): Promise<() => Promise<void>> {
  const kafka = createKafkajs(brokers, 'shop')
  await createTopics(kafka, prefix)
  const producer = kafka.producer()
  await producer.connect()
  const consumers: Consumer[] = []

  async function startMember(clientId: string, group: string, topic: Topic, handler: Handler): Promise<void> {
    const consumer = createKafkajs(brokers, clientId).consumer({
      groupId: prefix + group,
      heartbeatInterval: 1_000,
      maxWaitTimeInMs: 1_000,
      // Small fetches, so that a backlogged consumer serves its partitions evenly.
      maxBytesPerPartition: 4_096,
    })
    consumers.push(consumer)
    // A consumer that restarts by itself, as each does while a new broker loads its groups, is no news.
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || onError(payload.error))
    await consumer.connect()
    await consumer.subscribe({ topic: prefix + topic, fromBeginning: true })
    await consumer.run({
      ...handler,
      autoCommitInterval: 1_000,
      partitionsConsumedConcurrently: PARTITIONS[topic],
    })
  }

  const shop: Shop = {
    timeline,
    producer,
    prefix,
    async send(topic: Topic, messages: Message[]): Promise<void> {
      await producer.send({ topic: prefix + topic, messages, compression: kafkajs.CompressionTypes.GZIP })
    },
    async consume(group: string, topic: Topic, members: number, createHandler: () => Handler): Promise<void> {
      await Promise.all(serialsFrom(1, members).map((n) => startMember(`${group}-${n}`, group, topic, createHandler())))
    },
  }
  await Promise.all([healthy, spike, rising, poisonPill, idleConsumers, deadLetters].map((start) => start(shop)))

  return async (): Promise<void> => {
    await Promise.all(consumers.map((consumer) => consumer.disconnect()))
    await producer.disconnect()
  }
}

async function healthy(shop: Shop): Promise<void> {
  await shop.consume('order-history', 'orders', 2, () => taking(() => 5))
  produceOrders(shop, 'orders', 30)
}

/** A catalogue import, far larger than any other backlog here, that drains at 300/s in under six minutes. */
async function spike(shop: Shop): Promise<void> {
  function priceChanges(serials: number[]): Message[] {
    return serials.map((serial) => spread('catalog', serial, JSON.stringify({ sku: `SKU-${serial}`, cents: 1990 })))
  }

  await shop.consume('search-indexer', 'catalog', 3, () => taking(() => 10))
  shop.timeline.atRate(10, (serials) => shop.send('catalog', priceChanges(serials)))
  shop.timeline.at(0, async () => {
    for (let first = 0; first < SPIKE_SIZE; first += SPIKE_BATCH) {
      await shop.send('catalog', priceChanges(serialsFrom(first, SPIKE_BATCH)))
    }
  })
}

/** While the payment provider is slow, 20/s arrive and 8/s leave: waiting reaches two minutes after 200 s. */
async function rising(shop: Shop): Promise<void> {
  await shop.consume('checkout', 'payments', 2, () => taking(() => (shop.timeline.inTrouble() ? 250 : 25)))
  produceOrders(shop, 'payments', 20)
}

/** A consumer without a DLQ retries one unreadable record, which blocks its partition until someone skips it. */
async function poisonPill(shop: Shop): Promise<void> {
  async function printLabels({ batch, resolveOffset, pause }: EachBatchPayload): Promise<void> {
    for (const message of batch.messages) {
      const skipped = Date.now() - Number(message.timestamp) > TROUBLE_MS
      if (!skipped && !isJson(String(message.value))) {
        // kafkajs delivers the record again once its partition is resumed.
        setTimeout(pause(), 5_000).unref()
        return
      }
      resolveOffset(message.offset)
    }
  }

  await shop.consume('label-printer', 'shipments', 3, () => ({ eachBatch: printLabels, eachBatchAutoResolve: false }))
  produceOrders(shop, 'shipments', 9)
  shop.timeline.at(15_000, () => shop.send('shipments', [{ partition: 1, value: truncated(JSON.stringify(order(0))) }]))
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

async function idleConsumers(shop: Shop): Promise<void> {
  await shop.consume('stock-sync', 'stock', 5, () => taking(() => 20))
  produceOrders(shop, 'stock', 10)
}

async function deadLetters(shop: Shop): Promise<void> {
  const flow = withLedger(billing())
  shop.timeline.at(60_000, () => flow.lock(LOCKED_OUT))
  const eachMessage = withDeadLetterTopic(shop.producer, `${shop.prefix}billing`, async ({ message }) =>
    flow.handle(JSON.parse(String(message.value))),
  )
  await shop.consume('billing', 'invoices', 1, () => ({ eachMessage }))
  produceOrders(shop, 'invoices', 20, flow.write)
}

function produceOrders(
  shop: Shop,
  topic: Topic,
  perSecond: number,
  write = (serial: number): string => JSON.stringify(order(serial)),
): void {
  shop.timeline.atRate(perSecond, (serials) =>
    shop.send(
      topic,
      serials.map((serial) => ({
        ...spread(topic, serial, write(serial)),
        key: order(serial).orderId,
        headers: { 'content-type': 'application/json' },
      })),
    ),
  )
}

/** Deals records out evenly, so that no partition is hot by chance. */
function spread(topic: Topic, serial: number, value: string): Message {
  return { partition: serial % PARTITIONS[topic], value }
}

/** A handler that works on one record at a time, whatever its partition, for this long each. */
function taking(processingMs: () => number): Handler {
  let busyUntil = 0
  return {
    async eachMessage(): Promise<void> {
      const now = performance.now()
      busyUntil = Math.max(busyUntil, now) + processingMs()
      await sleep(busyUntil - now)
    },
  }
}

async function createTopics(kafka: Kafka, prefix: string): Promise<void> {
  // Bounds the disk. The DLQ keeps the broker's default retention.
  const shortRetention = [
    { name: 'retention.ms', value: String(6 * HOUR_MS) },
    { name: 'segment.ms', value: String(HOUR_MS) },
  ]
  const admin = kafka.admin()
  await admin.connect()
  try {
    await admin.createTopics({
      topics: Object.entries(PARTITIONS).map(([name, numPartitions]) => ({
        topic: prefix + name,
        numPartitions,
        configEntries: name.endsWith('-dlt') ? [] : shortRetention,
      })),
    })
  } finally {
    await admin.disconnect()
  }
}
