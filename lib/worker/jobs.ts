import { jobEntry } from '../access/audit-entries.ts'
import { BrokerError } from '../brokers/broker.ts'
import { messageOf, UserError } from '../errors.ts'
import { withHeapRoom } from '../heap.ts'
import { writeAudit } from '../store/audit.ts'
import { updateCopy } from '../store/dlqs.ts'
import {
  deleteOneOldJob,
  type Job,
  readActiveJobs,
  readBusyDlqIds,
  readJob,
  readJobControl,
  updateJob,
} from '../store/jobs.ts'
import { LeaseLost } from '../store/leases.ts'
import { createSnapshots } from '../store/snapshots.ts'
import { runDiscard, runRestore } from './jobs-discard.ts'
import { type DlqWorker, type Site, withSite } from './jobs-site.ts'
import { runSkip } from './jobs-skip.ts'
import { pause, repeat, repeatAlone, type Worker, withLease } from './loop.ts'
import { runRedrive, settleRedrives } from './redrive.ts'
import { runScan } from './scan.ts'
import { createUpkeep } from './scan-upkeep.ts'

/** How a job's run ended. Null is that a person has asked it to stop. */
export type Ending = { state: 'done' | 'paused' | 'failed'; reason: string | null } | null

const RUNNERS = { scan: runScan, redrive: runRedrive, discard: runDiscard, restore: runRestore, skip: runSkip }

const LOOK_FOR_JOBS_MS = 150
const UPKEEP_EVERY_MS = 1000
const UPKEEP_AT_ONCE = 2
// Long enough for a broker to restart.
const WAIT_FOR_BROKER_MS = 5 * 60_000
const TRIES_ON_A_LIVE_BROKER = 4

/** Runs each DLQ's jobs one at a time, and between them keeps its copy in step with the broker. */
export async function runJobs(worker: Worker): Promise<void> {
  const { store, log, signal } = worker
  const snapshots = createSnapshots(store)
  const busy = new Map<string, Promise<void>>()
  const upkeep = createUpkeep(store, snapshots)
  const tending = new Set<Promise<void>>()

  function take(dlqId: string, work: (held: DlqWorker) => Promise<void>): Promise<void> {
    const turn = withLease(worker, `dlq:${dlqId}`, (leased) =>
      work({ ...leased, dlqId, snapshots, write: (change) => store.write(change, leased.lease) }),
    )
      .catch((error: unknown) => log.error({ err: error, dlqId }, 'Work on a DLQ failed and will be tried again'))
      .then((ran) => (ran ? undefined : pause(1000, signal)))
      .finally(() => busy.delete(dlqId))
    busy.set(dlqId, turn)
    return turn
  }

  await Promise.all([
    repeat(worker, 'jobs', LOOK_FOR_JOBS_MS, async () => {
      for (const dlqId of await readBusyDlqIds(store.db)) if (!busy.has(dlqId)) take(dlqId, runQueue)
    }),
    repeat(worker, 'dlq-upkeep', UPKEEP_EVERY_MS, async () => {
      for (const { dlqId, run } of await upkeep.due(Date.now())) {
        if (tending.size >= UPKEEP_AT_ONCE) await Promise.race(tending)
        if (busy.has(dlqId) || signal.aborted) continue
        const turn: Promise<void> = take(dlqId, run).finally(() => tending.delete(turn))
        tending.add(turn)
      }
    }),
    repeatAlone(worker, 'tidy-jobs', 3_600_000, async ({ lease }) => {
      while (!signal.aborted && (await store.write((tx) => deleteOneOldJob(tx, Date.now()), lease)))
        await pause(20, signal)
    }),
  ])
  await Promise.all(busy.values())
}

async function runQueue(worker: DlqWorker): Promise<void> {
  while (!worker.signal.aborted) {
    const job = await worker.write(async (tx) => {
      const [next] = await readActiveJobs(tx, worker.dlqId)
      if (next) await updateJob(tx, next.id, { state: 'running', startedAtMs: next.startedAtMs ?? Date.now() })
      return next
    })
    if (!job) return
    const ending = await withHeapRoom(() => runPatiently(worker, job))
    if (ending || !worker.signal.aborted) await end(worker, job, ending)
  }
}

/** Waits out a broker that is away. Any other failure ends the job, which a person may then resume. */
async function runPatiently(worker: DlqWorker, { id, order }: Job): Promise<Ending> {
  let trouble = { sinceMs: 0, tries: 0, onLiveBroker: 0, done: -1 }
  for (;;) {
    try {
      return await withSite(worker, order, (site) => runOnce(site, id))
    } catch (error) {
      if (error instanceof LeaseLost) throw error
      if (worker.signal.aborted) return null
      const reason = error instanceof BrokerError ? `${error.message} ${error.problem.fix}`.trim() : messageOf(error)
      if (!(error instanceof BrokerError || error instanceof UserError))
        worker.log.error({ err: error, job: id }, 'A job failed')
      const job = await readJob(worker.store.db, id)
      if (!job || job.stopping) return null
      const done = job.succeeded + job.failed
      if (done > trouble.done) trouble = { sinceMs: performance.now(), tries: 0, onLiveBroker: 0, done }
      const found = await (order.skip
        ? worker.snapshots.findFlow(worker.dlqId)
        : worker.snapshots.findDlq(worker.dlqId))
      if (await brokerAnswers(worker, job)) trouble.onLiveBroker++
      const hopeless =
        error instanceof UserError ||
        (error instanceof BrokerError && ['credentials', 'permission'].includes(error.problem.code)) ||
        (!found && trouble.tries >= TRIES_ON_A_LIVE_BROKER) ||
        trouble.onLiveBroker >= TRIES_ON_A_LIVE_BROKER ||
        performance.now() - trouble.sinceMs > WAIT_FOR_BROKER_MS
      if (hopeless) return { state: 'failed', reason }
      await worker.write((tx) => updateJob(tx, id, { reason: `Trying again. ${reason}` }))
      await pause(Math.min(5000, 1000 * 2 ** trouble.tries++), worker.signal)
    }
  }
}

function brokerAnswers(worker: DlqWorker, { order }: Job): Promise<boolean> {
  return withSite(worker, order, ({ access, address, signal }) => access.survey(address, signal)).then(
    () => true,
    () => false,
  )
}

async function runOnce(site: Site, id: string): Promise<Ending> {
  await settleRedrives(site, id)
  const job = (await readJob(site.store.db, id)) as Job
  const ending = await RUNNERS[job.kind](site, job)
  if ('queue' in site.address) {
    const depth = (await site.access.survey(site.address, site.signal).catch(() => null))?.depth ?? null
    await site.write((tx) => updateCopy(tx, site.dlqId, { depth, depthAtMs: Date.now() }))
  }
  return ending
}

function end(worker: DlqWorker, job: Job, ending: Ending): Promise<void> {
  const { id } = job
  return worker.write(async (tx) => {
    const { stopping } = await readJobControl(tx, id)
    const asked = { state: stopping ?? 'queued', reason: null } as const
    const { state, reason } = !ending || (ending.state === 'paused' && stopping === 'cancelled') ? asked : ending
    const nowMs = Date.now()
    const over = state !== 'paused' && state !== 'queued'
    await updateJob(tx, id, { state, reason, stopping: null, finishedAtMs: over ? nowMs : null })
    const { succeeded, failed, skipped } = (await readJob(tx, id)) as Job
    await writeAudit(tx, 'worker', nowMs, jobEntry(job, state, { succeeded, failed, skipped }))
  })
}
