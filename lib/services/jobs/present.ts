import { nameOf } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import { type Job, readJob } from '../../store/jobs.ts'
import type { Db } from '../../store/store.ts'
import { type Actor, timeOf } from '../service.ts'
import type { JobView } from './view.ts'

export async function requireJob(db: Db, id: string): Promise<Job> {
  const job = await readJob(db, id)
  if (!job) throw new UserError('not-found', 'There is no such job. A preview that is not started is kept for a day.')
  return job
}

export function presentJob(job: Job): JobView {
  const { id, kind, dlqId, state, stopping, reason, total, succeeded, failed, skipped, cameBack, preview, order } = job
  const { source, ratePerSecond, canary, stopOnReturn, protectSla, allowRotation } = order
  const watchSeconds = canary > 0 && canary < total ? order.watchSeconds : 0
  return {
    id,
    kind,
    dlqId,
    dlqName: nameOf(order.address),
    source,
    state,
    stopping,
    reason,
    counts: { total, succeeded, failed, skipped, cameBack },
    ratePerSecond,
    canary,
    stopOnReturn,
    protectSla,
    allowRotation,
    guarantee: job.guarantee,
    preview: preview && { ...preview, estimatedSeconds: ratePerSecond && total / ratePerSecond + watchSeconds },
    note: order.note ?? null,
    edited: order.edit !== undefined,
    createdBy: job.createdBy,
    createdAt: timeOf(job.createdAtMs),
    startedAt: timeOf(job.startedAtMs),
    finishedAt: timeOf(job.finishedAtMs),
  }
}

/** A viewer may follow a job, but not learn from its selection what the messages hold. */
export function presentJobTo({ role }: Actor, job: Job): JobView {
  const view = presentJob(job)
  if (role !== 'viewer' || !view.preview) return view
  return { ...view, preview: { ...view.preview, selection: view.preview.selection.replace(/:.*/s, ' a search') } }
}
