import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import { BUCKET_MS, DAY_MS, decodeDay, encodeDay, overlay } from '../history/days.ts'
import type { Trouble } from '../history/keeping.ts'
import { decodePoints, type Point, summarise } from '../history/points.ts'
import type { Chunk } from '../history/recorder.ts'
import { decodeSamples } from '../history/samples.ts'
import type { Sample } from '../lag/sample.ts'
import { insertRows } from './database/bulk.ts'
import { query } from './database/direct.ts'
import { keepChunks } from './history-kept.ts'
import type { FlowEntry } from './snapshot.ts'
import type { Snapshot } from './snapshots.ts'
import type { Db } from './store.ts'

/** How long every poll is kept, and how long five-minute extremes are. */
export const DETAIL_MS = DAY_MS
export const HISTORY_DAYS = 90

/** A history of up to this many chunks is cheap to hold whole. A day has the points of about ten. */
const WHOLE_CHUNKS = 200
const CHUNKS_IN_A_DAY_ROW = 10

// Counters hardly repeat, so looking for repeats is not worth its time.
const HUFFMAN = { strategy: constants.Z_HUFFMAN_ONLY, windowBits: 9, memLevel: 6, chunkSize: 2048 }

export interface FlowChunk extends Chunk {
  flowId: string
}

export async function writeChunks(tx: Db, chunks: FlowChunk[]): Promise<void> {
  const rows = chunks.map(({ flowId, fromMs, toMs, points, samples }) => ({
    flowId,
    fromMs,
    toMs,
    points,
    samples: deflateRawSync(samples, HUFFMAN),
  }))
  await insertRows(tx, 'HistoryChunk', rows, 'ON CONFLICT DO NOTHING')
}

/** A stretch of one flow's history. `recent` is its open chunk, which a flow that is gone does not have. */
export interface Stretch {
  flowId: string
  recent: Chunk | null
  fromMs: number
  toMs: number
}

export function stretchOf(snapshot: Snapshot, flow: FlowEntry, fromMs: number, toMs: number): Stretch {
  return { flowId: flow.id, recent: snapshot.detail(flow).recent, fromMs, toMs }
}

// A day of 10-second polls is 288 chunks.
const CHUNKS_AT_ONCE = 500

/** Oldest first. One statement reads both tables, so a chunk that is being moved between them is seen once. */
async function* readChunks(db: Db, part: 'points' | 'samples', stretch: Stretch): AsyncGenerator<Uint8Array[]> {
  const { flowId, recent, toMs } = stretch
  const select = (table: string): string =>
    `SELECT "fromMs", "toMs", "${part}" AS "part" FROM "${table}" WHERE "flowId" = ? AND "toMs" > ? AND "fromMs" <= ?`
  const sql = `${select('KeptChunk')} UNION ALL ${select('HistoryChunk')} ORDER BY "toMs" LIMIT ${CHUNKS_AT_ONCE}`
  let open = recent
  for (let afterMs: number | undefined = stretch.fromMs - 1; afterMs !== undefined; ) {
    const values = [flowId, afterMs, toMs]
    const rows: { fromMs: number; toMs: number; part: Uint8Array }[] = await query(db, sql, [...values, ...values])
    // A later poll may have closed the snapshot's open chunk since it was read.
    if (rows.some((row) => row.fromMs === recent?.fromMs)) open = null
    yield rows.map((row) => (part === 'samples' ? inflateRawSync(row.part) : row.part))
    afterMs = rows[CHUNKS_AT_ONCE - 1]?.toMs
  }
  if (open) yield [open[part]]
}

/** Oldest first. */
export async function readSamples(db: Db, stretch: Stretch): Promise<Sample[]> {
  return (await Array.fromAsync(streamSamples(db, stretch))).flat()
}

/** Oldest first, a chunk at a time: a day of a wide flow is too much to hold decoded. */
export async function* streamSamples(db: Db, stretch: Stretch): AsyncGenerator<Sample[]> {
  for await (const chunks of readChunks(db, 'samples', stretch)) {
    for (const chunk of chunks) yield within(stretch, decodeSamples(chunk))
  }
}

/**
 * Oldest first: a point per poll, and a point per five minutes where that is all that is left. Given the step that
 * they will be summarised to, a long history comes summarised in pieces, which spares holding it whole.
 */
export async function pointsIn(db: Db, stretch: Stretch, stepMs = 0): Promise<Point[]> {
  // Whole buckets, so that a peak just outside the stretch is not taken for one that was in a lost poll.
  const around = { ...stretch, toMs: stretch.toMs + BUCKET_MS }
  // Chunks first: one that is folded meanwhile is then read twice, and not missed.
  const chunks = (await Array.fromAsync(readChunks(db, 'points', around))).flat()
  const days = await db.historyDay.findMany({
    where: { flowId: stretch.flowId, day: { gte: dayOf(stretch.fromMs), lte: dayOf(stretch.toMs) } },
    orderBy: { day: 'asc' },
  })
  const long = stepMs > 0 && chunks.length + days.length * CHUNKS_IN_A_DAY_ROW > WHOLE_CHUNKS
  // A piece that crosses an edge stays whole, or it would bring in figures from beyond it.
  const thins = (firstMs: number, lastMs: number): boolean =>
    long && firstMs >= stretch.fromMs && lastMs <= stretch.toMs
  const polls = chunks.flatMap((chunk) => {
    const points = decodePoints(chunk)
    const [firstMs = 0, lastMs = 0] = [points[0]?.atMs, points.at(-1)?.atMs]
    if (!thins(firstMs, lastMs)) return points
    return summarise(points, stepMs).map((point) => ({ ...point, atMs: Math.max(point.atMs, firstMs) }))
  })
  // `overlay` sets these against their polls bucket by bucket.
  const polledDays = new Set(polls.map(({ atMs }) => dayOf(atMs)))
  const buckets = days.flatMap(({ day, buckets }) => {
    const thin = thins(day * DAY_MS, (day + 1) * DAY_MS) && !polledDays.has(day)
    return within(stretch, decodeDay(day, buckets, thin ? Math.max(stepMs, BUCKET_MS) : BUCKET_MS))
  })
  return within(stretch, overlay(buckets, polls))
}

function within<Item extends { atMs: number }>({ fromMs, toMs }: Stretch, items: Item[]): Item[] {
  return items.filter(({ atMs }) => atMs >= fromMs && atMs <= toMs)
}

function dayOf(atMs: number): number {
  return Math.floor(atMs / DAY_MS)
}

const FOLD_FLOWS = 25
const FOLD_CHUNKS = 5000

/** When the first chunk to have ended before `beforeMs` began. Null when there is nothing to fold. */
export async function oldestChunkFromMs(db: Db, beforeMs: number): Promise<number | null> {
  const where = { toMs: { lt: beforeMs } }
  const row = await db.historyChunk.findFirst({ where, orderBy: { toMs: 'asc' }, select: { fromMs: true } })
  return row?.fromMs ?? null
}

/**
 * Folds some flows' chunks that ended before `beforeMs` into their days, and keeps those that their `troubles` need.
 * Says whether it found any.
 */
export async function foldChunks(tx: Db, beforeMs: number, troubles: Map<string, Trouble[]>): Promise<boolean> {
  const due = { toMs: { lt: beforeMs } }
  const oldest = await tx.historyChunk.findMany({
    where: due,
    select: { flowId: true },
    orderBy: { toMs: 'asc' },
    take: FOLD_FLOWS,
  })
  if (oldest.length === 0) return false
  const flowId = { in: oldest.map((row) => row.flowId) }
  const chunks = await tx.historyChunk.findMany({
    where: { flowId, ...due },
    select: { flowId: true, fromMs: true, toMs: true, points: true },
    orderBy: [{ flowId: 'asc' }, { toMs: 'asc' }],
    take: FOLD_CHUNKS,
  })
  const rows = []
  for (const [id, own] of Map.groupBy(chunks, (chunk) => chunk.flowId)) {
    const points = own.flatMap((chunk) => decodePoints(chunk.points))
    for (const [day, fresh] of Map.groupBy(points, (point) => dayOf(point.atMs))) {
      const held = await tx.historyDay.findUnique({ where: { flowId_day: { flowId: id, day } } })
      rows.push({ flowId: id, day, buckets: encodeDay(day, [...(held ? decodeDay(day, held.buckets) : []), ...fresh]) })
    }
    await keepChunks(tx, id, own, troubles.get(id) ?? [])
    await tx.historyChunk.deleteMany({ where: { flowId: id, toMs: { lte: own.at(-1)?.toMs } } })
  }
  await insertRows(tx, 'HistoryDay', rows, 'ON CONFLICT ("flowId", "day") DO UPDATE SET "buckets" = excluded."buckets"')
  return true
}

export async function dropOldDays(tx: Db, nowMs: number): Promise<void> {
  await tx.historyDay.deleteMany({ where: { day: { lt: dayOf(nowMs) - HISTORY_DAYS } } })
}
