import { nameText } from './header-name.ts'
import type { Header } from './message.ts'

export type FieldValue = null | boolean | number | bigint | Buffer | Date | FieldValue[] | Map<string, FieldValue>

/** Deeper tables and arrays are given as their bytes. The broker's own x-death nests three deep. */
const MAX_DEPTH = 32
/** By type tag as RabbitMQ reads them, which differs from the AMQP 0-9-1 specification. */
const FIXED_BYTES: Record<string, number> = {
  V: 0,
  t: 1,
  b: 1,
  B: 1,
  s: 2,
  u: 2,
  I: 4,
  i: 4,
  f: 4,
  D: 5,
  l: 8,
  L: 8,
  d: 8,
  T: 8,
}
const NO_NAME = Buffer.alloc(0)

/** A field table's entries, given its bytes without their length prefix. Throws a RangeError if they are no table. */
export function splitTable(bytes: Buffer): Header[] {
  return splitFields(bytes, true)
}

/** The inverse of `splitTable`, byte for byte. */
export function joinTable(headers: Header[]): Buffer {
  const bytes = Buffer.allocUnsafe(tableBytes(headers))
  writeTable(headers, bytes, 0)
  return bytes
}

/** Throws a RangeError if a table cannot hold these. */
export function tableBytes(headers: Header[]): number {
  let size = 0
  for (const header of headers) size += 2 + header.name.length + encodedBytes(header)
  return size
}

/** Writes into room that `tableBytes` has measured, and gives where it ended. */
export function writeTable(headers: Header[], bytes: Buffer, from: number): number {
  let at = from
  for (const { name, type, value } of headers) {
    bytes[at++] = name.length
    bytes.set(name, at)
    at += name.length
    bytes[at++] = type.charCodeAt(0)
    if (hasLength(type)) at = bytes.writeUInt32BE(value?.length ?? 0, at)
    if (value) bytes.set(value, at)
    at += value?.length ?? 0
  }
  return at
}

/** A header's plain value. What is malformed, too deep or of no AMQP type is given as its bytes, so this never throws. */
export function fieldValue(header: Header): FieldValue {
  return valueAt(header, 0)
}

function hasLength(type: string): boolean {
  return type === 'S' || type === 'x' || type === 'F' || type === 'A'
}

function encodedBytes({ name, type, value }: Header): number {
  const length = value?.length ?? 0
  if (name.length > 255) throw new RangeError('An AMQP header name is at most 255 bytes long')
  if (hasLength(type)) return 4 + length
  if (FIXED_BYTES[type] !== length) throw new RangeError(`The header ${name} is no AMQP value of type "${type}"`)
  return length
}

function splitFields(bytes: Buffer, named: boolean): Header[] {
  const fields: Header[] = []
  let at = 0
  while (at < bytes.length) {
    const name = named ? bytes.subarray(at + 1, at + 1 + bytes.readUInt8(at)) : NO_NAME
    if (named) at += 1 + name.length
    const type = String.fromCharCode(bytes.readUInt8(at++))
    const prefixed = hasLength(type)
    const length = prefixed ? bytes.readUInt32BE(at) : FIXED_BYTES[type]
    if (prefixed) at += 4
    if (length === undefined) throw new RangeError(`"${type}" is no AMQP field type`)
    if (at + length > bytes.length) throw new RangeError('An AMQP field runs past the end of its table')
    fields.push({ name, type, value: type === 'V' ? null : bytes.subarray(at, at + length) })
    at += length
  }
  return fields
}

function valueAt({ type, value }: Header, depth: number): FieldValue {
  if (value === null || depth >= MAX_DEPTH) return value
  try {
    return decoded(type, value, depth)
  } catch {
    return value
  }
}

function decoded(type: string, value: Buffer, depth: number): FieldValue {
  switch (type) {
    case 't':
      return value.readUInt8() !== 0
    case 'b':
      return value.readInt8()
    case 'B':
      return value.readUInt8()
    case 's':
      return value.readInt16BE()
    case 'u':
      return value.readUInt16BE()
    case 'I':
      return value.readInt32BE()
    case 'i':
      return value.readUInt32BE()
    case 'l':
    case 'L':
      return value.readBigInt64BE()
    case 'f':
      return value.readFloatBE()
    case 'd':
      return value.readDoubleBE()
    case 'D':
      return Number(`${value.readInt32BE(1)}e-${value.readUInt8()}`)
    case 'T': {
      const seconds = value.readBigUInt64BE()
      const date = new Date(Number(seconds) * 1000)
      return Number.isNaN(date.getTime()) ? seconds : date
    }
    case 'A':
      return splitFields(value, false).map((item) => valueAt(item, depth + 1))
    case 'F':
      return new Map(splitTable(value).map((entry) => [nameText(entry.name), valueAt(entry, depth + 1)]))
    default:
      return value
  }
}
