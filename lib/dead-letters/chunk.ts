import type { Examined, Facts } from './facts.ts'
import type { DeadLetter } from './message.ts'
import { compressBlock, joinMessages, packedBytes } from './packing.ts'
import { buildSieve } from './sieve.ts'

/** A dead letter's state, as the one character that stands for it in a chunk. */
export const STATE = { open: 'o', redriven: 'r', discarded: 'd', gone: 'g' } as const

export type LetterState = keyof typeof STATE

export function stateNamed(char: string | undefined): LetterState {
  return (Object.keys(STATE) as LetterState[]).find((name) => STATE[name] === char) ?? 'gone'
}

/** What was read from each dead letter of a chunk, by slot. Stored as JSON. */
export interface Entries {
  version: 1
  refs: string[]
  /** From the chunk's first offset. Empty on a queue. */
  offsets: number[]
  failedAtMs: (number | null)[]
  publishedIds: (string | null)[]
  /** The distinct facts, and which of them each dead letter has. */
  facts: Facts[]
  factsAt: number[]
}

export interface NewChunk {
  partition: number
  firstOffset: bigint
  lastOffset: bigint
  entries: Entries
  payload: Buffer
  /** Null where the stored bytes do not show all of the text. */
  sieve: Uint8Array | null
}

export interface Read extends Examined {
  letter: DeadLetter
}

/** The partition of a chunk from a queue. */
export const NO_PARTITION = -1
const SLOTS = 1000
// A page of 100 dead letters may have to unpack 100 chunks.
const CHUNK_BYTES = 256 * 1024

export function letterId(chunkId: number, slot: number): number {
  return chunkId * SLOTS + slot
}

export function chunkOf(id: number): number {
  return Math.floor(id / SLOTS)
}

export function slotOf(id: number): number {
  return id % SLOTS
}

export function factsOf(entries: Entries, slot: number): Facts {
  return entries.facts[entries.factsAt[slot] ?? 0] as Facts
}

export function buildChunks(reads: Read[]): NewChunk[] {
  const chunks: NewChunk[] = []
  for (const [partition, all] of Map.groupBy(reads, ({ letter }) => letter.position?.partition ?? NO_PARTITION)) {
    let from = 0
    let bytes = 0
    for (const [at, { letter }] of all.entries()) {
      bytes += packedBytes(letter.message)
      if (bytes < CHUNK_BYTES && at + 1 - from < SLOTS && at + 1 < all.length) continue
      chunks.push(buildChunk(partition, all.slice(from, at + 1)))
      from = at + 1
      bytes = 0
    }
  }
  return chunks
}

function buildChunk(partition: number, reads: Read[]): NewChunk {
  const offsets = reads.flatMap(({ letter }) => letter.position?.offset ?? [])
  const firstOffset = offsets[0] ?? 0n
  const distinct = new Map<string, number>()
  const facts: Facts[] = []
  const factsAt = reads.map((read) => {
    const key = JSON.stringify(read.facts)
    if (!distinct.has(key)) distinct.set(key, facts.push(read.facts) - 1)
    return distinct.get(key) as number
  })
  const block = joinMessages(reads.map(({ letter }) => letter.message))
  const payload = compressBlock(block)
  return {
    partition,
    firstOffset,
    lastOffset: offsets.at(-1) ?? 0n,
    entries: {
      version: 1,
      refs: reads.map(({ letter }) => letter.ref),
      offsets: offsets.map((offset) => Number(offset - firstOffset)),
      failedAtMs: reads.map(({ failedAtMs }) => failedAtMs),
      publishedIds: reads.map(({ publishedId }) => publishedId),
      facts,
      factsAt,
    },
    payload,
    sieve: facts.some(({ encoded }) => encoded) ? null : buildSieve(block, payload.length),
  }
}

/** What a chunk's row says of its open dead letters, so that most chunks need not be opened. */
export function summarise(
  entries: Entries,
  states: string,
): { open: number; causeIds: string; oldestOpenMs: number | null } {
  const causeIds = new Set<string>()
  let open = 0
  let oldestMs = Number.POSITIVE_INFINITY
  for (let slot = states.indexOf(STATE.open); slot >= 0; slot = states.indexOf(STATE.open, slot + 1)) {
    open++
    causeIds.add(factsOf(entries, slot).causeId)
    oldestMs = Math.min(oldestMs, entries.failedAtMs[slot] ?? oldestMs)
  }
  return { open, causeIds: [...causeIds].join(' '), oldestOpenMs: Number.isFinite(oldestMs) ? oldestMs : null }
}

/** The runs of dead letters that were dealt with, as offsets from the chunk's first. Each `to` is past its run. */
export function settledRuns(entries: Entries, states: string): { from: number; to: number }[] {
  return [...states.matchAll(new RegExp(`[${STATE.redriven}${STATE.discarded}]+`, 'g'))].map(({ 0: run, index }) => ({
    from: entries.offsets[index] ?? 0,
    to: entries.offsets[index + run.length] ?? (entries.offsets.at(-1) ?? 0) + 1,
  }))
}
