import {
  chunkOf,
  type Entries,
  factsOf,
  type LetterState,
  letterId,
  type NewChunk,
  NO_PARTITION,
  STATE,
  settledRuns,
  slotOf,
  summarise,
} from '../../dead-letters/chunk.ts'
import { type Block, openBlock } from '../../dead-letters/packing.ts'
import type { Probe } from '../../dead-letters/sieve.ts'
import { freeNow } from '../../heap.ts'
import { insertRows } from '../database/bulk.ts'
import { rowsOf, runOn } from '../database/sql-tags.ts'
import { Prisma } from '../generated/sqlite/client.ts'
import type { Db } from '../store.ts'
import { type CauseChanges, changeCauses, noteChange } from './causes.ts'

/** A stored chunk of dead letters, less their bytes. */
export interface Chunk {
  id: number
  partition: number
  firstOffset: bigint
  bytes: number
  states: string
  entries: Entries
}

export function positionOf(chunk: Chunk, slot: number): { partition: number | null; offset: string | null } {
  if (chunk.partition === NO_PARTITION) return { partition: null, offset: null }
  return { partition: chunk.partition, offset: String(chunk.firstOffset + BigInt(chunk.entries.offsets[slot] ?? 0)) }
}

const decoder = new TextDecoder()
// Opened, each takes some 25 KB, and a sparse selection has one for every dead letter.
const CHUNKS_PER_QUERY = 50

async function selectChunks(db: Db, dlqId: string, rest: Prisma.Sql): Promise<Chunk[]> {
  const rows = await rowsOf<Omit<Chunk, 'entries'> & { entries: Uint8Array }>(db)`
    SELECT c."id", c."partition", c."firstOffset", c."bytes", c."states", b."entries"
    FROM "LetterChunk" c JOIN "LetterBlock" b ON b."chunkId" = c."id" WHERE c."dlqId" = ${dlqId} ${rest}`
  return rows.map((row) => ({
    ...row,
    firstOffset: BigInt(row.firstOffset),
    entries: JSON.parse(decoder.decode(row.entries)),
  }))
}

/** The chunks of these ids, with few in memory at a time. Those that have left the copy are passed over. */
export async function* chunksNumbered(db: Db, dlqId: string, chunkIds: Iterable<number>): AsyncGenerator<Chunk> {
  for (const left = [...chunkIds]; left.length > 0; ) {
    yield* await selectChunks(db, dlqId, Prisma.sql`AND c."id" IN (${Prisma.join(left.splice(0, CHUNKS_PER_QUERY))})`)
  }
}

/** The chunks that hold these dead letters, by id. Those that have left the copy are absent. */
export async function readChunksOf(db: Db, dlqId: string, letterIds: number[]): Promise<Map<number, Chunk>> {
  const chunks = await Array.fromAsync(chunksNumbered(db, dlqId, new Set(letterIds.map(chunkOf))))
  return new Map(chunks.map((chunk) => [chunk.id, chunk]))
}

export interface ChunkFilter {
  /** Only chunks with something open; with `causeId`, something open of that cause. */
  open?: boolean
  causeId?: string
  partition?: number
  belowOffset?: bigint
  fromChunkId?: number
  /** Only chunks whose sieve has all these bits, or that have no sieve. */
  probes?: Probe[]
}

/** A DLQ's chunks in the order they were read, a few at a time. It starts small, since one often fills a page. */
export async function* walkChunks(db: Db, dlqId: string, filter: ChunkFilter): AsyncGenerator<Chunk[]> {
  const { open, causeId, partition, belowOffset, probes } = filter
  const conditions = Prisma.sql`
    ${open ? Prisma.sql`AND c."open" > 0` : Prisma.empty}
    ${open && causeId ? Prisma.sql`AND c."causeIds" LIKE ${`%${causeId}%`}` : Prisma.empty}
    ${partition === undefined ? Prisma.empty : Prisma.sql`AND c."partition" = ${partition}`}
    ${belowOffset === undefined ? Prisma.empty : Prisma.sql`AND c."firstOffset" < ${belowOffset}`}
    ${probes?.length ? sieveAdmits(probes) : Prisma.empty}`
  let from = filter.fromChunkId ?? 0
  for (let size = 2; ; size = Math.min(32, size * 2)) {
    const rest = Prisma.sql`${conditions} AND c."id" >= ${from} ORDER BY c."id" LIMIT ${size}`
    const chunks = await selectChunks(db, dlqId, rest)
    if (chunks.length > 0) yield chunks
    if (chunks.length < size) return
    from = (chunks.at(-1)?.id ?? 0) + 1
  }
}

const BYTES = Array.from({ length: 256 }, (_, byte) => Buffer.of(byte))

/** The dialects have no way in common to test a bit of a blob, so its byte is looked up among those that have it. */
function sieveAdmits(probes: Probe[]): Prisma.Sql {
  const misses = probes.map(({ at, mask }) => {
    const having = Prisma.join(BYTES.filter((_, byte) => byte & mask))
    return Prisma.sql`substr(s."bits", ${Prisma.raw(String(at))} % length(s."bits") + 1, 1) NOT IN (${having})`
  })
  return Prisma.sql`AND NOT EXISTS (SELECT 1 FROM "LetterSieve" s WHERE s."chunkId" = c."id" AND (${Prisma.join(misses, ' OR ')}))`
}

export async function readPartitions(db: Db, dlqId: string): Promise<number[]> {
  const rows = await db.letterChunk.groupBy({ by: ['partition'], where: { dlqId }, orderBy: { partition: 'asc' } })
  return rows.map(({ partition }) => partition)
}

const READ_AT_ONCE = { chunks: 32, bytes: 2 * 2 ** 20 }

/**
 * Opens each item's chunk in turn, reading only a few megabytes ahead. One that has left the copy is passed over.
 * A block lasts until the next is asked for.
 */
export async function* withBlocks<Item extends { chunk: Chunk }>(db: Db, items: Item[]): AsyncGenerator<[Item, Block]> {
  for (const left = [...items]; left.length > 0; ) {
    let bytes = 0
    const last = left.findIndex(({ chunk }, at) => {
      bytes += chunk.bytes
      return bytes >= READ_AT_ONCE.bytes || at + 1 === READ_AT_ONCE.chunks
    })
    const some = left.splice(0, last < 0 ? left.length : last + 1)
    const rows = await rowsOf<{ chunkId: number; payload: Uint8Array }>(db)`
      SELECT "chunkId", "payload" FROM "LetterBlock" WHERE "chunkId" IN (${Prisma.join(some.map(({ chunk }) => chunk.id))})`
    for (const item of some) {
      const row = rows.find(({ chunkId }) => chunkId === item.chunk.id)
      if (!row) continue
      const block = openBlock(row.payload)
      yield [item, block]
      freeNow(block.bytes)
    }
    for (const { payload } of rows) freeNow(payload)
  }
}

export async function readOldestOpenMs(db: Db, dlqId: string): Promise<number | null> {
  const where = { dlqId, oldestOpenMs: { not: null } }
  const row = await db.letterChunk.findFirst({
    where,
    orderBy: { oldestOpenMs: 'asc' },
    select: { oldestOpenMs: true },
  })
  return row?.oldestOpenMs ?? null
}

/** Gives the bytes that they take. Their causes are counted by the caller, who has their texts. */
export async function insertChunks(tx: Db, dlqId: string, chunks: NewChunk[]): Promise<number> {
  let [added, addedBytes] = [0, 0]
  for (const { partition, firstOffset, lastOffset, entries, payload, sieve } of chunks) {
    const states = STATE.open.repeat(entries.refs.length)
    const { open, causeIds, oldestOpenMs } = summarise(entries, states)
    const json = Buffer.from(JSON.stringify(entries))
    const bytes = json.length + payload.length + (sieve?.length ?? 0)
    const [row] = await rowsOf<{ id: number }>(tx)`
      INSERT INTO "LetterChunk" ("dlqId", "partition", "firstOffset", "lastOffset", "bytes", "states", "open", "causeIds", "oldestOpenMs")
      VALUES (${dlqId}, ${partition}, ${firstOffset}, ${lastOffset}, ${bytes}, ${states}, ${open}, ${causeIds}, ${oldestOpenMs})
      RETURNING "id"`
    await runOn(
      tx,
    )`INSERT INTO "LetterBlock" ("chunkId", "entries", "payload") VALUES (${row?.id ?? 0}, ${json}, ${payload})`
    if (sieve) await runOn(tx)`INSERT INTO "LetterSieve" ("chunkId", "bits") VALUES (${row?.id ?? 0}, ${sieve})`
    added += open
    addedBytes += bytes
  }
  await changeTotals(tx, dlqId, added, addedBytes)
  return addedBytes
}

async function changeTotals(tx: Db, dlqId: string, open: number, bytes: number): Promise<void> {
  await runOn(tx)`UPDATE "DlqCopy" SET "open" = "open" + ${open}, "bytes" = "bytes" + ${bytes} WHERE "dlqId" = ${dlqId}`
}

/** Closes those of `ids` that are open, and keeps every count in step. */
export async function closeLetters(tx: Db, dlqId: string, ids: number[], state: LetterState): Promise<void> {
  const byChunk = Map.groupBy(ids, chunkOf)
  const causes: CauseChanges = new Map()
  let closed = 0
  for await (const chunk of chunksNumbered(tx, dlqId, byChunk.keys())) {
    const chars = chunk.states.split('')
    for (const slot of byChunk.get(chunk.id)?.map(slotOf) ?? []) {
      if (chars[slot] !== STATE.open) continue
      chars[slot] = STATE[state]
      noteChange(causes, factsOf(chunk.entries, slot).causeId, chunk.entries.failedAtMs[slot] ?? null)
      closed++
    }
    const states = chars.join('')
    const { open, causeIds, oldestOpenMs } = summarise(chunk.entries, states)
    await runOn(tx)`
      UPDATE "LetterChunk" SET "states" = ${states}, "open" = ${open}, "causeIds" = ${causeIds}, "oldestOpenMs" = ${oldestOpenMs}
      WHERE "id" = ${chunk.id}`
  }
  await changeCauses(tx, dlqId, causes, -1)
  if (closed > 0) await changeTotals(tx, dlqId, -closed, 0)
}

export function openIds({ id, states }: Chunk): number[] {
  return states.split('').flatMap((state, slot) => (state === STATE.open ? [letterId(id, slot)] : []))
}

/** Takes chunks out of the copy. On a log, what was dealt with is remembered, since its records are still there. */
async function dropChunks(tx: Db, dlqId: string, logId: string | null, chunkIds: number[]): Promise<void> {
  const chunks = await Array.fromAsync(chunksNumbered(tx, dlqId, chunkIds))
  await closeLetters(tx, dlqId, chunks.flatMap(openIds), 'gone')
  if (logId !== null) {
    const ranges = chunks.flatMap(({ partition, firstOffset, entries, states }) =>
      settledRuns(entries, states).map(({ from, to }) => ({
        logId,
        dlqId,
        partition,
        fromOffset: firstOffset + BigInt(from),
        toOffset: firstOffset + BigInt(to),
      })),
    )
    const widen = 'ON CONFLICT ("dlqId", "partition", "fromOffset") DO UPDATE SET "toOffset" = excluded."toOffset"'
    await insertRows(tx, 'SettledRange', ranges, widen)
  }
  await tx.letterBlock.deleteMany({ where: { chunkId: { in: chunkIds } } })
  await tx.letterSieve.deleteMany({ where: { chunkId: { in: chunkIds } } })
  await tx.letterChunk.deleteMany({ where: { id: { in: chunkIds } } })
  await changeTotals(tx, dlqId, 0, -chunks.reduce((sum, { bytes }) => sum + bytes, 0))
}

/** Drops one transaction's worth of the chunks that match, and says whether there were any. */
export async function dropSomeChunks(
  tx: Db,
  { dlqId, logId }: { dlqId: string; logId: string | null },
  where: { open?: 0; partition?: number; lastOffset?: { lt: bigint } },
): Promise<boolean> {
  const rows = await tx.letterChunk.findMany({ where: { dlqId, ...where }, select: { id: true }, take: 50 })
  if (rows.length > 0)
    await dropChunks(
      tx,
      dlqId,
      logId,
      rows.map(({ id }) => id),
    )
  return rows.length > 0
}
