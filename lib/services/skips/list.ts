import { z } from 'zod'
import { readJobs } from '../../store/dead-letters/jobs.ts'
import { requireFlow } from '../flows/present.ts'
import { presentJobTo } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { pageAt, pageOf, paging, windowOf } from '../page.ts'
import { defineService } from '../service.ts'

export const listSkips = defineService({
  summary: 'The skips that have been started on a flow, newest first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...paging }),
  output: pageOf(jobView),
  async run(context, { id, ...page }) {
    await requireFlow(context, id)
    const filter = { dlqId: id, kind: 'skip', started: true } as const
    const { jobs, total } = await readJobs(context.store.db, filter, windowOf(page))
    return pageAt(
      page,
      jobs.map((job) => presentJobTo(context.actor, job)),
      total,
    )
  },
})
