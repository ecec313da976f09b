import { joinTable, splitTable } from '../../dead-letters/amqp-table.ts'
import { sameBytes } from '../../dead-letters/header-name.ts'
import type { Header } from '../../dead-letters/message.ts'

export interface Properties {
  headers: Header[]
  /** All the others that are set. */
  properties: Header[]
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
).map(([name, type], index) => ({ name: Buffer.from(name), type, flag: 0x8000 >> index }))

const PREFIX_BYTES = { S: 1, F: 4, B: 0, T: 0 }
const FIXED_BYTES = { S: 0, F: 0, B: 1, T: 8 }

export function splitProperties(bytes: Buffer): Properties {
  const flags = bytes.readUInt16BE(0)
  const split: Properties = { headers: [], properties: [] }
  let at = 2
  for (const { name, type, flag } of LAYOUT) {
    if (!(flags & flag)) continue
    const start = at + PREFIX_BYTES[type]
    at = start + (FIXED_BYTES[type] || bytes.readUIntBE(at, PREFIX_BYTES[type]))
    const value = bytes.subarray(start, at)
    if (type === 'F') split.headers = splitTable(value)
    else split.properties.push({ name, type, value })
  }
  return split
}

/** Throws a RangeError for a value that its property cannot hold. */
export function joinProperties({ headers, properties }: Properties): Buffer {
  const table = headers.length > 0 ? joinTable(headers) : null
  const bytes = Buffer.allocUnsafe(
    properties.reduce((sum, { value }) => sum + 1 + (value?.length ?? 0), 6 + (table?.length ?? 0)),
  )
  let flags = 0
  let at = 2
  for (const { name, type, flag } of LAYOUT) {
    const value = type === 'F' ? table : properties.find((property) => isNamed(property, name))?.value
    if (!value) continue
    if (type === 'S' ? value.length > 255 : type !== 'F' && value.length !== FIXED_BYTES[type]) {
      throw new RangeError(`The property ${name} cannot be ${value.length} bytes long`)
    }
    if (PREFIX_BYTES[type] > 0) at = bytes.writeUIntBE(value.length, at, PREFIX_BYTES[type])
    bytes.set(value, at)
    at += value.length
    flags |= flag
  }
  bytes.writeUInt16BE(flags)
  return bytes.subarray(0, at)
}

export function isNamed(field: Header, name: Buffer): boolean {
  return field.name === name || sameBytes(field.name, name)
}

export function valueNamed(fields: Header[], name: Buffer): Buffer | null {
  return fields.find((field) => isNamed(field, name))?.value ?? null
}

export function without(fields: Header[], names: Buffer[]): Header[] {
  return fields.filter((field) => !names.some((name) => isNamed(field, name)))
}
