import { z } from 'zod'
import { readAudit, readAuditChoices } from '../../store/audit.ts'
import { logPaging, pageOfLog } from '../log-page.ts'
import { pageOf } from '../page.ts'
import { defineService, time, timeOf } from '../service.ts'
import { resolveSpan } from '../span.ts'

const auditView = z.object({
  id: z.string(),
  at: time,
  actor: z.string().describe('An email, a token, `worker`, `config file` or `command line`'),
  action: z.string(),
  subject: z.string(),
  detail: z.record(z.string(), z.unknown()),
})

export type AuditView = z.infer<typeof auditView>

export const listAudit = defineService({
  summary: 'Who did what, newest first',
  role: 'admin',
  input: z.object({
    ...logPaging,
    actor: z.string().max(500).optional(),
    action: z.string().max(100).optional().describe('Such as `dlq.unmask`, or `dlq` for all that begin so'),
    from: z.string().max(64).optional().describe('`now-1h`, an RFC 3339 time or epoch milliseconds'),
    to: z.string().max(64).optional(),
  }),
  output: pageOf(auditView),
  async run({ store, nowMs }, input) {
    const { actor, action, from = '1970-01-01T00:00:00Z', to = 'now' } = input
    const span = (input.from ?? input.to) ? resolveSpan({ from, to }, nowMs) : {}
    return pageOfLog(
      input,
      (window) => readAudit(store.db, { actor, action, ...span }, window),
      ({ id }) => id,
      ({ id, atMs, ...row }) => ({ id: String(id), at: timeOf(atMs), ...row }),
    )
  },
})

export const listAuditChoices = defineService({
  summary: 'The actors and actions that the audit log holds, to filter it by',
  role: 'admin',
  input: z.object({}),
  output: z.object({ actors: z.array(z.string()), actions: z.array(z.string()) }),
  run: ({ store }) => readAuditChoices(store.db),
})
