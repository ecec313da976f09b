import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Log } from '../log.ts'
import { acquireLease, extendLease, type Lease, LeaseLost } from '../store/leases.ts'
import type { Store } from '../store/store.ts'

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
const HOLDER = randomUUID()

/** Waits, but returns at once when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal }).catch(() => {})
}

/** Runs `tick` until the worker stops. Ticks never overlap, and one that throws is logged and tried again. */
export async function repeat(worker: Worker, name: string, everyMs: number, tick: () => Promise<void>): Promise<void> {
  while (!worker.signal.aborted) {
    const startedMs = performance.now()
    try {
      await tick()
    } catch (error) {
      if (error instanceof LeaseLost) throw error
      if (!worker.signal.aborted) worker.log.error({ err: error, loop: name }, 'A loop failed and will try again')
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
  const nowMs = Date.now()
  const lease = await store.write((tx) =>
    acquireLease(tx, { name, holder: HOLDER, nowMs, expiresAtMs: nowMs + LEASE_MS }),
  )
  if (!lease) return false

  const lost = new AbortController()
  const renewal = setInterval(() => {
    store
      .write((tx) => extendLease(tx, lease, Date.now() + LEASE_MS))
      .catch((error: unknown) => {
        if (error instanceof LeaseLost) lost.abort(error)
        else log.warn({ err: error, lease: name }, 'A lease could not be renewed')
      })
  }, RENEW_MS)
  try {
    await work({ store, log, lease, signal: AbortSignal.any([worker.signal, lost.signal]) })
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error
    log.warn(error.message)
  } finally {
    clearInterval(renewal)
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
