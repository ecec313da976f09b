import { setImmediate as breathe } from 'node:timers/promises'
import { chunkOf, factsOf, letterId, STATE } from '../../dead-letters/chunk.ts'
import { type Block, openBlock } from '../../dead-letters/packing.ts'
import { createSearch, type Search, type Terms } from '../../dead-letters/search.ts'
import { readCauses } from '../../store/causes.ts'
import { type Chunk, readPayloads, walkChunks } from '../../store/dead-letters.ts'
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

/** Yields every chunk that it looks at, with hits or without, so that the caller may stop at any time. */
export async function* findLetters(
  { store, signal }: Context,
  { dlq, policy }: Place,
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

  for await (const chunks of walkChunks(store.db, dlq.id, { open, causeId, partition, fromChunkId: chunkOf(fromId) })) {
    const hits = chunks.map((chunk) => ({
      chunk,
      slots: [...chunk.entries.refs.keys()].filter((slot) => passes(chunk, slot)),
    }))
    const needed = search ? hits.filter(({ slots }) => slots.length > 0).map(({ chunk }) => chunk) : []
    const payloads = await readPayloads(store.db, needed)
    for (const hit of hits) {
      const payload = payloads.get(hit.chunk.id)
      yield search
        ? { chunk: hit.chunk, slots: payload ? searchChunk(search, hit, openBlock(payload), texts) : [] }
        : hit
    }
    // SQLite answers without leaving the thread, so nothing else would run meanwhile.
    await breathe()
    signal.throwIfAborted()
  }
}

function searchChunk(
  search: Search,
  { chunk: { entries }, slots }: Hits,
  block: Block,
  texts: Map<string, string>,
): number[] {
  const textOf = (causeId: string): string => texts.get(causeId) ?? ''
  // What stands in the stored bytes says nothing of a compressed body, or of the broker's own reasons.
  const opaque = entries.facts.map(({ compressed, causeId }) => compressed || search.findsCause(textOf(causeId)))
  const promising = search.mayMatch(block.bytes.toString('latin1'))
  return slots.filter(
    (slot) =>
      (opaque[entries.factsAt[slot] ?? 0] || (promising && search.mayMatch(block.stored(slot).toString('latin1')))) &&
      search.matches(block.message(slot), textOf(factsOf(entries, slot).causeId)),
  )
}

/** Opens the chunks of some hits, one at a time. */
export async function* openHits({ store }: Context, hits: Hits[]): AsyncGenerator<Hits & { block: Block }> {
  for (let from = 0; from < hits.length; from += 32) {
    const some = hits.slice(from, from + 32)
    const payloads = await readPayloads(
      store.db,
      some.map(({ chunk }) => chunk),
    )
    for (const hit of some) {
      const payload = payloads.get(hit.chunk.id)
      if (payload) yield { ...hit, block: openBlock(payload) }
    }
  }
}
