import { z } from 'zod'
import { dlqInWords } from '../../access/audit-entries.ts'
import { may } from '../../access/grants.ts'
import { BROKERS } from '../../brokers/index.ts'
import { admits, kindOf } from '../../config/source.ts'
import type { DlqAddress } from '../../dead-letters/message.ts'
import { nameOf } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import { dlqId } from '../../ids.ts'
import { readActiveJobs } from '../../store/dead-letters/jobs.ts'
import { type DlqMark, deleteMark, readMarks, writeMark } from '../../store/dead-letters/marks.ts'
import type { Db } from '../../store/store.ts'
import { requireDeclared } from '../declare.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService } from '../service.ts'
import { id } from './input.ts'
import { askBroker } from './place.ts'

const markView = z.object({
  id: z.string().describe("The DLQ's"),
  source: z.string(),
  name: z.string(),
  vhost: z.string().optional(),
  isDlq: z.boolean().describe('True for one that was added, false for one that was dismissed'),
})

function present({ dlqId: markId, source, address, isDlq }: DlqMark): z.infer<typeof markView> {
  return { id: markId, source, name: nameOf(address), vhost: 'vhost' in address ? address.vhost : undefined, isDlq }
}

async function requireNoJob(tx: Db, markId: string): Promise<void> {
  if ((await readActiveJobs(tx, markId)).length > 0)
    throw new UserError('conflict', 'A job is at work on this DLQ. Let it finish, or cancel it, first.')
}

export const listDlqMarks = defineService({
  summary: 'The DLQs that people have added or dismissed',
  role: 'viewer',
  honoursLimits: true,
  input: z.object(paging),
  output: pageOf(markView),
  async run({ store, scope }, input) {
    const marks = (await readMarks(store.db)).filter(({ source, address }) => scope.reaches({ source, ...address }))
    return paginate(marks, input, present)
  },
})

export const markDlq = defineService({
  summary: 'Say that a topic or queue is a DLQ, or that it is not. It shows from the next poll',
  role: 'operator',
  input: z.strictObject({
    source: z.string(),
    name: z.string().trim().min(1).max(255),
    vhost: z.string().max(255).optional().describe('On RabbitMQ. `/` by default'),
    isDlq: z.boolean(),
  }),
  output: markView,
  async run(context, { name, vhost = '/', isDlq, ...input }) {
    const source = await requireDeclared(context.store, 'source', input.source)
    const address: DlqAddress = BROKERS[kindOf(source)].shape === 'log' ? { topic: name } : { vhost, queue: name }
    const mark = { dlqId: dlqId(source.name, address), source: source.name, address, isDlq }
    if (isDlq) {
      // A DLQ's messages can be read and discarded, so this would open any topic or queue to whoever may do it.
      if (!may(context.actor.grants, 'admin', { source: source.name, ...address }))
        throw new UserError('forbidden', 'Adding a DLQ needs the admin role.')
      if (!admits(source, address, true))
        throw new UserError('invalid', `The source's include and exclude leave ${name} out.`)
      const target = 'topic' in address ? { ...address, partition: null } : address
      const { exists } = await askBroker(context, { source }, (access, signal) => access.describeTarget(target, signal))
      if (!exists)
        throw new UserError(
          'not-found',
          `${source.name} has no ${'topic' in address ? 'topic' : 'queue'} called ${name}.`,
        )
    }
    const action = isDlq ? 'dlq.add' : 'dlq.dismiss'
    await context.change(
      { action, subject: dlqInWords(source.name, address), detail: { dlqId: mark.dlqId } },
      async (tx) => {
        if (!isDlq) await requireNoJob(tx, mark.dlqId)
        await writeMark(tx, mark)
      },
    )
    return present(mark)
  },
})

export const unmarkDlq = defineService({
  summary: 'Undo the adding or dismissing of a DLQ',
  role: 'operator',
  input: z.object({ id }),
  output: z.object({ id: z.string() }),
  async run(context, input) {
    const mark = (await readMarks(context.store.db)).find((each) => each.dlqId === input.id)
    if (!mark) throw new UserError('not-found', 'Nobody has added or dismissed this DLQ.')
    const entry = {
      action: 'dlq.unmark',
      subject: dlqInWords(mark.source, mark.address),
      detail: { dlqId: mark.dlqId },
    }
    await context.change(entry, async (tx) => {
      if (mark.isDlq) await requireNoJob(tx, mark.dlqId)
      await deleteMark(tx, mark.dlqId)
    })
    return input
  },
})
