import { z } from 'zod'
import { jobEntry } from '../../access/audit-entries.ts'
import { policyFor } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import { walkArchive } from '../../store/dead-letters/archive.ts'
import { findDeclared } from '../../store/declarations.ts'
import { id } from '../dlqs/input.ts'
import { presentEdit } from '../dlqs/present.ts'
import { messageDetailView } from '../dlqs/view.ts'
import { defineService } from '../service.ts'
import { requireJob } from './present.ts'

const version = messageDetailView.pick({ body: true, headers: true })

export const getJobEdit = defineService({
  summary: 'The dead letter that a re-drive edits, before and after, with its secrets masked',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id }),
  output: z.object({ before: version, after: version }),
  async run(context, input) {
    const { store } = context
    const job = await requireJob(context, input.id)
    const { order } = job
    const { value: archived } = await walkArchive(store.db, input.id, 0).next()
    const [original] = archived?.messages ?? []
    if (!order.edit || !original) throw new UserError('not-found', 'This job edits nothing.')
    await context.noteLook(jobEntry(job, 'view'))
    const policy = policyFor(order.address, (await findDeclared(store, 'source', order.source))?.deadLetters)
    return presentEdit(original, order.edit, policy)
  },
})
