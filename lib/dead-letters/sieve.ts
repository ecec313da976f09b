// A Bloom filter of every run of six bytes in a chunk, in any case. Looking for an id in a million dead letters then
// opens a few chunks in a hundred. Changing any of this needs the stored sieves to be dropped.
const RUN_BYTES = 6
const BASE = 0x01000193
const LEAVING = Array.from({ length: RUN_BYTES }).reduce<number>((power) => Math.imul(power, BASE), 1)
const FOLD_CASE = 0x20
const MOST_PROBES = 12

/** 24 well-mixed bits. A sieve takes as many of the low ones as it has room for. */
function spread(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 8
}

/** The hash of the run that ends at `at`, from that of the run before. */
function roll(hash: number, bytes: Uint8Array, at: number): number {
  const leaving = at >= RUN_BYTES ? Math.imul((bytes[at - RUN_BYTES] as number) | FOLD_CASE, LEAVING) : 0
  return (Math.imul(hash, BASE) + ((bytes[at] as number) | FOLD_CASE) - leaving) | 0
}

/** How often to look whether the bytes repeat earlier ones, and the least that is then worth passing over. */
const STRIDE_BYTES = 32
/** By a run's hash, where it last ended. An entry left from other bytes only leads to a comparison that fails. */
const lastEnd = new Int32Array(2 ** 13)

/** What a chunk compresses to tells how many different runs it has. This size leaves about half the bits clear. */
export function buildSieve(bytes: Uint8Array, compressedBytes: number): Uint8Array {
  const sieve = new Uint8Array(2 ** Math.min(21, Math.max(6, Math.ceil(Math.log2(compressedBytes / 6)))))
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const [lastByte, lastEntry] = [sieve.length - 1, lastEnd.length - 1]
  for (let at = 0, hash = 0; at < bytes.length; ) {
    let earlier = 0
    for (const until = Math.min(bytes.length, at + STRIDE_BYTES); at < until; at++) {
      hash = roll(hash, bytes, at)
      const bit = spread(hash)
      const byte = (bit >>> 3) & lastByte
      sieve[byte] = (sieve[byte] as number) | (1 << (bit & 7))
      earlier = lastEnd[bit & lastEntry] as number
      lastEnd[bit & lastEntry] = at + 1
    }
    // Most of a chunk is names and stack traces that it has had before, and their runs are in the sieve already.
    const repeated = earlier >= RUN_BYTES && earlier < at ? sameLength(view, earlier - RUN_BYTES, at - RUN_BYTES) : 0
    if (repeated < STRIDE_BYTES) continue
    at += repeated - RUN_BYTES
    hash = hashEndingAt(bytes, at)
  }
  return sieve
}

/** In whole words, how far the bytes from `later` on are those from `earlier` on. */
function sameLength(view: DataView, earlier: number, later: number): number {
  const most = view.byteLength - later - 4
  let length = 0
  while (length <= most && view.getInt32(earlier + length, true) === view.getInt32(later + length, true)) length += 4
  return length
}

function hashEndingAt(bytes: Uint8Array, end: number): number {
  let hash = 0
  for (let at = end - RUN_BYTES; at < end; at++)
    hash = (Math.imul(hash, BASE) + ((bytes[at] as number) | FOLD_CASE)) | 0
  return hash
}

/** A bit that is set in the sieve of any chunk that holds some text: in the byte at `at`, modulo the sieve's length. */
export interface Probe {
  at: number
  mask: number
}

/** The end of an id tells more than its start, so that is what is probed. Text under six bytes gives none. */
export function probesFor(texts: string[]): Probe[] {
  return texts.flatMap((text) => {
    const bytes = Buffer.from(text)
    const probes: Probe[] = []
    for (let at = 0, hash = 0; at < bytes.length; at++) {
      hash = roll(hash, bytes, at)
      if (at >= RUN_BYTES - 1) probes.push({ at: spread(hash) >>> 3, mask: 1 << (spread(hash) & 7) })
    }
    return probes.slice(-MOST_PROBES)
  })
}
