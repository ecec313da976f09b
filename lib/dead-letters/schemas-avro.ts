import avro from 'avsc'
// @ts-expect-error: avsc has no types for its reader, which is not public. A test pins what is relied on here.
import utils from 'avsc/lib/utils.js'
import type { Decoder, Schema } from './schemas.ts'

const CLAIMS_PER_BYTE = 16
const FREE_ITEMS = 100_000
const LARGEST_DECIMAL_BYTES = 64
const LARGEST_SCALE = 150

const exactLong = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer): bigint => bytes.readBigInt64LE(),
  toBuffer: (value: bigint): Buffer => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown): boolean => typeof value === 'bigint',
  compare: (a: bigint, b: bigint): number => Number(a - b),
})

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown }

/** As a JSON number. One that is larger than any database's stays as bytes, since its digits would be slow to find. */
class Decimal extends avro.types.LogicalType {
  readonly #scale: number

  constructor(schema: avro.Schema, options: unknown) {
    super(schema, options)
    this.#scale = Number((schema as { scale?: unknown }).scale ?? 0)
  }

  protected override _fromValue(bytes: unknown): unknown {
    const scale = this.#scale
    if (!Buffer.isBuffer(bytes) || bytes.length > LARGEST_DECIMAL_BYTES || !(scale >= 0 && scale <= LARGEST_SCALE))
      return bytes
    const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`))
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0')
    const point = digits.length - scale
    return rawJSON(`${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`)
  }
}

/** avsc refuses defaults that do not fit, and hyphens in a namespace. Registries hold both, and reading needs neither. */
function parseSchema(text: string): avro.Schema {
  return JSON.parse(text, (name, value: unknown) => {
    if (name === 'default') return undefined
    return typeof value === 'string' ? value.replaceAll('-', '_') : value
  })
}

export function avroDecoder({ text, references }: Schema): Decoder['decode'] {
  const options = {
    registry: {},
    logicalTypes: { decimal: Decimal },
    typeHook: (schema: unknown): avro.Type | undefined =>
      schema === 'long' || (schema as { type?: unknown }).type === 'long' ? exactLong : undefined,
  }
  for (const reference of references) avro.Type.forSchema(parseSchema(reference), options)
  const type = avro.Type.forSchema(parseSchema(text), options) as avro.Type & { _read(tap: unknown): unknown }

  return (rest) => {
    const tap = boundedTap(rest)
    const value = type._read(tap)
    if (tap.pos !== rest.length) throw new Error('bytes are left over')
    return JSON.stringify(value, function (this: Record<string, unknown>, name: string, shown: unknown): unknown {
      const original = this[name]
      if (Buffer.isBuffer(original)) return original.toString('base64')
      // JSON would make null of NaN and Infinity.
      if (typeof shown === 'number' && !Number.isFinite(shown)) return String(shown)
      return typeof shown === 'bigint' ? rawJSON(String(shown)) : shown
    })
  }
}

/**
 * avsc checks for the end of its input only when it is done. Bytes that do not fit their schema, which is why many are
 * dead letters, can claim an array of billions, and it would read them all.
 */
function boundedTap(bytes: Buffer): { pos: number } {
  const tap = new utils.Tap(bytes)
  let position = 0
  // Counted over all, since items that take no bytes could otherwise be claimed again and again.
  let unclaimed = CLAIMS_PER_BYTE * bytes.length + FREE_ITEMS
  const { readLong } = tap
  // Only counts and lengths are large enough to matter: longs are read another way.
  tap.readInt = readLong
  tap.readLong = (): number => {
    const count: number = readLong.call(tap)
    unclaimed -= Math.abs(count)
    if (unclaimed < 0) throw new Error('it claims more than it holds')
    return count
  }
  return Object.defineProperty(tap, 'pos', {
    get: (): number => position,
    set(next: number): void {
      if (next > bytes.length || next < position) throw new Error('it ends too soon')
      position = next
    },
  })
}
