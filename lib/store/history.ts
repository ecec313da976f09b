import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import { DAY_MS, decodeDay, encodeDay } from '../history/days.ts'
import { decodePoints, type Point } from '../history/points.ts'
import type { Chunk } from '../history/recorder.ts'
import { decodeSamples } from '../history/samples.ts'
import type { Sample } from '../lag/sample.ts'
import { insertRows } from './bulk.ts'
import type { FlowEntry } from './snapshot.ts'
import type { Snapshot } from './snapshots.ts'
import type { Db } from './store.ts'

/** How long every poll is kept, and how long five-minute extremes are. */
export const DETAIL_MS = DAY_MS
export const HISTORY_DAYS = 90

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

async function readChunks(
  db: Db,
  part: 'points' | 'samples',
  { flowId, recent, fromMs, toMs }: { flowId: string; recent: Chunk; fromMs: number; toMs: number },
): Promise<Uint8Array[]> {
  const rows = await db.historyChunk.findMany({
    where: { flowId, toMs: { gte: fromMs }, fromMs: { lte: toMs } },
    select: { fromMs: true, points: part === 'points', samples: part === 'samples' },
    orderBy: { toMs: 'asc' },
  })
  // A later poll may have closed the snapshot's open chunk since it was read.
  const stillOpen = !rows.some((row) => row.fromMs === recent.fromMs)
  const closed = rows.map((row) => (part === 'samples' ? inflateRawSync(row.samples) : row.points))
  return stillOpen ? [...closed, recent[part]] : closed
}

/** Oldest first. */
export async function readSamples(
  db: Db,
  snapshot: Snapshot,
  flow: FlowEntry,
  fromMs: number,
  toMs: number,
): Promise<Sample[]> {
  return (await Array.fromAsync(streamSamples(db, snapshot, flow, fromMs, toMs))).flat()
}

/** Oldest first, a chunk at a time: a day of a wide flow is too much to hold decoded. */
export async function* streamSamples(
  db: Db,
  snapshot: Snapshot,
  flow: FlowEntry,
  fromMs: number,
  toMs: number,
): AsyncGenerator<Sample[]> {
  const span = { flowId: flow.id, recent: snapshot.detail(flow).recent, fromMs, toMs }
  for (const chunk of await readChunks(db, 'samples', span))
    yield decodeSamples(chunk).filter(({ atMs }) => atMs >= fromMs && atMs <= toMs)
}

/** Oldest first: a point per five minutes where that is all that is left, then a point per poll. */
export async function readPoints(
  db: Db,
  snapshot: Snapshot,
  flow: FlowEntry,
  fromMs: number,
  toMs: number,
): Promise<Point[]> {
  const days = await db.historyDay.findMany({
    where: { flowId: flow.id, day: { gte: dayOf(fromMs), lte: dayOf(toMs) } },
    orderBy: { day: 'asc' },
  })
  const chunks = await readChunks(db, 'points', { flowId: flow.id, recent: snapshot.detail(flow).recent, fromMs, toMs })
  return [...days.flatMap(({ day, buckets }) => decodeDay(day, buckets)), ...chunks.flatMap(decodePoints)].filter(
    ({ atMs }) => atMs >= fromMs && atMs <= toMs,
  )
}

function dayOf(atMs: number): number {
  return Math.floor(atMs / DAY_MS)
}

const FOLD_FLOWS = 25
const FOLD_CHUNKS = 5000

/** Folds some flows' chunks that ended before `beforeMs` into their days. Says whether it found any. */
export async function foldChunks(tx: Db, beforeMs: number): Promise<boolean> {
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
    select: { flowId: true, toMs: true, points: true },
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
    await tx.historyChunk.deleteMany({ where: { flowId: id, toMs: { lte: own.at(-1)?.toMs } } })
  }
  await insertRows(tx, 'HistoryDay', rows, 'ON CONFLICT ("flowId", "day") DO UPDATE SET "buckets" = excluded."buckets"')
  return true
}

export async function dropOldDays(tx: Db, nowMs: number): Promise<void> {
  await tx.historyDay.deleteMany({ where: { day: { lt: dayOf(nowMs) - HISTORY_DAYS } } })
}
