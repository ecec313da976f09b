import { z } from 'zod'
import { UserError } from '../../errors.ts'
import { jobView, OUTCOME_RESULTS, outcomeView } from '../jobs/view.ts'
import { pageOf, paging } from '../page.ts'
import type { Service } from '../service.ts'
import { allowRotation, filters, id, messageId, pace, redriveInput } from './input.ts'
import { causeView, dlqDetailView, dlqView, messageDetailView, messagePageView } from './view.ts'

// The types of routes that are not built yet. Each answers 503.
function planned<I extends z.ZodType, O extends z.ZodType>(input: I, output: O): Service<I, O> {
  const run = (): Promise<never> => Promise.reject(new UserError('unavailable', 'This is not built yet.'))
  return { summary: 'Not built yet', role: 'operator', input, output, run }
}

const one = z.object({ id })
const optional = z.string().optional()

export const plannedDlqRoutes = {
  'GET /dlqs': planned(z.object({ source: optional, q: optional, ...paging }), pageOf(dlqView)),
  'GET /dlqs/{id}': planned(one, dlqDetailView),
  'POST /dlqs/{id}/scans': planned(z.object({ id, allowRotation }), jobView),
  'GET /dlqs/{id}/causes': planned(z.object({ id, ...paging }), pageOf(causeView)),
  'GET /dlqs/{id}/messages': planned(
    z.object({ id, ...filters, state: z.enum(['open', 'any']).default('open'), ...paging }),
    messagePageView,
  ),
  'GET /dlqs/{id}/messages/{messageId}': planned(z.object({ id, messageId }), messageDetailView),
  'POST /dlqs/{id}/redrives': planned(redriveInput, jobView),
  'GET /dlqs/{id}/jobs': planned(z.object({ id, ...paging }), pageOf(jobView)),
  'GET /jobs/{id}': planned(one, jobView),
  'GET /jobs/{id}/outcomes': planned(
    z.object({ id, result: z.enum(OUTCOME_RESULTS).optional(), ...paging }),
    pageOf(outcomeView),
  ),
  'POST /jobs/{id}/start': planned(z.object({ id, ...pace }), jobView),
  'POST /jobs/{id}/pause': planned(one, jobView),
  'POST /jobs/{id}/resume': planned(z.object({ id, ...pace }), jobView),
  'POST /jobs/{id}/cancel': planned(one, jobView),
}
