import { splitTable, tableBytes, writeTable } from '../../../dead-letters/amqp-table.ts'
import { sameBytes } from '../../../dead-letters/header-name.ts'
import type { Header } from '../../../dead-letters/message.ts'

export interface Properties {
  headers: Header[]
  /** All the others that are set. */
  properties: Header[]
}

/** The bytes of a value's length, or else of the value itself. */
const WIDTHS = {
  S: { prefix: 1, fixed: 0 },
  F: { prefix: 4, fixed: 0 },
  B: { prefix: 0, fixed: 1 },
  T: { prefix: 0, fixed: 8 },
}

/** The basic properties in wire order, each with the field type that reads its value. Text has a one-byte length. */
const LAYOUT = (
  [
    ['content-type', 'S'],
    ['content-encoding', 'S'],
    ['headers', 'F'],
    ['delivery-mode', 'B'],
    ['priority', 'B'],
    ['correlation-id', 'S'],
    ['reply-to', 'S'],
    ['expiration', 'S'],
    ['message-id', 'S'],
    ['timestamp', 'T'],
    ['type', 'S'],
    ['user-id', 'S'],
    ['app-id', 'S'],
    ['cluster-id', 'S'],
  ] as const
).map(([name, type], index) => ({ name: Buffer.from(name), type, flag: 0x8000 >> index, ...WIDTHS[type] }))

export function splitProperties(bytes: Buffer): Properties {
  const flags = bytes.readUInt16BE(0)
  const split: Properties = { headers: [], properties: [] }
  let at = 2
  for (const { name, type, flag, prefix, fixed } of LAYOUT) {
    if (!(flags & flag)) continue
    const start = at + prefix
    at = start + (fixed || bytes.readUIntBE(at, prefix))
    const value = bytes.subarray(start, at)
    if (type === 'F') split.headers = splitTable(value)
    else split.properties.push({ name, type, value })
  }
  return split
}

/** Throws a RangeError for a value that its property cannot hold. */
export function joinProperties({ headers, properties }: Properties): Buffer {
  const tableSize = tableBytes(headers)
  const bytes = Buffer.allocUnsafe(properties.reduce((sum, { value }) => sum + 1 + (value?.length ?? 0), 6 + tableSize))
  let flags = 0
  let at = 2
  for (const { name, type, flag, prefix, fixed } of LAYOUT) {
    if (type === 'F') {
      if (headers.length === 0) continue
      at = writeTable(headers, bytes, bytes.writeUInt32BE(tableSize, at))
    } else {
      const value = valueNamed(properties, name)
      if (!value) continue
      if (fixed ? value.length !== fixed : value.length > 255) {
        throw new RangeError(`The property ${name} cannot be ${value.length} bytes long`)
      }
      if (prefix) bytes[at++] = value.length
      bytes.set(value, at)
      at += value.length
    }
    flags |= flag
  }
  bytes.writeUInt16BE(flags)
  return bytes.subarray(0, at)
}

export function valueNamed(fields: Header[], name: Buffer): Buffer | null {
  for (const field of fields) if (sameBytes(field.name, name)) return field.value
  return null
}

export function without(fields: Header[], names: Buffer[]): Header[] {
  return fields.filter((field) => !isAmong(field.name, names))
}

function isAmong(name: Buffer, names: Buffer[]): boolean {
  for (const candidate of names) if (sameBytes(candidate, name)) return true
  return false
}
