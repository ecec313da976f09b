import { setTimeout as sleep } from 'node:timers/promises'
import type { Channel, ChannelModel, Message } from 'amqplib'
import { refusal } from '../client/amqp.ts'
import type { Definition } from '../definition.ts'
import { keepPropertiesRaw } from '../wire/raw-frames.ts'
import type { Delivery } from './letter.ts'
import { settlesWithin } from './settles-within.ts'

const QUIET_MS = 250
const STALLED_MS = 60_000
/** A quorum queue's channel holds acks back while many are in flight, and drops them if it is closed meanwhile. */
const ACK_LINGER_MS = 500
const RETURN_TIMEOUT_MS = 3000

/** Takes messages from one queue and holds them, unacknowledged, until told what to do with them. */
export interface Intake {
  /** The messages that could be taken now. */
  ready(): Promise<number>
  /** The next `count`, which must not exceed `ready()`. Fewer if others took them or they expired. */
  take(count: number): Promise<Delivery[]>
  /** Removes these for good. */
  ack(tags: number[]): void
  /** Gives back all that is held, in its order. */
  release(): Promise<void>
  readonly held: number
}

export async function openIntake(connection: ChannelModel, queue: Definition): Promise<Intake> {
  keepPropertiesRaw(connection)
  /** In the order of delivery. */
  const held = new Set<number>()
  let lastSingleAckMs = -Infinity
  let failure: Error | null = null
  let prefetch = 0
  let channel = await openChannel()

  async function openChannel(): Promise<Channel> {
    prefetch = 0
    const opened = await connection.createChannel()
    return opened.on('error', (error: Error) => {
      failure = error
    })
  }

  async function ready(): Promise<number> {
    if (failure) throw failure
    return (await channel.checkQueue(queue.name)).messageCount
  }

  function hold({ fields, properties, content }: Message): Delivery {
    const { deliveryTag: tag, exchange, routingKey, redelivered } = fields
    held.add(tag)
    return { tag, exchange, routingKey, redelivered, properties: properties as unknown as Buffer, body: content }
  }

  async function get(count: number): Promise<Delivery[]> {
    const taken: Delivery[] = []
    while (taken.length < count) {
      const message = await channel.get(queue.name)
      if (!message) break
      taken.push(hold(message))
    }
    return taken
  }

  /** Cancels only once nothing more is on its way, as a quorum queue counts what it had already sent as delivered. */
  async function consume(count: number): Promise<Delivery[]> {
    const taken: Delivery[] = []
    const ended = Promise.withResolvers<void>()
    if (count !== prefetch) await channel.prefetch(count)
    prefetch = count
    const { consumerTag } = await channel.consume(queue.name, (message) => {
      if (!message || taken.push(hold(message)) === count) ended.resolve()
    })
    let quietMs = 0
    for (let before = 0; !(await settlesWithin(ended.promise, QUIET_MS)); before = taken.length) {
      quietMs = taken.length > before ? 0 : quietMs + QUIET_MS
      if (quietMs > 0 && (await ready()) === 0 && quietMs > QUIET_MS) break
      if (quietMs >= STALLED_MS)
        throw refusal('The DLQ holds messages but delivers none, perhaps to favour another consumer.')
    }
    await channel.cancel(consumerTag)
    return taken
  }

  function ack(tags: number[]): void {
    if (failure) throw failure
    const leaving = new Set(tags)
    let upTo: number | null = null
    for (const tag of held) {
      if (!leaving.delete(tag)) break
      held.delete(tag)
      upTo = tag
    }
    if (upTo !== null) channel.ack(tagged(upTo), true)
    for (const tag of leaving) if (held.delete(tag)) channel.ack(tagged(tag))
    if (leaving.size > 0) lastSingleAckMs = performance.now()
  }

  /** By closing the channel: a nack would send a quorum queue's messages to its tail. */
  async function release(): Promise<void> {
    const expected = (await ready()) + held.size
    if (queue.type === 'quorum') await sleep(Math.max(0, lastSingleAckMs + ACK_LINGER_MS - performance.now()))
    await ready()
    await channel.close()
    const returning = held.size > 0
    held.clear()
    channel = await openChannel()
    // The next pass would miss what is still on its way back. What expired meanwhile never comes.
    const deadlineMs = performance.now() + RETURN_TIMEOUT_MS
    while (returning && (await ready()) < expected && performance.now() < deadlineMs) await sleep(20)
  }

  // Cancelling its last consumer deletes an auto-delete queue, and a second consumer gets nothing from a single-active one.
  const mustGet = queue.type === 'classic' && (queue.autoDelete || queue.singleActiveConsumer)
  return {
    ready,
    take: async (count: number): Promise<Delivery[]> => (count < 1 ? [] : mustGet ? get(count) : consume(count)),
    ack,
    release,
    get held(): number {
      return held.size
    },
  }
}

function tagged(deliveryTag: number): Message {
  return { fields: { deliveryTag } } as Message
}
