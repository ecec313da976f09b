import { type Actor, may } from '../../access/grants.ts'
import type { FlowPattern } from '../../config/pattern.ts'
import { nameOf } from '../../dead-letters/policy.ts'
import type { Skip } from '../../dead-letters/skip.ts'
import { UserError } from '../../errors.ts'
import { type Job, readJob } from '../../store/dead-letters/jobs.ts'
import type { Db } from '../../store/store.ts'
import { type Context, timeOf } from '../service.ts'
import type { JobView } from './view.ts'

export function namesOfJob({ order }: Job): FlowPattern {
  return { source: order.source, ...order.address, ...(order.skip && { group: order.skip.group }) }
}

export async function requireJob({ store, scope }: Context, id: string, db: Db = store.db): Promise<Job> {
  const job = await readJob(db, id)
  if (!job || !scope.finds(namesOfJob(job)))
    throw new UserError('not-found', 'There is no such job. A preview that is not started is kept for a day.')
  return job
}

function presentSkip(flowId: string, { group, topic, partition, from, through, dlq }: Skip): JobView['skip'] {
  return { flowId, group, topic, partition, from, through, dlq: dlq?.topic ?? null }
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
    skip: order.skip ? presentSkip(dlqId, order.skip) : null,
    note: order.note ?? null,
    edited: order.edit !== undefined,
    createdBy: job.createdBy,
    createdAt: timeOf(job.createdAtMs),
    startedAt: timeOf(job.startedAtMs),
    finishedAt: timeOf(job.finishedAtMs),
  }
}

/** A viewer may follow a job, but not learn what its messages hold: from its selection, their headers or a failure. */
export function presentJobTo({ grants }: Actor, job: Job): JobView {
  const view = presentJob(job)
  const { preview } = view
  if (!preview || may(grants, 'operator', namesOfJob(job))) return view
  const shown = {
    selection: preview.selection.replace(/:.*/s, ' a search'),
    targets: preview.targets.filter(({ exists }) => exists),
    headersRemoved: [],
    warnings: [],
    blocker: null,
  }
  return { ...view, reason: view.reason?.replace(/ The first: .*/s, '') ?? null, preview: { ...preview, ...shown } }
}
