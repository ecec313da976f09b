import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { jobEntry } from '../../access/audit-entries.ts'
import { type Pace, withPace } from '../../dead-letters/job.ts'
import { UserError } from '../../errors.ts'
import { type Job, updateJob } from '../../store/dead-letters/jobs.ts'
import { id, pace } from '../dlqs/input.ts'
import { type Context, defineService } from '../service.ts'
import { requirePermitted } from './permit.ts'
import { presentJob, requireJob } from './present.ts'
import { type JobView, jobView } from './view.ts'

/** Gives the change to make, or null if the job is already as asked. That makes each call safe to repeat. */
type Step = (job: Job) => Partial<Job> | null

// A batch in flight is never cut off. Waiting for it lets the answer carry counts that will not move again.
const WAIT_FOR_STOP_MS = 5000

async function control(
  context: Context,
  verb: string,
  jobId: string,
  detail: Record<string, unknown>,
  step: Step,
): Promise<JobView> {
  const { signal } = context
  let job = await requireJob(context, jobId)
  const planned = step(job)
  if (planned) {
    if (planned.state === 'queued') await requirePermitted(context, job.kind, job.order)
    const about = { total: job.total, target: job.order.target, note: job.order.note, ...detail }
    job = await context.change(jobEntry(job, verb, about), async (tx) => {
      const change = step(await requireJob(context, jobId, tx))
      if (change) await updateJob(tx, jobId, change)
      return requireJob(context, jobId, tx)
    })
  }
  for (const untilMs = Date.now() + WAIT_FOR_STOP_MS; job.stopping && Date.now() < untilMs; ) {
    await sleep(50, undefined, { signal })
    job = await requireJob(context, jobId)
  }
  return presentJob(job)
}

function refuse({ state, reason }: Job, verb: string): never {
  const standing = state === 'preview' ? 'has not been started' : state === 'failed' ? 'has failed' : `is ${state}`
  throw new UserError('conflict', `This job ${standing}, so it cannot be ${verb}. ${reason ?? ''}`.trim())
}

/** A job under way reads its pace only as it begins. Asking again for the same one is no change, and is let through. */
function requireSamePace({ state, order }: Job, given: Partial<Pace>): void {
  const differs = Object.entries(given).some(
    ([name, value]) => value !== undefined && value !== order[name as keyof Pace],
  )
  if (differs && (state === 'queued' || state === 'running'))
    throw new UserError(
      'conflict',
      `This job is ${state}, and keeps its pace. Pause it, and once it has paused resume it with the new one.`,
    )
}

function queued({ nowMs }: Context, job: Job, given: Partial<Pace>): Partial<Job> {
  return {
    state: 'queued',
    queuedAtMs: nowMs,
    finishedAtMs: null,
    reason: null,
    order: withPace(job.order, given, job.succeeded),
  }
}

export const startJob = defineService({
  summary: 'Start a job as previewed, warnings included. Its pace may be set here',
  role: 'operator',
  honoursLimits: true,
  input: z.strictObject({ id, ...pace }),
  output: jobView,
  run: (context, { id: jobId, ...given }) =>
    control(context, 'start', jobId, given, (job) => {
      if (job.state === 'cancelled') refuse(job, 'started')
      requireSamePace(job, given)
      if (job.state !== 'preview') return null
      if (job.preview?.blocker) throw new UserError('conflict', job.preview.blocker)
      return queued(context, job, given)
    }),
})

export const pauseJob = defineService({
  summary: 'Pause a job once its batch in flight has settled',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id }),
  output: jobView,
  run: (context, input) =>
    control(context, 'pause', input.id, {}, (job) => {
      if (job.state === 'running') return job.stopping ? null : { stopping: 'paused' }
      if (job.state === 'queued') return { state: 'paused' }
      return job.state === 'paused' ? null : refuse(job, 'paused')
    }),
})

export const resumeJob = defineService({
  summary: 'Go on with a paused or failed job. Its pace may be changed here',
  role: 'operator',
  honoursLimits: true,
  input: z.strictObject({ id, ...pace }),
  output: jobView,
  run: (context, { id: jobId, ...given }) =>
    control(context, 'resume', jobId, given, (job) => {
      requireSamePace(job, given)
      if (job.stopping === 'paused') return { stopping: null }
      if (job.state === 'queued' || job.state === 'running' || job.state === 'done') return null
      const untried = job.kind === 'scan' || job.succeeded + job.failed + job.skipped < job.total
      if (job.state !== 'paused' && !(job.state === 'failed' && untried)) refuse(job, 'resumed')
      // The crash-loop guard starts afresh, but the last attempt may still have to be settled.
      return { ...queued(context, job, given), attempts: Math.min(job.attempts, 1) }
    }),
})

export const cancelJob = defineService({
  summary: 'End a job. What it has sent stays sent, and the rest stays in the DLQ',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id }),
  output: jobView,
  run: (context, input) =>
    control(context, 'cancel', input.id, {}, (job) => {
      if (job.state === 'running') return job.stopping === 'cancelled' ? null : { stopping: 'cancelled' }
      if (job.state === 'done') refuse(job, 'cancelled')
      return job.state === 'cancelled' ? null : { state: 'cancelled', finishedAtMs: context.nowMs }
    }),
})
