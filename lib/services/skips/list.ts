import { z } from 'zod'
import { readJobs } from '../../store/dead-letters/jobs.ts'
import { requireFlow } from '../flows/present.ts'
import { presentJobTo } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { logPaging, pageOfLog } from '../log-page.ts'
import { pageOf } from '../page.ts'
import { defineService } from '../service.ts'

export const listSkips = defineService({
  summary: 'The skips that have been started on a flow, newest first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...logPaging }),
  output: pageOf(jobView),
  async run(context, { id, ...page }) {
    await requireFlow(context, id)
    const filter = { dlqId: id, kind: 'skip', started: true } as const
    return pageOfLog(
      page,
      (window) => readJobs(context.store.db, filter, window),
      (job) => job.createdAtMs,
      (job) => presentJobTo(context.actor, job),
    )
  },
})
