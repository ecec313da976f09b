import { hash } from 'node:crypto'
import { tableBytes, writeTable } from '../../../dead-letters/amqp-table.ts'
import { epochMs } from '../../../dead-letters/headers.ts'
import type { DeadLetter, Header, Message } from '../../../dead-letters/message.ts'
import { OWN_EXCHANGE_PREFIX } from '../../../dead-letters/stamps.ts'
import { joinProperties, splitProperties, valueNamed, without } from '../wire/properties.ts'
import type { RawMessage } from '../wire/raw-frames.ts'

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
const ROTATION_STAMPS = [PASS, EXCHANGE]
const LEFT_BY_LOOKING = [...ROTATION_STAMPS, ...DELIVERY_COUNTS]
const NO_BYTES = Buffer.alloc(0)
/** Hashing one buffer in one call takes a third of the time of a hash object. */
const TO_HASH = Buffer.allocUnsafeSlow(256 * 1024)

export function takenFrom(delivery: Delivery, queueType: string): Taken {
  const { headers, properties } = splitProperties(delivery.properties)
  const rotated = delivery.exchange.startsWith(OWN_EXCHANGE_PREFIX)
  const countedHere = delivery.redelivered && queueType === 'quorum'
  const timestamp = valueNamed(properties, TIMESTAMP)
  const message: Message = {
    key: null,
    body: delivery.body,
    headers: without(headers, countedHere ? LEFT_BY_LOOKING : ROTATION_STAMPS),
    timestampMs: timestamp && epochMs(Number(timestamp.readBigUInt64BE())),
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
  const sorted = without(headers, OUTSIDE_IDENTITY)
  // The broker has nearly always sorted them, and checking costs far less.
  if (sorted.some((header, at) => at > 0 && byName(sorted[at - 1] as Header, header) > 0)) sorted.sort(byName)
  const fields = sorted.concat(without(amqp?.properties ?? [], OUTSIDE_IDENTITY))
  const fieldBytes = tableBytes(fields)
  const head = `${sorted.length} ${fieldBytes} ${body?.length} ${amqp?.routingKey}`
  const size = Buffer.byteLength(head) + fieldBytes + (body?.length ?? 0)
  const bytes = size <= TO_HASH.length ? TO_HASH.subarray(0, size) : Buffer.allocUnsafe(size)
  bytes.set(body ?? NO_BYTES, writeTable(fields, bytes, bytes.write(head)))
  return hash('sha256', bytes).slice(0, 32)
}

/** The order of `Buffer.compare`, whose call costs more than comparing a short name does. */
function byName({ name: left }: Header, { name: right }: Header): number {
  let at = 0
  while (at < left.length && left[at] === right[at]) at++
  return (left[at] ?? -1) - (right[at] ?? -1)
}

function text(name: Buffer, value: Buffer): Header {
  return { name, type: 'S', value }
}
