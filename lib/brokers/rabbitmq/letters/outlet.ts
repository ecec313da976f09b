import { hash } from 'node:crypto'
import type { ChannelModel } from 'amqplib'
import { OWN_EXCHANGE_PREFIX } from '../../../dead-letters/stamps.ts'
import { brokerRefusal, closeQuietly, refusal } from '../client/amqp.ts'
import { maxPropertyBytes, publishRaw, type RawMessage, rehearsePublish } from '../wire/raw-frames.ts'
import { settlesWithin } from './settles-within.ts'

const NOT_FOUND = 404

/** The way into one queue and no other. */
export interface Outlet {
  ready(): Promise<number>
  /** Whether the message's properties fit in a frame. */
  fits(message: RawMessage): boolean
  /** For each message, null once the queue has it, or else why it has not. Throws when there is no telling. */
  publish(messages: RawMessage[]): Promise<(string | null)[]>
}

/**
 * Publishes through a fanout exchange bound to that queue alone, which keeps the routing key, ignores CC and gives no
 * sibling a copy. The exchange stays until its queue is deleted, as consumers may republish to where a message came
 * from. Throws unless a publish would be accepted, so that no message is taken in vain.
 */
export async function openOutlet(connection: ChannelModel, queue: string, timeoutMs: number): Promise<Outlet> {
  const exchange = exchangeFor(queue)
  await prepareExchange(connection, exchange, queue, timeoutMs)
  const channel = await connection.createConfirmChannel()
  const gone = `The queue ${queue} is gone.`
  let failure: string | null = null
  let connected = true
  channel.on('error', (error: Error) => {
    // The exchange goes with its queue, and it is the exchange that the broker would name.
    failure = 'code' in error && error.code === NOT_FOUND ? gone : (brokerRefusal(error) ?? error.message)
  })
  channel.on('close', () => {
    connected = failure !== null
  })
  // A message that reached no queue is returned and then confirmed all the same, so no later confirm is believed.
  channel.on('return', () => {
    failure = gone
  })

  return {
    ready: async (): Promise<number> => (await channel.checkQueue(queue)).messageCount,
    fits: (message: RawMessage): boolean => message.properties.length <= maxPropertyBytes(connection),
    async publish(messages: RawMessage[]): Promise<(string | null)[]> {
      if (failure || messages.length === 0) return messages.map(() => failure)
      const failures = new Array<string | null>(messages.length)
      const all = Promise.withResolvers<void>()
      let open = messages.length
      publishRaw(channel, exchange, messages, (index, error) => {
        failures[index] = failure ?? (error && `The queue ${queue} refused it, most likely because it is full.`)
        if (--open === 0) all.resolve()
      })
      await answered(all.promise, timeoutMs)
      if (!connected) throw new Error('Channel closed')
      return failures
    },
  }
}

function exchangeFor(queue: string): string {
  const name = OWN_EXCHANGE_PREFIX + queue
  // The broker takes line breaks out of a name that is being declared.
  return Buffer.byteLength(name) <= 255 && !/[\r\n]/.test(name) ? name : OWN_EXCHANGE_PREFIX + hash('sha256', queue)
}

async function prepareExchange(
  connection: ChannelModel,
  exchange: string,
  queue: string,
  timeoutMs: number,
): Promise<void> {
  const channel = await connection.createChannel()
  // Each call below rejects with the same error.
  channel.on('error', () => {})
  await channel.assertExchange(exchange, 'fanout', { durable: true, autoDelete: true })
  await channel.bindQueue(queue, exchange, '')
  await answered(rehearsePublish(channel, exchange), timeoutMs)
  await closeQuietly(channel)
}

/** A publish that was not answered may still land, so this is never taken for a refusal. */
async function answered(reply: Promise<void>, timeoutMs: number): Promise<void> {
  if (await settlesWithin(reply, timeoutMs)) return reply
  throw refusal('The broker stopped confirming messages, as it does under a memory or disk alarm.')
}
