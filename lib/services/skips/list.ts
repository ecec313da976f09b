import { z } from 'zod'
import { readJobs } from '../../store/dead-letters/jobs.ts'
import { requireFlow } from '../flows/present.ts'
import { presentJobTo } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { pageOf, paging } from '../page.ts'
import { defineService } from '../service.ts'

export const listSkips = defineService({
  summary: 'The skips that have been started on a flow, newest first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...paging }),
  output: pageOf(jobView),
  async run(context, { id, limit, cursor }) {
    await requireFlow(context, id)
    const before = Number(cursor ?? 0)
    const filter = { dlqId: id, kind: 'skip', started: true } as const
    const { jobs, total } = await readJobs(context.store.db, filter, { skip: before, take: limit })
    return {
      items: jobs.map((job) => presentJobTo(context.actor, job)),
      total,
      nextCursor: before + limit < total ? String(before + limit) : null,
    }
  },
})
