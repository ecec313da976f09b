import { hash } from 'node:crypto'
import { chunkOf, STATE, slotOf } from '../../dead-letters/chunk.ts'
import { inKeyOrder, type Keyed } from '../../dead-letters/key-order.ts'
import { counted, type Warning } from '../../dead-letters/preview.ts'
import { UserError } from '../../errors.ts'
import { type Chunk, readChunksOf, readPartitions, withBlocks } from '../../store/dead-letters/letters.ts'
import type { Context } from '../service.ts'
import { findLetters, type Hits } from './find.ts'
import type { Selection } from './input.ts'
import type { Place } from './place.ts'

/** Putting keys in order opens every selected dead letter, and holds them all. */
const MOST_ORDERED = 50_000

/** The open dead letters that `select` means, by partition and then by offset. */
export async function* selected(
  context: Context,
  place: Place,
  select: Selection,
  notes: Warning[],
): AsyncGenerator<Hits> {
  const { db } = context.store
  const { ids, all: _all, ...query } = select
  if (!ids) {
    for (const partition of await readPartitions(db, place.dlq.id))
      yield* findLetters(context, place, query, { partition })
    return
  }
  const chunks = await readChunksOf(db, place.dlq.id, ids)
  const stateOf = (id: number): string | undefined => chunks.get(chunkOf(id))?.states[slotOf(id)]
  const unknown = ids.find((id) => stateOf(id) === undefined)
  if (unknown !== undefined) {
    throw new UserError(
      'invalid',
      `There is no dead letter ${unknown} in this DLQ's copy. Scan the DLQ, and take ids from its list.`,
    )
  }
  const distinct = [...new Set(ids)].sort((a, b) => a - b)
  const open = distinct.filter((id) => stateOf(id) === STATE.open)
  if (open.length < distinct.length) {
    notes.push({
      code: 'not-open',
      message: `Left out: ${counted(distinct.length - open.length)} already dealt with or gone.`,
    })
  }
  const slots = Map.groupBy(open, chunkOf)
  for (const chunk of [...chunks.values()].sort((a, b) => a.partition - b.partition || a.id - b.id)) {
    yield { chunk, slots: slots.get(chunk.id)?.map(slotOf) ?? [] }
  }
}

/** The same dead letters, in an order that holds for a key that is in several of the DLQ's partitions. */
export async function* keepingKeyOrder({ store }: Context, found: AsyncGenerator<Hits>): AsyncGenerator<Hits> {
  const held: Hits[] = []
  let count = 0
  for await (const hits of found) {
    count += hits.slots.length
    if (hits.slots.length > 0) held.push(hits)
    if (count > MOST_ORDERED) yield* held.splice(0)
  }
  if (held[0]?.chunk.partition === held.at(-1)?.chunk.partition) return yield* held

  const letters: (Keyed & { chunk: Chunk; slot: number })[] = []
  for await (const [{ chunk, slots }, block] of withBlocks(store.db, held)) {
    for (const slot of slots) {
      const { key } = block.message(slot)
      const atMs = chunk.entries.failedAtMs[slot] ?? 0
      letters.push({ chunk, slot, partition: chunk.partition, key: key && hash('sha1', key), atMs })
    }
  }
  const runs: Hits[] = []
  for (const { chunk, slot } of inKeyOrder(letters)) {
    if (runs.at(-1)?.chunk !== chunk) runs.push({ chunk, slots: [] })
    runs.at(-1)?.slots.push(slot)
  }
  yield* runs
}
