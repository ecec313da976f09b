import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Channel, type ChannelModel, type ConsumeMessage, connect } from 'amqplib'
import type { RabbitmqAddress } from '../brokers/rabbitmq.ts'
import { addVhost, amqpUrlOf } from '../brokers/vhosts.ts'
import { declareWithDlq, processOrDeadLetter } from './dead-letter-rabbitmq.ts'
import { type FailingFlow, mailer, refunder } from './orders.ts'
import { serialsFrom, type Timeline, TROUBLE_MS } from './timeline.ts'

const EXCHANGE = 'shop'
const THUMBNAIL_MS = 50
const EXTRA_THUMBNAIL_CONSUMERS = 39

interface Shop {
  connection: ChannelModel
  timeline: Timeline
  /** Returns the function that stops this consumer once it has finished the messages it holds. */
  consume(channel: Channel, queue: string, handle: Handler): Promise<() => Promise<void>>
}

type Handler = (message: ConsumeMessage) => Promise<void>

/** Starts the shop's RabbitMQ applications in their own vhost, and returns the function that disconnects them. */
export async function startRabbitmqShop(
  broker: RabbitmqAddress,
  vhost: string,
  timeline: Timeline,
  onError: (error: Error) => void,
): Promise<() => Promise<void>> {
  await addVhost(broker, vhost)
  const connection = await connect(amqpUrlOf(broker, vhost), { noDelay: true })
  connection.on('error', onError)
  const running = new Set<() => Promise<void>>()

  async function consume(channel: Channel, queue: string, handle: Handler): Promise<() => Promise<void>> {
    let handled = Promise.resolve()
    const { consumerTag } = await channel.consume(queue, (message) => {
      if (message) handled = handled.then(() => handle(message)).catch(onError)
    })
    async function cancel(): Promise<void> {
      running.delete(cancel)
      await channel.cancel(consumerTag)
      await handled
    }
    running.add(cancel)
    return cancel
  }

  const shop: Shop = { connection, timeline, consume }
  await overloaded(shop)
  await deadLetters(shop, 'emails', 'quorum', mailer())
  await deadLetters(shop, 'refunds', 'classic', refunder())

  return async (): Promise<void> => {
    await Promise.all([...running].map((cancel) => cancel()))
    await connection.close()
  }
}

/** 200/s against one consumer that needs 50 ms each, until the shop scales out. */
async function overloaded(shop: Shop): Promise<void> {
  const channel = await shop.connection.createChannel()
  await channel.assertQueue('thumbnails', { arguments: { 'x-queue-type': 'classic' } })
  await channel.prefetch(1)

  function addConsumer(): Promise<() => Promise<void>> {
    return shop.consume(channel, 'thumbnails', async (message) => {
      await sleep(THUMBNAIL_MS)
      channel.ack(message)
    })
  }

  await addConsumer()
  await produce(shop, 'thumbnails', 200, (serial) => JSON.stringify({ image: `photos/${serial}.jpg`, width: 320 }))

  const extras: (() => Promise<void>)[] = []
  shop.timeline.at(TROUBLE_MS, async () => {
    extras.push(...(await Promise.all(serialsFrom(0, EXTRA_THUMBNAIL_CONSUMERS).map(addConsumer))))
  })
  shop.timeline.at(0, async () => {
    await Promise.all(extras.splice(0).map((cancel) => cancel()))
  })
}

async function deadLetters(shop: Shop, queue: string, type: 'classic' | 'quorum', flow: FailingFlow): Promise<void> {
  const channel = await shop.connection.createConfirmChannel()
  await declareWithDlq(channel, queue, type)
  await channel.prefetch(20)
  await shop.consume(channel, queue, (message) => processOrDeadLetter(channel, queue, message, flow.handle))
  await produce(shop, queue, 20, flow.write)
}

async function produce(shop: Shop, queue: string, perSecond: number, write: (serial: number) => string): Promise<void> {
  const channel = await shop.connection.createConfirmChannel()
  await channel.assertExchange(EXCHANGE, 'direct')
  await channel.bindQueue(queue, EXCHANGE, queue)
  shop.timeline.atRate(perSecond, async (serials) => {
    for (const serial of serials) {
      channel.publish(EXCHANGE, queue, Buffer.from(write(serial)), {
        contentType: 'application/json',
        messageId: randomUUID(),
        timestamp: Math.floor(Date.now() / 1000),
        persistent: true,
      })
    }
    await channel.waitForConfirms()
  })
}
