import type { FieldValue } from './amqp-table.ts'
import { type Content, show, unpack } from './content.ts'
import { property } from './envelope.ts'
import { nameText } from './header-name.ts'
import { asInteger, type HeaderIndex, plainValue } from './headers.ts'
import { MASK, type Masker } from './mask.ts'
import { maskingAlso } from './mask-values.ts'
import type { Header, Message } from './message.ts'

/** A header or property, as a person is shown it. */
interface ShownHeader {
  name: string
  type: string
  value: Content
}

const TYPE_NAMES: Record<string, string> = {
  V: 'void',
  t: 'boolean',
  b: 'int8',
  B: 'uint8',
  s: 'int16',
  u: 'uint16',
  I: 'int32',
  i: 'uint32',
  l: 'int64',
  L: 'int64',
  f: 'float',
  d: 'double',
  D: 'decimal',
  T: 'timestamp',
  S: 'string',
  x: 'bytes',
  A: 'array',
  F: 'table',
}
/** The Kafka headers that Spring writes as big-endian numbers. */
const BINARY_NUMBER =
  /^(?:(?:kafka_(?:dlt-)?|x-)original-(?:partition|offset|timestamp)|retry_topic-.+|kafka_deliveryAttempt)$/
// Bounds the search for secrets that an error might quote.
const SECRET_SEARCH_BYTES = 2 ** 20

/** Masking and showing both need the body. An index is made for one look at one message, and this goes with it. */
const unpackedBodies = new WeakMap<HeaderIndex, ReturnType<typeof unpack>>()

export function unpackedBody(message: Message, headers: HeaderIndex): ReturnType<typeof unpack> {
  const unpacked = unpackedBodies.get(headers) ?? unpack(message.body, property(message, headers, 'content-encoding'))
  unpackedBodies.set(headers, unpacked)
  return unpacked
}

/** A header's value as bytes that read as text, where its type or name says how. */
export function readable(header: Header): Buffer | null {
  const value = plainValue(header)
  if (value === null) return null
  if (value instanceof Date) return Buffer.from(value.toISOString())
  if (!Buffer.isBuffer(value)) return Buffer.from(typeof value === 'object' ? asJson(value) : String(value))
  const number = BINARY_NUMBER.test(header.name.toString()) ? asInteger(value) : null
  return number === null ? value : Buffer.from(String(number))
}

function asJson(value: FieldValue): string {
  if (Array.isArray(value)) return `[${value.map(asJson).join(',')}]`
  if (value instanceof Map) return `{${[...value].map(([name, item]) => `${JSON.stringify(name)}:${asJson(item)}`)}}`
  return typeof value === 'bigint' ? String(value) : JSON.stringify(Buffer.isBuffer(value) ? value.toString() : value)
}

/** The values that `masker` hides anywhere in this message. */
function secretsIn(message: Message, headers: HeaderIndex, masker: Masker): Set<string> {
  const secrets = new Set<string>()
  const search = (bytes: Buffer | null): string =>
    masker.mask(bytes?.toString('utf8', 0, SECRET_SEARCH_BYTES) ?? '', secrets)
  search(unpackedBody(message, headers).bytes)
  search(message.key)
  for (const header of [...message.headers, ...(message.amqp?.properties ?? [])]) {
    if (masker.hides(nameText(header.name))) secrets.add(readable(header)?.toString() ?? '')
    else search(readable(header))
  }
  return secrets
}

/** Masks any text that belongs to this message, and says whether it has had to. */
export interface Veil {
  text(text: string): string
  header(header: Header, limitChars: number): ShownHeader
  used(): boolean
}

export function veilFor(message: Message, headers: HeaderIndex, masker: Masker): Veil {
  const mask = maskingAlso(masker, secretsIn(message, headers, masker))
  let used = false
  const text = (plain: string): string => {
    const masked = mask(plain)
    used ||= masked !== plain
    return masked
  }
  return {
    text,
    used: () => used,
    header(header, limitChars) {
      const name = header.name.toString()
      const hidden = masker.hides(name) && Boolean(header.value?.length)
      used ||= hidden
      const value = show(hidden ? Buffer.from(MASK) : readable(header), { limitChars, mask: text })
      return {
        name,
        type: TYPE_NAMES[header.type] ?? header.type,
        value: { ...value, bytes: header.value?.length ?? 0 },
      }
    },
  }
}
