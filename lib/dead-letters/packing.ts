import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import type { Header, Message } from './message.ts'

// Messages are stored many to a block: a version byte, then zstd of each message behind its length.
// Compressed together, the stack trace that a thousand dead letters share is stored about once.
const VERSION = 1
const NULL_LENGTH = 0xffffffff
const KAFKA_TYPE = 0
// A block that fits is unpacked into one buffer, with no copy.
const USUAL_BLOCK_BYTES = 272 * 1024

export function packedBytes({ key, body, headers, amqp }: Message): number {
  let size = 4 + 8 + 4 + (key?.length ?? 0) + 4 + (body?.length ?? 0) + headersBytes(headers)
  if (amqp) size += 8 + Buffer.byteLength(amqp.exchange + amqp.routingKey) + headersBytes(amqp.properties)
  return size
}

function headersBytes(headers: Header[]): number {
  return headers.reduce((size, { name, value }) => size + 9 + name.length + (value?.length ?? 0), 4)
}

export function packMessages(messages: Message[]): Buffer {
  const block = Buffer.allocUnsafe(messages.reduce((size, message) => size + packedBytes(message), 0))
  let at = 0
  for (const message of messages) at = writeMessage(message, block, at)
  return compressBlock(block)
}

/** Writes into room that `packedBytes` has measured, and gives where it ended. */
export function writeMessage({ key, body, headers, timestampMs, amqp }: Message, block: Buffer, from: number): number {
  let at = block.writeDoubleBE(timestampMs ?? Number.NaN, from + 4)
  at = writeBytes(key, block, at)
  at = writeBytes(body, block, at)
  at = writeHeaders(headers, block, at)
  if (amqp) {
    at = writeBytes(Buffer.from(amqp.exchange), block, at)
    at = writeBytes(Buffer.from(amqp.routingKey), block, at)
    at = writeHeaders(amqp.properties, block, at)
  }
  block.writeUInt32BE(at - from - 4, from)
  return at
}

function writeBytes(bytes: Buffer | null, block: Buffer, from: number): number {
  const at = block.writeUInt32BE(bytes ? bytes.length : NULL_LENGTH, from)
  if (bytes) block.set(bytes, at)
  return at + (bytes?.length ?? 0)
}

function writeHeaders(headers: Header[], block: Buffer, from: number): number {
  let at = block.writeUInt32BE(headers.length, from)
  for (const { name, type, value } of headers) {
    block[at] = type === 'bytes' ? KAFKA_TYPE : type.charCodeAt(0)
    at = writeBytes(value, block, writeBytes(name, block, at + 1))
  }
  return at
}

export function compressBlock(block: Buffer): Buffer {
  const params = { [constants.ZSTD_c_compressionLevel]: 1 }
  return Buffer.concat([Buffer.of(VERSION), zstdCompressSync(block, { params, chunkSize: 2 ** 17 })])
}

/** A stored block, whose messages are decoded only when asked for. */
export interface Block {
  bytes: Buffer
  /** One message undecoded, for a quick search. */
  stored(slot: number): Buffer
  message(slot: number): Message
}

export function openBlock(packed: Uint8Array): Block {
  if (packed[0] !== VERSION) throw new Error(`These dead letters were stored by a later Lagwise (format ${packed[0]})`)
  const bytes = zstdDecompressSync(packed.subarray(1), { chunkSize: USUAL_BLOCK_BYTES })
  const starts: number[] = []
  for (let at = 0; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) starts.push(at)
  const stored = (slot: number): Buffer => bytes.subarray((starts[slot] ?? bytes.length) + 4, starts[slot + 1])
  // From a copy, so that a page of messages does not hold on to a whole block for each.
  return { bytes, stored, message: (slot) => readMessage(Buffer.from(stored(slot))) }
}

function readMessage(stored: Buffer): Message {
  let at = 8
  const takeBytes = (): Buffer | null => {
    const length = stored.readUInt32BE(at)
    at += 4
    if (length === NULL_LENGTH) return null
    at += length
    return stored.subarray(at - length, at)
  }
  const takeHeaders = (): Header[] => {
    const length = stored.readUInt32BE(at)
    at += 4
    return Array.from({ length }, () => {
      const tag = stored.readUInt8(at++)
      return {
        type: tag === KAFKA_TYPE ? 'bytes' : String.fromCharCode(tag),
        name: takeBytes() as Buffer,
        value: takeBytes(),
      }
    })
  }
  const timestampMs = stored.readDoubleBE()
  const message: Message = {
    key: takeBytes(),
    body: takeBytes(),
    headers: takeHeaders(),
    timestampMs: Number.isNaN(timestampMs) ? null : timestampMs,
  }
  if (at < stored.length) {
    message.amqp = { exchange: String(takeBytes()), routingKey: String(takeBytes()), properties: takeHeaders() }
  }
  return message
}
