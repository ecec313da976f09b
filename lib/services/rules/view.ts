import { z } from 'zod'
import { flowPattern } from '../../config/pattern.ts'
import { rule } from '../../config/rule.ts'
import { STATUSES } from '../../lag/reading.ts'
import { time } from '../service.ts'

export const ruleView = z.object({
  ...rule.shape,
  origin: z.enum(['file', 'browser']),
  slaSeconds: z.number(),
  flows: z.number().describe('How many flows it covers'),
  ties: z.array(z.string()).describe('A sentence for each rule that is as specific and could match the same flow'),
})

export type RuleView = z.infer<typeof ruleView>

const flow = z.object({ id: z.string(), source: z.string(), name: z.string() })

export const matchedFlowView = flow.extend({
  status: z.enum(STATUSES),
  rule: z.string().nullable().describe('The rule that covers it now'),
  coveredBy: z.string().nullable().describe('A rule that would still win over the draft; null when the draft wins'),
})

export type MatchedFlowView = z.infer<typeof matchedFlowView>

const span = z.object({ from: time, to: time, open: z.boolean().describe('Still so at the last sample') })

export const backtestView = z.object({
  slaSeconds: z.number(),
  matched: z.number().describe('The flows that the draft would cover. Only those listed were replayed'),
  flows: z.array(
    flow.extend({
      from: time.nullable().describe('The first sample replayed; null when the flow has no history yet'),
      to: time.nullable(),
      pages: z.array(span.extend({ reason: z.string(), quiet: z.boolean().describe('Wholly within a quiet window') })),
      breaches: z.array(span.extend({ leadSeconds: z.number().nullable().describe('How far ahead it was paged') })),
      waiting: z.array(z.object({ at: time, seconds: z.number().nullable() })).describe('The maximum in each step'),
    }),
  ),
})

export type BacktestView = z.infer<typeof backtestView>

export const suggestionView = flow.extend({
  rule: z.object({ name: z.string(), match: flowPattern, sla: z.string() }).describe('Ready for POST /rule-batches'),
  owner: z.string().nullable(),
  observedSeconds: z.number().describe('How much history it rests on'),
  usualPeakSeconds: z.number(),
  reason: z.string(),
})

export type SuggestionView = z.infer<typeof suggestionView>
