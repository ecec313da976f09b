import { crc32c, Writer } from '@platformatic/kafka'
import type { Header, Message } from '../../../dead-letters/message.ts'
import { ByteReader } from './bytes.ts'
import { DECOMPRESS, isTooLarge } from './decompress.ts'
import type { Fetched } from './partition-codecs.ts'

export const BATCH_HEADER_BYTES = 61
export const CHECKSUM_AT = 17
export const MAGIC = 2
export const TRANSACTIONAL = 1 << 4

const LENGTH_PREFIX_BYTES = 12
const CODEC_MASK = 0b111
const LOG_APPEND_TIME = 1 << 3
const CONTROL = 1 << 5
const CORRUPT = 'its contents are corrupt'

export interface Batch {
  /** The offset after its last. Compaction may have removed the records at either end. */
  next: bigint
  /** What a read_committed consumer makes of it. */
  kind: 'data' | 'marker' | 'aborted'
  bytes: Buffer
}

/** A record within its batch. A message is a dozen objects, so it is made only for whoever asks, and not kept. */
export class LogRecord {
  readonly offset: bigint
  readonly timestampMs: number | null
  readonly contentBytes: number
  readonly #reader: ByteReader
  readonly #contentAt: number

  /** Takes the content that `reader` stands at, and throws a RangeError unless it is whole. */
  constructor(reader: ByteReader, offset: bigint, timestampMs: number) {
    this.offset = offset
    this.timestampMs = timestampMs < 0 ? null : timestampMs
    this.#reader = reader
    this.#contentAt = reader.position
    reader.skipVarintBytes().skipVarintBytes()
    for (let count = reader.varint(); count > 0; count--) reader.skipVarintBytes().skipVarintBytes()
    this.contentBytes = reader.position - this.#contentAt
  }

  message(): Message {
    const reader = this.#reader
    reader.position = this.#contentAt
    const key = reader.bytes(reader.varint())
    const body = reader.bytes(reader.varint())
    const headers: Header[] = []
    for (let count = reader.varint(); count > 0; count--) {
      const name = reader.bytes(reader.varint()) ?? Buffer.alloc(0)
      headers.push({ name, type: 'bytes', value: reader.bytes(reader.varint()) })
    }
    return { key, body, headers, timestampMs: this.timestampMs }
  }
}

export function checksumOf(batch: Buffer): number {
  // The library copies a plain buffer before it sums it, but not one of its own kind.
  return crc32c(Writer.create().append(batch.subarray(CHECKSUM_AT + 4)).dynamicBuffer)
}

/** The whole batches of a reply, by their headers alone. The broker may cut the last one short. */
export function splitBatches({ batches, aborted }: Fetched): Batch[] {
  const upcoming = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset))
  const aborting = new Set<bigint>()
  const found: Batch[] = []
  for (let from = 0; from + LENGTH_PREFIX_BYTES <= batches.length; ) {
    const to = from + LENGTH_PREFIX_BYTES + batches.readUInt32BE(from + 8)
    if (to > batches.length) break
    const bytes = batches.subarray(from, to)
    from = to
    if (bytes[16] !== MAGIC || bytes.length < BATCH_HEADER_BYTES) {
      found.push({ next: bytes.readBigInt64BE(0) + 1n, kind: 'data', bytes })
      continue
    }
    const next = bytes.readBigInt64BE(0) + BigInt(bytes.readInt32BE(23) + 1)
    const attributes = bytes.readInt16BE(21)
    const producerId = bytes.readBigInt64BE(43)
    for (let begun = upcoming.at(-1); begun && begun.firstOffset < next; begun = upcoming.at(-1)) {
      aborting.add(begun.producerId)
      upcoming.pop()
    }
    // A producer has one transaction open at a time, so its next marker is the abort.
    if (attributes & CONTROL) aborting.delete(producerId)
    const isAborted = attributes & TRANSACTIONAL && aborting.has(producerId)
    found.push({ next, kind: attributes & CONTROL ? 'marker' : isAborted ? 'aborted' : 'data', bytes })
  }
  return found
}

/** The records from `from` on, as views of the batch's bytes, or why they cannot be read. */
export function readRecords({ bytes, next }: Batch, from: bigint, limit = Infinity): LogRecord[] | string {
  if (bytes[16] !== MAGIC) return 'it is in a format from before Kafka 0.11'
  if (bytes.length < BATCH_HEADER_BYTES) return CORRUPT
  if (checksumOf(bytes) !== bytes.readUInt32BE(CHECKSUM_AT)) return 'its checksum is wrong'
  const attributes = bytes.readInt16BE(21)
  const decompress = DECOMPRESS[attributes & CODEC_MASK]
  if (!decompress) return 'its compression is of an unknown kind'
  const baseOffset = bytes.readBigInt64BE(0)
  const firstDelta = Number(from - baseOffset)
  const deltas = Number(next - baseOffset)
  const baseMs = Number(bytes.readBigInt64BE(27))
  const appendedMs = attributes & LOG_APPEND_TIME ? Number(bytes.readBigInt64BE(35)) : null
  const records: LogRecord[] = []
  try {
    const reader = new ByteReader(decompress(bytes.subarray(BATCH_HEADER_BYTES)))
    for (let count = bytes.readInt32BE(57); count > 0 && records.length < limit; count--) {
      const end = reader.varint() + reader.position
      reader.skip(1) // attributes
      const createdMs = baseMs + reader.varint()
      const offsetDelta = reader.varint()
      if (offsetDelta >= firstDelta) {
        records.push(new LogRecord(reader, baseOffset + BigInt(offsetDelta), appendedMs ?? createdMs))
      }
      if (offsetDelta >= deltas) return CORRUPT
      reader.skip(end - reader.position)
    }
  } catch (error) {
    return isTooLarge(error) ? 'it decompresses to more than 128 MB' : CORRUPT
  }
  return records
}
