import { DAY_MS } from '../history/days.ts'
import { DETAIL_MS, dropOldDays, foldChunks, HISTORY_DAYS, oldestChunkFromMs } from '../store/history.ts'
import { dropKept, KEPT_BYTES, readKeptBytes, readTroubles } from '../store/history-kept.ts'
import { inBatches, type LeasedWorker, repeatAlone, type Worker } from './loop.ts'

const HOUR_MS = 3_600_000

// An incident's 90 days count from its end, and what is kept whole began up to a day and an hour before that.
const KEPT_MS = (HISTORY_DAYS + 1) * DAY_MS + HOUR_MS

export function tidyHistory(worker: Worker): Promise<void> {
  return repeatAlone(worker, 'tidy-history', 60_000, (leased) => tidyHistoryOnce(leased, Date.now()))
}

export async function tidyHistoryOnce(worker: LeasedWorker, nowMs: number, keptBytes = KEPT_BYTES): Promise<void> {
  const { store, lease } = worker
  // By the hour, so that each flow's day is rewritten 24 times and not once per chunk.
  const beforeMs = Math.floor((nowMs - DETAIL_MS) / HOUR_MS) * HOUR_MS
  const fromMs = await oldestChunkFromMs(store.db, beforeMs)
  if (fromMs !== null) {
    const troubles = await readTroubles(store.db, fromMs)
    await inBatches(worker, (tx) => foldChunks(tx, beforeMs, troubles))
  }
  await inBatches(worker, async (tx) => (await dropKept(tx, Number.POSITIVE_INFINITY, nowMs - KEPT_MS)) > 0)
  // Only a fold adds to what is kept.
  let excess = fromMs === null ? 0 : (await readKeptBytes(store.db)) - keptBytes
  if (excess > 0) {
    await inBatches(worker, async (tx) => {
      const freed = await dropKept(tx, excess)
      excess -= freed
      return freed > 0 && excess > 0
    })
  }
  await store.write((tx) => dropOldDays(tx, nowMs), lease)
}
