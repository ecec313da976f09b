// Two ways for an amqplib application to dead-letter a message so that Lagwise can explain and re-drive it.
//
// - Reject it. The broker moves it and adds `x-death`, which says where it came from but not what went wrong.
// - Republish it with the headers of Spring AMQP's RepublishMessageRecoverer, which carry the error too.
import type { ConfirmChannel, ConsumeMessage } from 'amqplib'

const DEAD_LETTER_EXCHANGE = 'dead-letters'

/** Declares a queue and `<queue>.dlq`, to which both ways lead. */
export async function declareWithDlq(
  channel: ConfirmChannel,
  queue: string,
  type: 'classic' | 'quorum',
): Promise<void> {
  await channel.assertExchange(DEAD_LETTER_EXCHANGE, 'direct')
  await channel.assertQueue(`${queue}.dlq`, { arguments: { 'x-queue-type': type } })
  await channel.bindQueue(`${queue}.dlq`, DEAD_LETTER_EXCHANGE, queue)
  await channel.assertQueue(queue, {
    deadLetterExchange: DEAD_LETTER_EXCHANGE,
    deadLetterRoutingKey: queue,
    arguments: { 'x-queue-type': type },
  })
}

/** Processes one JSON message, then acknowledges or dead-letters it. */
export async function processOrDeadLetter<Body>(
  channel: ConfirmChannel,
  queue: string,
  message: ConsumeMessage,
  handle: (body: Body) => void | Promise<void>,
): Promise<void> {
  let body: Body
  try {
    body = JSON.parse(message.content.toString())
  } catch {
    channel.reject(message, false)
    return
  }
  try {
    await handle(body)
  } catch (thrown) {
    await republish(channel, queue, message, thrown instanceof Error ? thrown : new Error(String(thrown)))
  }
  // Only now, so that a crash in between makes a duplicate and not a loss.
  channel.ack(message)
}

async function republish(channel: ConfirmChannel, queue: string, message: ConsumeMessage, error: Error): Promise<void> {
  channel.publish(DEAD_LETTER_EXCHANGE, queue, message.content, {
    ...message.properties,
    persistent: true,
    // Its time to live would otherwise run on in the DLQ.
    expiration: undefined,
    headers: {
      ...message.properties.headers,
      'x-original-exchange': message.fields.exchange,
      'x-original-routingKey': message.fields.routingKey,
      'x-exception-message': error.message,
      'x-exception-stacktrace': error.stack ?? '',
    },
  })
  await channel.waitForConfirms()
}
