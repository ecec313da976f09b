import { chunkOf, STATE, slotOf } from '../dead-letters/chunk.ts'
import type { Message } from '../dead-letters/message.ts'
import { openBlock, packMessages } from '../dead-letters/packing.ts'
import { insertRows } from './bulk.ts'
import { type Chunk, withBlocks } from './dead-letters.ts'
import { type JobPage, PAGE_SIZE } from './jobs-pages.ts'
import type { Db } from './store.ts'

/** Dead letters that a job keeps for good, by their places in its selection. */
export interface Archived {
  first: number
  places: number[]
  messages: Message[]
}

/** What to archive of a page, a block for each chunk. Asking again gives blocks with the same `first`. */
export async function* toArchive(db: Db, page: JobPage, chunks: Map<number, Chunk>): AsyncGenerator<Archived> {
  const selected = page.letters.ids.map((id, at) => ({ id, place: page.number * PAGE_SIZE + at }))
  for (const [chunkId, some] of Map.groupBy(selected, ({ id }) => chunkOf(id))) {
    const chunk = chunks.get(chunkId)
    const open = some.filter(({ id }) => chunk?.states[slotOf(id)] === STATE.open)
    if (!chunk || open.length === 0) continue
    for await (const [, block] of withBlocks(db, [{ chunk }])) {
      const messages = open.map(({ id }) => block.message(slotOf(id)))
      yield { first: some[0]?.place ?? 0, places: open.map(({ place }) => place), messages }
    }
  }
}

/** A block that is already there stays, since it was made when at least as many were open. */
export async function insertArchived(tx: Db, jobId: string, { first, places, messages }: Archived): Promise<void> {
  const row = { jobId, first, places: JSON.stringify(places), payload: packMessages(messages) }
  await insertRows(tx, 'ArchiveBlock', [row], 'ON CONFLICT DO NOTHING')
}

export async function* walkArchive(db: Db, jobId: string, pageNumber: number): AsyncGenerator<Archived, undefined> {
  for (let from = pageNumber * PAGE_SIZE; ; ) {
    const where = { jobId, first: { gte: from, lt: (pageNumber + 1) * PAGE_SIZE } }
    const row = await db.archiveBlock.findFirst({ where, orderBy: { first: 'asc' } })
    if (!row) return
    const block = openBlock(row.payload)
    const places: number[] = JSON.parse(row.places)
    yield { first: row.first, places, messages: places.map((_, slot) => block.message(slot)) }
    from = row.first + 1
  }
}

export async function hasArchive(db: Db, jobId: string): Promise<boolean> {
  return (await db.archiveBlock.findFirst({ where: { jobId }, select: { first: true } })) !== null
}

export async function deleteArchive(tx: Db, jobId: string): Promise<void> {
  await tx.archiveBlock.deleteMany({ where: { jobId } })
}
