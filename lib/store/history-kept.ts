import { MARGIN_MS, type Trouble, WORTH, worthOf } from '../history/keeping.ts'
import type { Period } from '../history/period.ts'
import { execute, query } from './database/direct.ts'
import type { Db } from './store.ts'

/** About 20,000 incidents of an hour, with their margins, on flows of ten partitions. */
export const KEPT_BYTES = 1e9

// A row's keys and its two index entries, which outweigh the samples of an idle flow.
const ROW_BYTES = 160
const DROPPED_AT_ONCE = 2000

/** By flow, the alerts that could have a claim on samples taken from `fromMs` on. */
export async function readTroubles(db: Db, fromMs: number): Promise<Map<string, Trouble[]>> {
  const rows = await query<{ subjectId: string; severity: string; sinceMs: number; resolvedAtMs: number | null }>(
    db,
    `SELECT "subjectId", "severity", "sinceMs", "resolvedAtMs" FROM "Alert"
     WHERE "resolvedAtMs" IS NULL OR "resolvedAtMs" >= ?`,
    [fromMs - MARGIN_MS],
  )
  return Map.groupBy(
    rows.map((row) => ({ ...row, paged: row.severity === 'critical' })),
    ({ subjectId }) => subjectId,
  )
}

/** Copies those of a flow's chunks, given oldest first, that its incidents need. The bytes stay in the database. */
export async function keepChunks(tx: Db, flowId: string, chunks: Period[], troubles: Trouble[]): Promise<void> {
  const runs: { worth: number | null; firstMs: number; lastMs: number }[] = []
  for (const chunk of chunks) {
    const [worth, run] = [worthOf(chunk, troubles), runs.at(-1)]
    if (run?.worth === worth) run.lastMs = chunk.toMs
    else runs.push({ worth, firstMs: chunk.toMs, lastMs: chunk.toMs })
  }
  for (const { worth, firstMs, lastMs } of runs.filter((run) => run.worth !== null)) {
    await execute(
      tx,
      `INSERT INTO "KeptChunk" ("flowId", "fromMs", "toMs", "points", "samples", "worth", "bytes")
       SELECT "flowId", "fromMs", "toMs", "points", "samples", CAST(? AS INTEGER),
         LENGTH("points") + LENGTH("samples") + ${ROW_BYTES}
       FROM "HistoryChunk" WHERE "flowId" = ? AND "toMs" BETWEEN ? AND ? ON CONFLICT DO NOTHING`,
      [worth, flowId, firstMs, lastMs],
    )
  }
}

export async function readKeptBytes(db: Db): Promise<number> {
  const [row] = await query<{ bytes: number | null }>(db, 'SELECT SUM("bytes") AS "bytes" FROM "KeptChunk"', [])
  return Number(row?.bytes ?? 0)
}

/** Drops a batch, the least worth first and of those the oldest, until `bytes` are freed. Gives the bytes freed. */
export async function dropKept(tx: Db, bytes: number, beforeMs = Number.MAX_SAFE_INTEGER): Promise<number> {
  for (const worth of Object.values(WORTH)) {
    const rows = await query<{ toMs: number; bytes: number }>(
      tx,
      `SELECT "toMs", "bytes" FROM "KeptChunk" WHERE "worth" = ? AND "toMs" < ? ORDER BY "toMs" LIMIT ${DROPPED_AT_ONCE}`,
      [worth, beforeMs],
    )
    let counted = 0
    const last =
      rows.find((row) => {
        counted += row.bytes
        return counted >= bytes
      }) ?? rows.at(-1)
    if (!last) continue
    // Chunks of other flows may end in the same poll, and go too.
    const gone = await query<{ bytes: number }>(
      tx,
      'DELETE FROM "KeptChunk" WHERE "worth" = ? AND "toMs" <= ? RETURNING "bytes"',
      [worth, last.toMs],
    )
    return gone.reduce((sum, row) => sum + row.bytes, 0)
  }
  return 0
}
