import { z } from 'zod'
import { jobEntry } from '../../access/audit-entries.ts'
import { newOrder, UNPACED } from '../../dead-letters/job.ts'
import { MOST_SKIPPED, previewSkip, type Skip } from '../../dead-letters/skip.ts'
import { UserError } from '../../errors.ts'
import { formatCount } from '../../lag/words.ts'
import { insertPage } from '../../store/dead-letters/job-pages.ts'
import { createJob, type Job, readJob, updateJob } from '../../store/dead-letters/jobs.ts'
import { askBroker } from '../dlqs/place.ts'
import { requirePermitted } from '../jobs/permit.ts'
import { presentJob } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { type Context, defineService } from '../service.ts'
import { describeDamage, offsetText, readFromCommit, requireStall, type Stall } from './partition.ts'

// Long enough to scale a deployment to zero, and for the sessions of consumers that were killed to time out.
const WAIT_SECONDS = 600

/** The offsets of the records from the commit up to the chosen one, and that one's `ref`. */
async function freeze(context: Context, stall: Stall, through: bigint): Promise<{ offsets: bigint[]; ref: string }> {
  if (through < stall.committed)
    throw new UserError('conflict', `The commit is at ${stall.committed}, already past offset ${through}.`)
  const offsets: bigint[] = []
  const most = Math.min(MOST_SKIPPED, Number(through - stall.committed) + 1)
  for await (const { letters, unreadable } of readFromCommit(context, stall, most)) {
    for (const { position, ref } of letters) {
      offsets.push(position?.offset ?? 0n)
      if (position?.offset === through) return { offsets, ref }
    }
    if (unreadable) throw new UserError('conflict', describeDamage(unreadable))
  }
  const tooFar = offsets.length === MOST_SKIPPED && offsets.every((offset) => offset < through)
  const message = tooFar
    ? `A skip passes over at most ${formatCount(MOST_SKIPPED, 'record')}, which is through offset ${offsets.at(-1)}.`
    : `Partition ${stall.partition} has no committed record at offset ${through}.`
  throw new UserError('invalid', message, [{ path: 'through', message }])
}

async function placeIn(
  context: Context,
  stall: Stall,
  topic: string,
): Promise<{ dlq: Skip['dlq']; compacted: boolean }> {
  const facts = stall.dlqs.includes(topic)
    ? await askBroker(context, stall, (access, signal) => access.describeTarget({ topic, partition: null }, signal))
    : null
  if (!facts?.exists) {
    const message = `${topic} is not a DLQ of this flow.`
    throw new UserError('invalid', message, [{ path: 'dlq', message }])
  }
  // All in one partition, which keeps their order.
  return { dlq: { topic, partition: stall.partition % (facts.partitions ?? 1) }, compacted: facts.compacted }
}

export const previewSkipJob = defineService({
  summary:
    "Preview a skip. Once started, it copies the records up to a chosen one and moves the group's commit past it",
  role: 'operator',
  honoursLimits: true,
  input: z.strictObject({
    id: z.string(),
    partition: z.int().min(0),
    through: offsetText.describe('The last record to pass over'),
    dlq: z
      .string()
      .nullish()
      .describe("The topic to copy to, or null for the archive. By default, the flow's DLQ if it has one"),
    waitSeconds: z.int().min(1).max(3600).default(WAIT_SECONDS).describe('For the group to have no members'),
  }),
  output: jobView,
  status: 201,
  async run(context, { id, partition, waitSeconds, ...input }) {
    const stall = await requireStall(context, id, partition)
    const { source, group, topic, members } = stall
    const target = input.dlq === undefined ? (stall.dlqs[0] ?? null) : input.dlq
    const where = { source: source.name, address: { topic }, target }
    await requirePermitted(context, 'skip', where)
    const placed = target === null ? null : await placeIn(context, stall, target)
    const through = BigInt(input.through)
    const { offsets, ref } = await freeze(context, stall, through)

    const span = { from: String(stall.committed), through: String(through), lastRef: ref }
    const skip: Skip = { group, topic, partition, ...span, dlq: placed?.dlq ?? null, waitSeconds }
    const order = newOrder({ ...where, allowRotation: false, ...UNPACED, skip })
    const total = offsets.length
    const moving = stall.state === 'moving'
    const preview = previewSkip(skip, { total, members, moving, dlqIsCompacted: placed?.compacted ?? false })
    const positions = offsets.map((offset) => `${partition}:${offset} `).join('')

    // The flow stands where a DLQ would, so that its skips take turns and hold up no DLQ while they wait.
    const draft = await context.store.write((tx) =>
      createJob(tx, { dlqId: id, kind: 'skip', order, createdBy: context.actor.name, createdAtMs: context.nowMs }),
    )
    return context.change(jobEntry(draft, 'preview', { total, target }), async (tx) => {
      await insertPage(tx, draft.id, 0, { version: 1, ids: [...offsets.keys()], positions })
      await updateJob(tx, draft.id, { state: 'preview', total, preview, guarantee: preview.guarantee })
      return presentJob((await readJob(tx, draft.id)) as Job)
    })
  },
})
