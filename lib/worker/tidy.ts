import { DETAIL_MS, dropOldDays, foldChunks } from '../store/history.ts'
import { type LeasedWorker, pause, repeatAlone, type Worker } from './loop.ts'

const HOUR_MS = 3_600_000

export function tidyHistory(worker: Worker): Promise<void> {
  return repeatAlone(worker, 'tidy-history', 60_000, (leased) => tidyHistoryOnce(leased, Date.now()))
}

export async function tidyHistoryOnce({ store, lease, signal }: LeasedWorker, nowMs: number): Promise<void> {
  // By the hour, so that each flow's day is rewritten 24 times and not once per chunk.
  const beforeMs = Math.floor((nowMs - DETAIL_MS) / HOUR_MS) * HOUR_MS
  // The pause leaves the write lock to polls and people.
  while (!signal.aborted && (await store.write((tx) => foldChunks(tx, beforeMs), lease))) await pause(20, signal)
  await store.write((tx) => dropOldDays(tx, nowMs), lease)
}
