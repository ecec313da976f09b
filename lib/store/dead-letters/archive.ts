import { STATE } from '../../dead-letters/chunk.ts'
import type { Message } from '../../dead-letters/message.ts'
import { openBlock, packMessages } from '../../dead-letters/packing.ts'
import { insertRows } from '../database/bulk.ts'
import type { Db } from '../store.ts'
import { PAGE_SIZE } from './job-pages.ts'
import { type Chunk, withBlocks } from './letters.ts'

/** Dead letters that a job keeps for good, by their places in its selection. */
export interface Archived {
  first: number
  places: number[]
  messages: Message[]
}

/** What to archive of the letters that one page selects from a chunk. Asking again gives a block with the same `first`. */
export async function toArchive(
  db: Db,
  chunk: Chunk,
  selected: { place: number; slot: number }[],
): Promise<Archived | null> {
  const open = selected.filter(({ slot }) => chunk.states[slot] === STATE.open)
  let archived: Archived | null = null
  for await (const [, block] of withBlocks(db, open.length > 0 ? [{ chunk }] : [])) {
    const messages = open.map(({ slot }) => block.message(slot))
    archived = { first: selected[0]?.place ?? 0, places: open.map(({ place }) => place), messages }
  }
  return archived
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
