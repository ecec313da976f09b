import { jobEntry } from '../../access/audit-entries.ts'
import { withHeapRoom } from '../../heap.ts'
import { writeAudit } from '../../store/audit.ts'
import {
  deleteOneOldJob,
  type Job,
  readActiveJobs,
  readBusyDlqIds,
  readJob,
  readJobControl,
  updateJob,
} from '../../store/dead-letters/jobs.ts'
import { createSnapshots } from '../../store/snapshots.ts'
import { inBatches, pause, repeat, repeatAlone, type Worker, withLease } from '../loop.ts'
import { createUpkeep } from '../scan/upkeep.ts'
import { runPatiently } from './run.ts'
import type { DlqWorker } from './site.ts'

/** How a job's run ended. Null is that a person has asked it to stop. */
export type Ending = { state: 'done' | 'paused' | 'failed'; reason: string | null } | null

const LOOK_FOR_JOBS_MS = 150
const UPKEEP_EVERY_MS = 1000
const UPKEEP_AT_ONCE = 2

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
    repeatAlone(worker, 'tidy-jobs', 3_600_000, (leased) => inBatches(leased, (tx) => deleteOneOldJob(tx, Date.now()))),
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
