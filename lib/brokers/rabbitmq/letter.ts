import { createHash } from 'node:crypto'
import { joinTable } from '../../dead-letters/amqp-table.ts'
import type { DeadLetter, Header, Message } from '../../dead-letters/message.ts'
import { joinProperties, splitProperties, valueNamed, without } from './properties.ts'
import { timestampMs } from './queue-row.ts'
import type { RawMessage } from './raw-frames.ts'
import { OWN_EXCHANGE_PREFIX } from './routing.ts'

/** A message as the broker handed it over. */
export interface Delivery extends RawMessage {
  tag: number
  exchange: string
  redelivered: boolean
}

/** A dead letter that this pass holds, as it was before Lagwise first looked at it. */
export interface Taken {
  tag: number
  letter: DeadLetter
  /** The pass that last rotated it. */
  rotatedBy: string | null
  priority: number
}

const PASS = Buffer.from('x-lagwise-pass')
const EXCHANGE = Buffer.from('x-lagwise-exchange')
const MOVED_USER_ID = Buffer.from('x-lagwise-user-id')
const USER_ID = Buffer.from('user-id')
const PRIORITY = Buffer.from('priority')
const TIMESTAMP = Buffer.from('timestamp')
/** A quorum queue sets these each time that it delivers a message again, as it does after each of our looks. */
const DELIVERY_COUNTS = [Buffer.from('x-delivery-count'), Buffer.from('x-acquired-count')]
const OUTSIDE_IDENTITY = [...DELIVERY_COUNTS, MOVED_USER_ID, USER_ID]
const NO_BYTES = Buffer.alloc(0)

export function takenFrom(delivery: Delivery, queueType: string): Taken {
  const { headers, properties } = splitProperties(delivery.properties)
  const rotated = delivery.exchange.startsWith(OWN_EXCHANGE_PREFIX)
  const countedHere = delivery.redelivered && queueType === 'quorum'
  const timestamp = valueNamed(properties, TIMESTAMP)
  const message: Message = {
    key: null,
    body: delivery.body,
    headers: without(headers, countedHere ? [PASS, EXCHANGE, ...DELIVERY_COUNTS] : [PASS, EXCHANGE]),
    timestampMs: timestamp && plausibleMs(timestampMs(Number(timestamp.readBigUInt64BE()))),
    amqp: {
      exchange: (rotated ? valueNamed(headers, EXCHANGE)?.toString() : undefined) ?? delivery.exchange,
      routingKey: delivery.routingKey,
      properties,
    },
  }
  return {
    tag: delivery.tag,
    letter: { ref: identity(message), message },
    rotatedBy: rotated ? (valueNamed(headers, PASS)?.toString() ?? null) : null,
    priority: valueNamed(properties, PRIORITY)?.[0] ?? 0,
  }
}

/** The message for the DLQ's tail, marked with this pass and with the exchange that rotation replaces. */
export function stamped(message: Message, passId: string): Message {
  const stamps = [text(EXCHANGE, Buffer.from(message.amqp?.exchange ?? '')), text(PASS, Buffer.from(passId))]
  return { ...message, headers: [...message.headers, ...stamps] }
}

/**
 * `publisher` is the only user-id that the broker accepts from us, or null if it accepts any. Another's would close
 * the channel, so it moves to a header. Throws a RangeError if the message cannot be put into AMQP's types.
 */
export function rawMessage({ body, headers, amqp }: Message, publisher: string | null): RawMessage {
  const { routingKey = '', properties = [] } = amqp ?? {}
  if (Buffer.byteLength(routingKey) > 255) throw new RangeError('A routing key is at most 255 bytes long')
  const userId = valueNamed(properties, USER_ID)
  const foreign = userId !== null && publisher !== null && !userId.equals(Buffer.from(publisher))
  const fields = foreign
    ? {
        headers: [...without(headers, [MOVED_USER_ID]), text(MOVED_USER_ID, userId)],
        properties: without(properties, [USER_ID]),
      }
    : { headers, properties }
  return { routingKey, properties: joinProperties(fields), body: body ?? NO_BYTES }
}

/** AMQP has no message identity. This hash leaves out all that a look or a rotation changes, header order included. */
function identity({ body, headers, amqp }: Message): string {
  const sorted = without(headers, OUTSIDE_IDENTITY).sort((a, b) => a.name.compare(b.name))
  const fields = joinTable([...sorted, ...without(amqp?.properties ?? [], OUTSIDE_IDENTITY)])
  return createHash('sha256')
    .update(`${sorted.length} ${fields.length} ${body?.length} ${amqp?.routingKey}`)
    .update(fields)
    .update(body ?? NO_BYTES)
    .digest()
    .toString('hex', 0, 16)
}

/** Null past what a Date can hold, as a publisher's nanoseconds are. */
function plausibleMs(ms: number): number | null {
  return ms < 1e14 ? ms : null
}

function text(name: Buffer, value: Buffer): Header {
  return { name, type: 'S', value }
}
