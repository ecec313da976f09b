import { gzipSync } from 'node:zlib'
import type { Message } from '../../../dead-letters/message.ts'
import { ByteWriter, varintSize } from './bytes.ts'
import { BATCH_HEADER_BYTES, CHECKSUM_AT, checksumOf, MAGIC, TRANSACTIONAL } from './read-batches.ts'
import type { Slabs } from './slabs.ts'

const GZIP = 1

/** A record's length, attributes, timestamp and offset take at most this. */
const RECORD_FRAME_BYTES = 12

export interface BatchOptions {
  producerId: bigint
  producerEpoch: number
  sequence: number
  transactional: boolean
  /** Every record gets this one: an old timestamp would make retention delete a re-driven record at once. */
  timestampMs: number
  compress: boolean
}

function fieldSize(bytes: Buffer | null): number {
  return bytes ? varintSize(bytes.length) + bytes.length : 1
}

function contentSize({ key, body, headers }: Message): number {
  let size = fieldSize(key) + fieldSize(body) + varintSize(headers.length)
  for (const header of headers) size += fieldSize(header.name) + fieldSize(header.value)
  return size
}

/** A record's key, body and headers as they stand in a batch. One buffer is far cheaper to hold than a message's dozen. */
export function writeContent(message: Message, slabs: Slabs): Buffer {
  const writer = slabs.withRoomFor(contentSize(message))
  const start = writer.position
  writer.varintBytes(message.key).varintBytes(message.body).varint(message.headers.length)
  for (const header of message.headers) writer.varintBytes(header.name).varintBytes(header.value)
  return writer.buffer.subarray(start, writer.position)
}

/** The most that a record adds to a batch. */
export function recordSize(content: Buffer): number {
  return RECORD_FRAME_BYTES + content.length
}

export function writeBatch(contents: Buffer[], options: BatchOptions, slabs: Slabs): Buffer {
  const writer = slabs.withRoomFor(contents.reduce((size, content) => size + recordSize(content), BATCH_HEADER_BYTES))
  const [attributes, timestampDelta] = [0, 0]
  const start = writer.position
  writer.position += BATCH_HEADER_BYTES
  for (const [index, content] of contents.entries()) {
    writer.varint(2 + varintSize(index) + content.length)
    writer.int8(attributes).varint(timestampDelta).varint(index).bytes(content)
  }
  const plain = writer.buffer.subarray(start, writer.position)
  const batch = options.compress
    ? Buffer.concat([Buffer.alloc(BATCH_HEADER_BYTES), gzipSync(plain.subarray(BATCH_HEADER_BYTES))])
    : plain
  writeHeader(batch, contents.length, options)
  return batch
}

function writeHeader(batch: Buffer, count: number, options: BatchOptions): void {
  const [baseOffset, leaderEpoch, checksum, timestamp] = [0n, -1, 0, BigInt(options.timestampMs)]
  new ByteWriter(BATCH_HEADER_BYTES)
    .int64(baseOffset)
    .int32(batch.length - 12)
    .int32(leaderEpoch)
    .int8(MAGIC)
    .int32(checksum)
    .int16((options.transactional ? TRANSACTIONAL : 0) | (options.compress ? GZIP : 0))
    .int32(count - 1)
    .int64(timestamp)
    .int64(timestamp)
    .int64(options.producerId)
    .int16(options.producerEpoch)
    .int32(options.sequence)
    .int32(count)
    .buffer.copy(batch)
  batch.writeUInt32BE(checksumOf(batch), CHECKSUM_AT)
}
