import { z } from 'zod'
import { ALERT_KINDS, ALERT_STATES, SEVERITIES } from '../../alerts/alert.ts'
import { list } from '../../config/fields.ts'
import { pageOf } from '../page.ts'
import { defineService } from '../service.ts'
import { resolveSpan } from '../span.ts'
import { presentAlert, presentAlerts, requireAlert } from './present.ts'
import { alertsInReach } from './reach.ts'
import { alertView } from './view.ts'
import { alertPaging, pageOfAlerts } from './walk.ts'

const EARLIEST = '1970-01-01T00:00:00Z'

export const listAlerts = defineService({
  summary: 'List alerts: firing pages first, and the resolved of the last 90 days last',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    ...alertPaging,
    state: list(z.enum(ALERT_STATES)).optional(),
    kind: z.enum(ALERT_KINDS).optional(),
    severity: z.enum(SEVERITIES).optional(),
    source: z.string().optional(),
    q: z.string().max(500).optional().describe('Words that must all be in its names, rule or owner'),
    flowId: z.string().optional(),
    dlqId: z.string().optional(),
    from: z.string().max(64).optional().describe('Leaves out what had resolved by then: `now-1h`, or a time'),
    to: z.string().max(64).optional().describe('Leaves out what began after it'),
  }),
  output: pageOf(alertView),
  async run(context, input) {
    const { state, kind, severity, source, flowId, dlqId, from, to } = input
    const span = (from ?? to) ? resolveSpan({ from: from ?? EARLIEST, to: to ?? 'now' }, context.nowMs) : {}
    const words = input.q?.split(/\s+/).filter(Boolean) ?? []
    const filter = { states: state?.length ? state : undefined, kind, severity, source, subjectId: flowId ?? dlqId }
    const keep = await alertsInReach(context)
    const page = await pageOfAlerts(context, { ...filter, ...span, words, keep }, input)
    return { ...page, items: await presentAlerts(context, page.items) }
  },
})

export const getAlert = defineService({
  summary: 'One alert',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: alertView,
  run: async (context, { id }) => presentAlert(context, await requireAlert(context, id)),
})
