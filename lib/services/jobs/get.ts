import { z } from 'zod'
import { RESULT, type Result } from '../../dead-letters/job.ts'
import { countResults, PAGE_SIZE, positionsOf, walkPages } from '../../store/dead-letters/job-pages.ts'
import { readJobs } from '../../store/dead-letters/jobs.ts'
import { id } from '../dlqs/input.ts'
import { requireDlq } from '../dlqs/place.ts'
import { logPaging, pageOfLog } from '../log-page.ts'
import { pageOf, paging } from '../page.ts'
import { defineService } from '../service.ts'
import { presentJobTo, requireJob } from './present.ts'
import { jobView, OUTCOME_RESULTS, type OutcomeView, outcomeView } from './view.ts'

export const getJob = defineService({
  summary: 'A job, with its live counts',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id }),
  output: jobView,
  run: async (context, input) => presentJobTo(context.actor, await requireJob(context, input.id)),
})

export const listDlqJobs = defineService({
  summary: "A DLQ's jobs, newest first",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id, ...logPaging }),
  output: pageOf(jobView),
  async run(context, { id: dlqId, ...page }) {
    const { store, actor, scope } = context
    if (scope.limited) await requireDlq(context, dlqId)
    return pageOfLog(
      page,
      (window) => readJobs(store.db, { dlqId }, window),
      (job) => job.createdAtMs,
      (job) => presentJobTo(actor, job),
    )
  },
})

const CONFIRMED = 'The target has it, but it may still be in the DLQ.'

function shownAs(char: string | undefined): OutcomeView['result'] {
  return OUTCOME_RESULTS.find((name) => RESULT[name] === char) ?? 'pending'
}

export const listOutcomes = defineService({
  summary: 'What became of each dead letter in a job',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id, result: z.enum(OUTCOME_RESULTS).optional(), ...paging }),
  output: pageOf(outcomeView),
  async run(context, { id: jobId, result, limit, cursor }) {
    const { db } = context.store
    const job = await requireJob(context, jobId)
    const stored: Result[] | undefined = result === 'pending' ? ['pending', 'confirmed'] : result && [result]
    let total = stored || job.kind === 'scan' ? 0 : job.total
    for (const name of stored ?? []) total += await countResults(db, jobId, name)
    const from = Number(cursor ?? 0)
    const confirmed = job.kind === 'skip' ? 'It is copied, but the commit may not have moved.' : CONFIRMED
    const items: OutcomeView[] = []
    for await (const { number, results, reasons, letters } of walkPages(
      db,
      jobId,
      Math.floor(from / PAGE_SIZE),
      stored,
    )) {
      const positions = positionsOf(letters)
      const why = new Map(reasons.flatMap(([reason, indexes]) => indexes.map((at) => [at, reason])))
      for (const [at, letter] of letters.ids.entries()) {
        const place = number * PAGE_SIZE + at
        if (place < from || (result && shownAs(results[at]) !== result)) continue
        if (items.length === limit) return { items, total, nextCursor: String(place) }
        items.push({
          messageId: String(letter),
          partition: positions[at]?.partition ?? null,
          offset: positions[at]?.offset ?? null,
          result: shownAs(results[at]),
          reason: why.get(at) ?? (results[at] === RESULT.confirmed ? confirmed : null),
        })
      }
    }
    return { items, total, nextCursor: null }
  },
})
