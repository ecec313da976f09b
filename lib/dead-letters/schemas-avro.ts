import avro from 'avsc'
// @ts-expect-error: avsc has no types for its reader, which is not public. A test pins what is relied on here.
import utils from 'avsc/lib/utils.js'
import type { Decoder, Schema } from './schemas.ts'

const CLAIMS_PER_BYTE = 16
const FREE_ITEMS = 100_000

const exactLong = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer): bigint => bytes.readBigInt64LE(),
  toBuffer: (value: bigint): Buffer => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown): boolean => typeof value === 'bigint',
  compare: (a: bigint, b: bigint): number => Number(a - b),
})

export function avroDecoder({ text, references }: Schema): Decoder['decode'] {
  const options = {
    registry: {},
    typeHook: (schema: unknown): avro.Type | undefined =>
      schema === 'long' || (schema as { type?: unknown }).type === 'long' ? exactLong : undefined,
  }
  for (const reference of references) avro.Type.forSchema(JSON.parse(reference), options)
  const type = avro.Type.forSchema(JSON.parse(text), options) as avro.Type & { _read(tap: unknown): unknown }

  return (rest) => {
    const tap = boundedTap(rest)
    const value = type._read(tap)
    if (tap.pos !== rest.length) throw new Error('bytes are left over')
    return JSON.stringify(value, function (this: Record<string, unknown>, name: string, shown: unknown): unknown {
      const original = this[name]
      if (Buffer.isBuffer(original)) return original.toString('base64')
      return typeof shown === 'bigint'
        ? (JSON as unknown as { rawJSON(text: string): unknown }).rawJSON(String(shown))
        : shown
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
