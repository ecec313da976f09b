import { gunzipSync, zstdDecompressSync } from 'node:zlib'
import { compressionsAlgorithms } from '@platformatic/kafka'
import { ByteReader } from './bytes.ts'

type Decompress = (bytes: Buffer) => Buffer

/** Far above any real batch, and low enough that a small one cannot swell to fill memory. */
const BOUNDED = { maxOutputLength: 128 * 1024 * 1024 }
const TOO_LARGE = 'ERR_BUFFER_TOO_LARGE'

/** By the codec's number in a batch's attributes. */
export const DECOMPRESS: Decompress[] = [
  (bytes: Buffer): Buffer => bytes,
  (bytes: Buffer): Buffer => gunzipSync(bytes, BOUNDED),
  bounded(compressionsAlgorithms.snappy.decompressSync, snappyBytes),
  bounded(compressionsAlgorithms.lz4.decompressSync, mostLz4Bytes),
  (bytes: Buffer): Buffer => zstdDecompressSync(bytes, BOUNDED),
]

export function isTooLarge(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === TOO_LARGE
}

/** The library's codecs take no limit, and run in WebAssembly memory, which is never given back. */
function bounded(decompress: Decompress, sizeOf: (bytes: Buffer) => number): Decompress {
  return (bytes) => {
    if (sizeOf(bytes) <= BOUNDED.maxOutputLength) return decompress(bytes)
    throw Object.assign(new RangeError('Too large to decompress'), { code: TOO_LARGE })
  }
}

const XERIAL = Buffer.from('82534e4150505900', 'hex')

/** Each block begins with its size. Java's client writes many, in xerial's framing, and others a bare one. */
function snappyBytes(bytes: Buffer): number {
  if (!bytes.subarray(0, XERIAL.length).equals(XERIAL)) return new ByteReader(bytes).unsignedVarint()
  let size = 0
  for (let at = 16; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
    size += new ByteReader(bytes.subarray(at + 4)).unsignedVarint()
  }
  return size
}

/** A frame states only the largest size of its blocks, and a block cannot swell more than 255 times. */
function mostLz4Bytes(bytes: Buffer): number {
  const flags = bytes.readUInt8(4)
  const blockBytes = 2 ** (8 + 2 * ((bytes.readUInt8(5) >> 4) & 7))
  const [contentSize, dictionary, checksum] = [flags & 8, flags & 1 ? 4 : 0, flags & 16 ? 4 : 0]
  let size = 0
  for (let at = 7 + contentSize + dictionary; at + 4 <= bytes.length; ) {
    const length = bytes.readUInt32LE(at) & 0x7fffffff
    if (length === 0) break
    size += Math.min(blockBytes, 255 * length)
    at += 4 + length + checksum
  }
  return size
}
