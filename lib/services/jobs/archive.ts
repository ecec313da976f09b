import { z } from 'zod'
import { jobEntry } from '../../access/audit-entries.ts'
import { newOrder, RESULT, UNPACED } from '../../dead-letters/job.ts'
import { counted, previewInPlace } from '../../dead-letters/preview.ts'
import { previewUnskip } from '../../dead-letters/skip.ts'
import { UserError } from '../../errors.ts'
import { deleteArchive, hasArchive } from '../../store/dead-letters/archive.ts'
import { insertPage, walkPages } from '../../store/dead-letters/job-pages.ts'
import { createJob, deleteJob, type Job, readRestoreOf, updateJob } from '../../store/dead-letters/jobs.ts'
import { id } from '../dlqs/input.ts'
import { type Context, defineService } from '../service.ts'
import { requirePermitted } from './permit.ts'
import { presentJob, requireJob } from './present.ts'
import { jobView } from './view.ts'

async function requireEndedDiscard(context: Context, jobId: string): Promise<Job> {
  const job = await requireJob(context, jobId)
  if (job.kind !== 'discard' && job.kind !== 'skip')
    throw new UserError('conflict', 'Only a discard or a skip has an archive.')
  if (job.state !== 'done' && job.state !== 'cancelled')
    throw new UserError('conflict', `Let this ${job.kind} finish, or cancel it, first.`)
  return job
}

export const previewRestore = defineService({
  summary: 'Preview putting what a discard or a skip archived back where it was. Asking again gives the same job',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id }),
  output: jobView,
  status: 201,
  async run(context, input) {
    const { store, actor, nowMs } = context
    const discard = await requireEndedDiscard(context, input.id)
    const { skip } = discard.order
    // Every group on the topic gets what a skip archived, so a grant on the one group is not enough.
    const target = skip?.topic ?? null
    await requirePermitted(context, 'restore', { ...discard.order, target })
    const earlier = await readRestoreOf(store.db, discard)
    if (earlier && earlier.state !== 'cancelled') return presentJob(earlier)
    if (!(await hasArchive(store.db, discard.id)))
      throw new UserError('conflict', `This ${discard.kind} has no archive.`)

    const { dlqId, total } = discard
    const order = newOrder({
      source: discard.order.source,
      address: discard.order.address,
      allowRotation: false,
      restores: discard.id,
      target,
      skip,
      ...UNPACED,
    })
    const draft = await store.write((tx) =>
      createJob(tx, { dlqId, kind: 'restore', order, createdBy: actor.name, createdAtMs: nowMs }),
    )
    // A cancelled restore has left some of them; a confirmed discard may or may not have reached the broker.
    const due: string[] = earlier ? [RESULT.pending] : [RESULT.succeeded, RESULT.confirmed]
    let skipped = 0
    for await (const { number, letters, results } of walkPages(store.db, (earlier ?? discard).id, 0)) {
      const chars = results.split('').map((char) => (due.includes(char) ? RESULT.pending : RESULT.skipped))
      skipped += chars.filter((char) => char === RESULT.skipped).length
      await store.write((tx) => insertPage(tx, draft.id, number, letters, chars.join('')))
    }
    const preview = skip
      ? previewUnskip(skip, total - skipped)
      : previewInPlace(`${counted(total - skipped)} that a discard archived`, [])
    return context.change(jobEntry(draft, 'preview', { total: total - skipped }), async (tx) => {
      const rival = await readRestoreOf(tx, discard)
      if (rival && rival.id !== earlier?.id) await deleteJob(tx, draft.id)
      else await updateJob(tx, draft.id, { state: 'preview', total, skipped, preview, guarantee: preview.guarantee })
      return presentJob((await readRestoreOf(tx, discard)) as Job)
    })
  },
})

export const deleteDiscardArchive = defineService({
  summary: "Delete a discard's archive for good",
  role: 'admin',
  input: z.object({ id }),
  output: z.object({ id: z.string() }),
  async run(context, input) {
    const discard = await requireEndedDiscard(context, input.id)
    return context.change(jobEntry(discard, 'delete-archive'), async (tx) => {
      const restore = await readRestoreOf(tx, discard)
      if (restore && restore.state !== 'done' && restore.state !== 'cancelled') {
        throw new UserError('conflict', `The job ${restore.id} is to restore it. Cancel that first.`)
      }
      await deleteArchive(tx, input.id)
      return input
    })
  },
})
