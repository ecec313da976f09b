import { type FieldValue, fieldValue } from './amqp-table.ts'
import { nameText } from './header-name.ts'
import type { Header } from './message.ts'

/** A message's headers by name. Each name has its values in wire order. */
export type HeaderIndex = Map<string, Header[]>

export function indexHeaders(headers: Header[]): HeaderIndex {
  const index: HeaderIndex = new Map()
  for (const header of headers) {
    const name = nameText(header.name)
    const same = index.get(name)
    if (same) same.push(header)
    else index.set(name, [header])
  }
  return index
}

export function plainValue(header: Header | undefined): FieldValue {
  if (!header) return null
  return header.type === 'bytes' ? header.value : fieldValue(header)
}

/** Null for what is absent, or is a table or an array. */
export function asText(value: FieldValue | undefined): string | null {
  if (value === null || value === undefined || value instanceof Map || Array.isArray(value)) return null
  return value instanceof Date ? value.toISOString() : value.toString()
}

/**
 * Frameworks write whole numbers as digits or big-endian. The two cannot be confused: read as binary, digits would
 * make a partition above 800 million.
 */
export function asInteger(value: FieldValue | undefined): bigint | null {
  if (typeof value === 'bigint') return value
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : null
  if (!Buffer.isBuffer(value) || value.length === 0 || value.length > 20) return null
  const digits = value.toString('latin1')
  if (/^-?\d+$/.test(digits)) return BigInt(digits)
  const binary = value.length <= 8 && !/^[ -~]+$/.test(digits)
  return binary ? BigInt.asIntN(value.length * 8, BigInt(`0x${value.toString('hex')}`)) : null
}

export function asCount(value: FieldValue | undefined): number | null {
  const integer = asInteger(value)
  return integer !== null && integer >= 0n && integer < 2n ** 31n ? Number(integer) : null
}

const YEAR_10000_MS = 253_402_300_800_000

/** Null for a time that no clock gave, such as Kafka's -1. */
export function plausibleMs(atMs: number | null): number | null {
  return atMs !== null && atMs > 0 && atMs < YEAR_10000_MS ? atMs : null
}

/** Publishers count in seconds or in milliseconds, whatever their format says. As seconds, 1e11 is the year 5138. */
export function epochMs(count: number): number | null {
  return plausibleMs(Math.round(count < 1e11 ? count * 1000 : count))
}

export function asTimeMs(value: FieldValue | undefined): number | null {
  if (value === null || value === undefined) return null
  if (value instanceof Date) return plausibleMs(value.getTime())
  const text = asText(value) ?? ''
  const count = Number(asInteger(value) ?? text)
  return Number.isNaN(count) ? plausibleMs(Date.parse(text)) : epochMs(count)
}

export function lastText(headers: HeaderIndex, name: string): string | null {
  return asText(plainValue(headers.get(name)?.at(-1)))
}
