import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Log } from '../log.ts'
import { acquireLease, extendLease, type Lease, LeaseLost } from '../store/leases.ts'
import type { Db, Store } from '../store/store.ts'

export interface Worker {
  store: Store
  log: Log
  /** Aborts when the work is to stop. */
  signal: AbortSignal
}

export interface LeasedWorker extends Worker {
  /** Pass it to `store.write`. */
  lease: Lease
}

// Long enough to ride out a busy store, short enough for another worker to take over well within 30 s.
const LEASE_MS = 15_000
const RENEW_MS = 4000
// While the database is away, every loop fails several times a second.
export const LOG_AGAIN_MS = 60_000
const HOLDER = randomUUID()

/** Waits, but returns at once when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal }).catch(() => {})
}

/** Runs `tick` until the worker stops. Ticks never overlap, and one that throws is logged and tried again. */
export async function repeat(worker: Worker, name: string, everyMs: number, tick: () => Promise<void>): Promise<void> {
  let quietUntilMs = 0
  while (!worker.signal.aborted) {
    const startedMs = performance.now()
    try {
      await tick()
      quietUntilMs = 0
    } catch (error) {
      if (error instanceof LeaseLost) throw error
      if (!worker.signal.aborted && startedMs >= quietUntilMs) {
        worker.log.error({ err: error, loop: name }, 'A loop failed and will try again')
        quietUntilMs = startedMs + LOG_AGAIN_MS
      }
    }
    await pause(everyMs - (performance.now() - startedMs), worker.signal)
  }
}

/** Runs `work` if no other worker holds `name`, and aborts its signal if that changes. Says whether it ran. */
export async function withLease(
  worker: Worker,
  name: string,
  work: (leased: LeasedWorker) => Promise<void>,
): Promise<boolean> {
  const { store, log } = worker
  const lease = await store.write((tx) => {
    // Only now: the wait for the write lock may have been longer than a lease.
    const nowMs = Date.now()
    return acquireLease(tx, { name, holder: HOLDER, nowMs, expiresAtMs: nowMs + LEASE_MS })
  })
  if (!lease) return false

  const lost = new AbortController()
  const ended = new AbortController()
  const renew = (): Promise<void> => store.write((tx) => extendLease(tx, lease, Date.now() + LEASE_MS))
  void pause(RENEW_MS, ended.signal)
    .then(() => repeat({ store, log, signal: ended.signal }, `renew ${name}`, RENEW_MS, renew))
    .catch((error: unknown) => lost.abort(error))
  try {
    await work({ store, log, lease, signal: AbortSignal.any([worker.signal, lost.signal]) })
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error
    log.warn(error.message)
  } finally {
    ended.abort()
    // If this fails, the lease runs out by itself.
    await store.write((tx) => extendLease(tx, lease, 0)).catch(() => {})
  }
  return true
}

/** `repeat`, on one worker at a time. */
export function repeatAlone(
  worker: Worker,
  name: string,
  everyMs: number,
  tick: (leased: LeasedWorker) => Promise<void>,
): Promise<void> {
  return repeat(worker, name, 1000, async () => {
    await withLease(worker, name, (leased) => repeat(leased, name, everyMs, () => tick(leased)))
  })
}

/** Repeats `batch` while it says that there is more. The pause leaves the write lock to polls and people. */
export async function inBatches(
  { store, lease, signal }: LeasedWorker,
  batch: (tx: Db) => Promise<boolean>,
): Promise<void> {
  while (!signal.aborted && (await store.write(batch, lease))) await pause(20, signal)
}
