import { z } from 'zod'
import { joinTable } from '../amqp-table.ts'
import { type Header, type Message, textHeader } from '../message.ts'

const UNKNOWN_FORM =
  'This EasyNetQ error report is not in a form that Lagwise can unwrap exactly. Use EasyNetQ.Hosepipe.'
const DAMAGED = 'EasyNetQ stored this binary message as text, which has damaged it.'
const AMBIGUOUS = 'Nothing says whether this EasyNetQ error report holds its message as text or as base64.'

const TEXT_PROPERTIES = {
  ContentType: 'content-type',
  ContentEncoding: 'content-encoding',
  CorrelationId: 'correlation-id',
  ReplyTo: 'reply-to',
  MessageId: 'message-id',
  Type: 'type',
  UserId: 'user-id',
  AppId: 'app-id',
  ClusterId: 'cluster-id',
}

const shortText = z.string().refine((text) => Buffer.byteLength(text) <= 255)
const number = z.union([z.number(), z.bigint()])
const typedValue = z.object({ Type: z.number(), Value: z.unknown() })
const typedTable = z.record(z.string(), typedValue)
const report = z.object({
  Message: z.string(),
  BasicProperties: z.looseObject({
    DeliveryMode: z.number().nullish(),
    Priority: z.number().nullish(),
    Timestamp: z.number().nullish(),
    Expiration: z.string().nullish(),
    Headers: typedTable.nullish(),
  }),
})

type Field = Omit<Header, 'name'>

function fixed(type: string, bytes: number, write: (value: Buffer) => unknown): Field {
  const value = Buffer.alloc(bytes)
  write(value)
  return { type, value }
}

/** By EasyNetQ's type number, as the .NET client would write the value. Throws on any other, such as a decimal. */
function fieldOf({ Type, Value }: z.infer<typeof typedValue>): Field {
  const small = (): number => Number(number.parse(Value))
  const large = (): bigint => BigInt(number.parse(Value))
  const base64 = (): Buffer => Buffer.from(z.base64().parse(Value), 'base64')
  const fields: Record<number, () => Field> = {
    1: () => ({ type: 'V', value: null }),
    2: () => ({ type: 't', value: Buffer.of(Number(z.boolean().parse(Value))) }),
    3: () => fixed('B', 1, (value) => value.writeUInt8(small())),
    4: () => fixed('b', 1, (value) => value.writeInt8(small())),
    5: () => fixed('s', 2, (value) => value.writeInt16BE(small())),
    6: () => fixed('I', 4, (value) => value.writeInt32BE(small())),
    7: () => fixed('i', 4, (value) => value.writeUInt32BE(small())),
    8: () => fixed('l', 8, (value) => value.writeBigInt64BE(large())),
    9: () => fixed('f', 4, (value) => value.writeFloatBE(small())),
    10: () => fixed('d', 8, (value) => value.writeDoubleBE(small())),
    12: () => fixed('T', 8, (value) => value.writeBigUInt64BE(large())),
    13: () => ({ type: 'S', value: Buffer.from(z.string().parse(Value)) }),
    14: () => ({ type: 'S', value: base64() }),
    15: () => ({ type: 'A', value: Buffer.concat(z.array(typedValue).parse(Value).map(itemOf)) }),
    16: () => ({ type: 'F', value: joinTable(headersOf(typedTable.parse(Value))) }),
    17: () => ({ type: 'x', value: base64() }),
  }
  const make = fields[Type]
  if (!make) throw new RangeError(`No header type ${Type}`)
  return make()
}

/** An array's item is a table's entry less its name. */
function itemOf(item: z.infer<typeof typedValue>): Buffer {
  return joinTable([{ name: Buffer.alloc(0), ...fieldOf(item) }]).subarray(1)
}

function headersOf(table: z.infer<typeof typedTable>): Header[] {
  return Object.entries(table).map(([name, value]) => ({ name: Buffer.from(shortText.parse(name)), ...fieldOf(value) }))
}

/** From a .NET TimeSpan, such as `1.02:03:04.5000000`. */
function millisecondsOf(span: string): number {
  const parts = /^(?:(\d+)\.)?(\d\d):(\d\d):(\d\d(?:\.\d+)?)$/.exec(span)
  if (!parts) throw new RangeError('Not a time span')
  const [, days = 0, hours, minutes, seconds] = parts
  return Math.round((((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000)
}

function propertiesOf(given: z.infer<typeof report>['BasicProperties']): Header[] {
  const { DeliveryMode, Priority, Timestamp, Expiration } = given
  const typed = (name: string, Type: number, Value: number | null | undefined): Header[] =>
    Value ? [{ name: Buffer.from(name), ...fieldOf({ Type, Value }) }] : []
  return [
    ...Object.entries(TEXT_PROPERTIES).flatMap(([key, name]) =>
      given[key] == null ? [] : [textHeader(name, shortText.parse(given[key]), 'S')],
    ),
    ...typed('delivery-mode', 3, DeliveryMode),
    ...typed('priority', 3, Priority),
    ...typed('timestamp', 12, Timestamp),
    ...(Expiration ? [textHeader('expiration', String(millisecondsOf(Expiration)), 'S')] : []),
  ]
}

/** The report does not say which of the two encodings was configured. Base64 is taken only where it gives JSON. */
function bodyOf(text: string): Buffer | string {
  if (text.includes('\ufffd')) return DAMAGED
  const decoded = Buffer.from(text, 'base64')
  if (text === '' || decoded.toString('base64') !== text) return Buffer.from(text)
  return decoded.toString('latin1', 0, 2) === '{"' ? decoded : AMBIGUOUS
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const digits = context?.source ?? ''
  return typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(digits) ? BigInt(digits) : value
}

/** The message that an error report wraps, or why it cannot be given back as it was. */
export function unwrapReport({ body: wrapper, amqp }: Message): Message | string {
  try {
    const { Message: text, BasicProperties: given } = report.parse(JSON.parse(wrapper?.toString() ?? '', keepDigits))
    const body = bodyOf(text)
    if (typeof body === 'string') return body
    return {
      key: null,
      body,
      headers: headersOf(given.Headers ?? {}),
      timestampMs: given.Timestamp ? given.Timestamp * 1000 : null,
      amqp: { exchange: amqp?.exchange ?? '', routingKey: amqp?.routingKey ?? '', properties: propertiesOf(given) },
    }
  } catch {
    return UNKNOWN_FORM
  }
}
