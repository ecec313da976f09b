// The applications that the browser tests watch. They dead-letter as the demo's do.

import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { connect } from 'amqplib'
import type { EachMessageHandler } from 'kafkajs'
import { withDeadLetterTopic } from '../../dev/demo/dead-letter-kafka.ts'
import { declareWithDlq, processOrDeadLetter } from '../../dev/demo/dead-letter-rabbitmq.ts'
import { until } from '../../dev/until.ts'
import { createVhost, kafkaBrokers, kafkajs, rabbitmq } from '../support/brokers.ts'

type AtEnd = (undo: () => unknown) => void

export interface Order {
  id: string
  /** The exception that it meets until the application is mended. */
  flaw: 'TimeoutError' | 'ValidationError'
  [field: string]: unknown
}

/** `ORD-1` and so on: first those that time out, then the invalid ones. */
export function flawedOrders(timeouts: number, invalid: number): Order[] {
  return Array.from({ length: timeouts + invalid }, (_, index) => ({
    id: `ORD-${index + 1}`,
    flaw: index < timeouts ? 'TimeoutError' : 'ValidationError',
  }))
}

function orderHandler() {
  const state = { mended: false, failures: 0, consumed: [] as string[] }
  function handle({ id, flaw }: Order) {
    if (state.mended) return void state.consumed.push(id)
    state.failures++
    const message =
      flaw === 'TimeoutError' ? `The tax service timed out on order ${id}` : `Order ${id} has no <b>country</b>`
    const error = Object.assign(new Error(message), { name: flaw })
    Error.captureStackTrace(error)
    throw error
  }
  return { state, handle }
}

export async function createTopics(topics: string[], atEnd: AtEnd) {
  const admin = kafkajs().admin()
  await admin.connect()
  await admin.createTopics({ waitForLeaders: false, timeout: 60_000, topics: topics.map((topic) => ({ topic })) })
  atEnd(() => admin.deleteTopics({ topics, timeout: 60_000 }).finally(() => admin.disconnect()))
  for (const topic of topics) await until(() => admin.fetchTopicOffsets(topic))
  const producer = kafkajs().producer()
  await producer.connect()
  atEnd(() => producer.disconnect())
  return producer
}

async function consume(groupId: string, topic: string, eachMessage: EachMessageHandler, atEnd: AtEnd) {
  const consumer = kafkajs().consumer({ groupId, maxWaitTimeInMs: 100 })
  await consumer.connect()
  atEnd(() => consumer.disconnect())
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ autoCommitInterval: 250, eachMessage })
}

/** Gives the application's state once all of `orders` have failed into `PREFIX.invoices-dlt`. */
export async function startBilling(prefix: string, orders: Order[], atEnd: AtEnd) {
  const [topic, group] = [`${prefix}.invoices`, `${prefix}.billing`]
  const producer = await createTopics([topic, `${topic}-dlt`], atEnd)
  const { state, handle } = orderHandler()
  let handled = 0
  const orDeadLetter = withDeadLetterTopic(producer, group, async ({ message }) =>
    handle(JSON.parse(`${message.value}`)),
  )
  await consume(group, topic, (record) => orDeadLetter(record).then(() => void handled++), atEnd)
  await producer.send({ topic, messages: orders.map((order) => ({ key: order.id, value: JSON.stringify(order) })) })
  await until(() => handled === orders.length)
  return Object.assign(state, { target: topic, dlq: `${topic}-dlt`, producer })
}

export async function openVhost(atEnd: AtEnd) {
  const vhost = await createVhost()
  atEnd(vhost.remove)
  const connection = await connect(vhost.amqpUrl)
  atEnd(() => connection.close())
  return { vhost: vhost.name, channel: await connection.createConfirmChannel() }
}

/** The same on RabbitMQ, with quorum queues, whose DLQ can only be read by rotation. */
export async function startMailer(orders: Order[], atEnd: AtEnd) {
  const { vhost, channel } = await openVhost(atEnd)
  await declareWithDlq(channel, 'emails', 'quorum')
  await channel.prefetch(1)
  const { state, handle } = orderHandler()
  await channel.consume('emails', (message) => message && processOrDeadLetter(channel, 'emails', message, handle))
  for (const order of orders) channel.sendToQueue('emails', Buffer.from(JSON.stringify(order)), { messageId: order.id })
  const depth = async () => (await channel.checkQueue('emails.dlq')).messageCount
  await until(async () => (await depth()) === orders.length)
  return Object.assign(state, { target: 'emails', dlq: 'emails.dlq', vhost, depth })
}

/** About 40 payments a second, which its consumer keeps up with until `workMs` is raised. */
export async function startCheckout(prefix: string, atEnd: AtEnd) {
  const checkout = { topic: `${prefix}.payments`, group: `${prefix}.checkout`, workMs: 0 }
  const producer = await createTopics([checkout.topic], atEnd)
  const work: EachMessageHandler = async ({ heartbeat }) => {
    if (checkout.workMs > 0) await Promise.all([sleep(checkout.workMs), heartbeat()])
  }
  await consume(checkout.group, checkout.topic, work, atEnd)
  let running = true
  const sending = (async () => {
    const messages = Array.from({ length: 8 }, () => ({ value: 'paid' }))
    while (running) await Promise.all([producer.send({ topic: checkout.topic, messages }), sleep(200)])
  })()
  atEnd(() => {
    running = false
    return sending
  })
  return checkout
}

/** A webhook on loopback. `alerts` holds those of the requests that it answered with success. */
export async function startPager(atEnd: AtEnd) {
  const server = createServer(async (request, response) => {
    // A heartbeat has no body.
    const body: any = await json(request).catch(() => ({}))
    if (pager.status < 300) pager.alerts.push(...(body.alerts ?? []))
    pager.authorization = request.headers.authorization
    response.writeHead(pager.status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  atEnd(() => server.close().closeAllConnections())
  const pager = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`,
    status: 200,
    authorization: undefined as string | undefined,
    alerts: [] as any[],
  }
  return pager
}

export function kafkaSource(prefix: string) {
  return { name: 'events', kafka: { brokers: kafkaBrokers() }, include: [{ topic: `${prefix}.*` }] }
}

export function rabbitmqSource(vhost: string) {
  const { managementUrl, amqpUrl, username, password } = rabbitmq()
  return { name: 'tasks', rabbitmq: { managementUrl, amqpUrl, username, password }, include: [{ vhost }] }
}
