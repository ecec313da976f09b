import { z } from 'zod'
import type { Survey } from '../../brokers/dead-letter-access.ts'
import { newOrder, UNPACED } from '../../dead-letters/job.ts'
import { createJob, type Job, readActiveJobs } from '../../store/dead-letters/jobs.ts'
import { presentJob } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { type Context, defineService } from '../service.ts'
import { allowRotation, id } from './input.ts'
import { dlqEntry, type Place, requireDlq, requireReadable } from './place.ts'

/** A scan that is still waiting its turn will read all that a new one would, so it stands for both. */
export function queueScan(context: Context, place: Place, survey: Survey, consent: boolean): Promise<Job> {
  const { actor, nowMs } = context
  const { dlq, source } = place
  return context.change(dlqEntry('scan', place, { allowRotation: consent }), async (tx) => {
    const waiting = (await readActiveJobs(tx, dlq.id)).find(
      ({ kind, state, order }) => kind === 'scan' && state === 'queued' && order.allowRotation === consent,
    )
    const order = newOrder({
      source: source.name,
      address: dlq.address,
      allowRotation: consent,
      ...UNPACED,
    })
    const queued = { state: 'queued', total: survey.depth, createdAtMs: nowMs, queuedAtMs: nowMs } as const
    return waiting ?? createJob(tx, { dlqId: dlq.id, kind: 'scan', order, createdBy: actor.name, ...queued })
  })
}

export const scanDlq = defineService({
  summary: "Read a DLQ into Lagwise's copy. The job is done when it has read what was there at its start",
  role: 'operator',
  honoursLimits: true,
  input: z.strictObject({ id, allowRotation }),
  output: jobView,
  status: 202,
  async run(context, input) {
    const place = await requireDlq(context, input.id)
    const survey = await requireReadable(context, place, input.allowRotation)
    return presentJob(await queueScan(context, place, survey, input.allowRotation))
  },
})
