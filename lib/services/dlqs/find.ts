import { setImmediate as breathe } from 'node:timers/promises'
import type { Decoded } from '../../brokers/schema-registry.ts'
import { chunkOf, factsOf, letterId, STATE } from '../../dead-letters/chunk.ts'
import type { Message } from '../../dead-letters/message.ts'
import type { Block } from '../../dead-letters/packing.ts'
import { createSearch, type Search, type Terms } from '../../dead-letters/search.ts'
import { readCauses } from '../../store/dead-letters/causes.ts'
import { type Chunk, walkChunks, withBlocks } from '../../store/dead-letters/letters.ts'
import type { Context } from '../service.ts'
import type { Place } from './place.ts'

export interface Query extends Terms {
  cause?: string
  from?: string
  to?: string
  /** Dead letters that have been dealt with are left out, unless this is `any`. */
  state?: 'open' | 'any'
}

/** Those of one chunk's dead letters that match. */
export interface Hits {
  chunk: Chunk
  slots: number[]
}

/** Yields every chunk that it opens, with hits or without, so that the caller may stop at any time. */
export async function* findLetters(
  { store, signal }: Context,
  { dlq, policy, decode }: Place,
  query: Query,
  within: { fromId?: number; partition?: number } = {},
): AsyncGenerator<Hits> {
  const { fromId = 0, partition } = within
  const open = query.state !== 'any'
  const causeId = query.cause || undefined
  const [fromMs, toMs] = [query.from, query.to].map((time) => (time ? Date.parse(time) : null))
  const search = createSearch(query, policy.masker)
  const causes = search ? await readCauses(store.db, dlq.id) : []
  const texts = new Map(
    causes.map(({ id, exception, message }) => [id, policy.masker.mask(`${exception ?? ''}: ${message}`)]),
  )

  const passes = ({ id, states, entries }: Chunk, slot: number): boolean => {
    const atMs = entries.failedAtMs[slot] ?? Number.NaN
    return (
      letterId(id, slot) >= fromId &&
      (!open || states[slot] === STATE.open) &&
      (!causeId || factsOf(entries, slot).causeId === causeId) &&
      (fromMs == null || atMs >= fromMs) &&
      (toMs == null || atMs < toMs)
    )
  }

  const probes = search && ![...texts.values()].some(search.findsCause) ? search.probes : []
  for await (const chunks of walkChunks(store.db, dlq.id, {
    open,
    causeId,
    partition,
    probes,
    fromChunkId: chunkOf(fromId),
  })) {
    const hits = chunks.map((chunk) => ({
      chunk,
      slots: [...chunk.entries.refs.keys()].filter((slot) => passes(chunk, slot)),
    }))
    if (!search) yield* hits
    else {
      for await (const [hit, block] of withBlocks(store.db, hits.filter(hasAny))) {
        yield { chunk: hit.chunk, slots: await searchChunk(search, hit, block, texts, decode) }
      }
    }
    // SQLite answers without leaving the thread, so nothing else would run meanwhile.
    await breathe()
    signal.throwIfAborted()
  }
}

async function searchChunk(
  search: Search,
  { chunk: { entries }, slots }: Hits,
  block: Block,
  texts: Map<string, string>,
  decode: Place['decode'],
): Promise<number[]> {
  const found: number[] = []
  for (const slot of slots) {
    const { encoded, causeId } = factsOf(entries, slot)
    const text = texts.get(causeId) ?? ''
    // What stands in the stored bytes says nothing of an encoded body, or of the broker's own reasons.
    const plausible = encoded || search.mayMatch(block.stored(slot).toString('latin1')) || search.findsCause(text)
    if (!plausible) continue
    const message = block.message(slot)
    if (search.matches(encoded ? (await decode(message)).message : message, text)) found.push(slot)
  }
  return found
}

/** A dead letter of the copy, as it is stored and as a schema decodes it. */
export interface Stored {
  chunk: Chunk
  slot: number
  message: Message
  decoded: Decoded
}

/** Opens the chunks of some hits, one at a time. */
export async function* openHits({ store }: Context, { decode }: Place, hits: Hits[]): AsyncGenerator<Stored[]> {
  for await (const [{ chunk, slots }, block] of withBlocks(store.db, hits.filter(hasAny))) {
    const letters: Stored[] = []
    for (const slot of slots) {
      const message = block.message(slot)
      letters.push({ chunk, slot, message, decoded: await decode(message) })
    }
    yield letters
    await breathe()
  }
}

function hasAny({ slots }: Hits): boolean {
  return slots.length > 0
}
