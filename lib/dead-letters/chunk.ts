import type { Examined, Facts } from './facts.ts'
import type { DeadLetter } from './message.ts'
import { compressBlock, packedBytes, writeMessage } from './packing.ts'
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

/** The chunk that is being filled. */
interface Draft {
  partition: number
  firstOffset: bigint
  lastOffset: bigint
  entries: Entries
  /** Where each of `entries.facts` stands, by its JSON. */
  factsAt: Map<string, number>
  block: Buffer
  filled: number
}

/** Packs dead letters into chunks one by one, and keeps nothing of a message but its bytes. */
export class ChunkPacker {
  readonly #usualBlock = Buffer.allocUnsafeSlow(CHUNK_BYTES)
  readonly #chunks: NewChunk[] = []
  #draft: Draft | undefined

  /** The compressed size of the chunks that are full. */
  get bytes(): number {
    return this.#chunks.reduce((sum, { payload }) => sum + payload.length, 0)
  }

  add({ ref, position, message }: DeadLetter, { facts, failedAtMs, publishedId }: Examined): void {
    const draft = this.#draftFor(position?.partition ?? NO_PARTITION, position?.offset ?? 0n, packedBytes(message))
    const { entries } = draft
    draft.filled = writeMessage(message, draft.block, draft.filled)
    if (position) {
      entries.offsets.push(Number(position.offset - draft.firstOffset))
      draft.lastOffset = position.offset
    }
    entries.refs.push(ref)
    entries.failedAtMs.push(failedAtMs)
    entries.publishedIds.push(publishedId)
    const key = JSON.stringify(facts)
    if (!draft.factsAt.has(key)) draft.factsAt.set(key, entries.facts.push(facts) - 1)
    entries.factsAt.push(draft.factsAt.get(key) as number)
  }

  /** All that was added since the last call. */
  take(): NewChunk[] {
    this.#seal()
    return this.#chunks.splice(0)
  }

  #draftFor(partition: number, offset: bigint, bytes: number): Draft {
    const open = this.#draft
    const hasRoom = open && open.entries.refs.length < SLOTS && open.filled + bytes <= open.block.length
    if (hasRoom && open.partition === partition) return open
    this.#seal()
    this.#draft = {
      partition,
      firstOffset: offset,
      lastOffset: offset,
      entries: { version: 1, refs: [], offsets: [], failedAtMs: [], publishedIds: [], facts: [], factsAt: [] },
      factsAt: new Map(),
      block: bytes <= CHUNK_BYTES ? this.#usualBlock : Buffer.allocUnsafe(bytes),
      filled: 0,
    }
    return this.#draft
  }

  #seal(): void {
    if (!this.#draft) return
    const { partition, firstOffset, lastOffset, entries, block, filled } = this.#draft
    const bytes = block.subarray(0, filled)
    const payload = compressBlock(bytes)
    const sieve = entries.facts.some(({ encoded }) => encoded) ? null : buildSieve(bytes, payload.length)
    this.#chunks.push({ partition, firstOffset, lastOffset, entries, payload, sieve })
    this.#draft = undefined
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
