import { z } from 'zod'
import { ALERT_KINDS, ALERT_STATES, SEVERITIES } from '../../alerts/alert.ts'
import { MUTE_CAUSES } from '../../alerts/mute.ts'
import { flowPattern } from '../../config/pattern.ts'
import { route } from '../../config/rule.ts'
import { flowView } from '../flows/view.ts'
import { time } from '../service.ts'

export const alertView = z.object({
  id: z.string(),
  kind: z.enum(ALERT_KINDS),
  severity: z.enum(SEVERITIES),
  state: z.enum(ALERT_STATES).describe('Muting does not change it'),
  source: z.string(),
  flowId: z.string().nullable(),
  dlqId: z.string().nullable(),
  name: z.string().describe("The flow's, DLQ's or source's"),
  names: flowPattern.describe('What a rule or silence matches'),
  title: z.string().describe('What is wrong, in one line that includes the name'),
  reason: z.string().describe('Why it is in this state'),
  diagnosis: flowView.shape.diagnosis.nullable().describe('As last seen while its condition held'),
  since: time,
  firedAt: time.nullable(),
  resolvedAt: time.nullable(),
  breachAt: time.nullable().describe('When the SLA is forecast to break'),
  slaSeconds: z.number().nullable(),
  rule: z.string().nullable(),
  owner: z.string().nullable(),
  runbook: z.string().nullable(),
  labels: z.record(z.string(), z.string()),
  muted: z.object({ by: z.enum(MUTE_CAUSES), reason: z.string(), silenceId: z.string().optional() }).nullable(),
  acknowledged: z.object({ by: z.string(), at: time }).nullable(),
  threadId: z
    .string()
    .nullable()
    .describe("Its incident's id. Alerts that share one are sent and acknowledged together"),
  deliveries: z
    .array(
      z.object({
        channel: z.string(),
        state: z.enum(['queued', 'retrying', 'sent', 'failed']),
        at: time,
        detail: z.string().nullable(),
      }),
    )
    .describe('The latest message about it on each channel'),
})

export type AlertView = z.infer<typeof alertView>

export const alertingView = z.object({
  origin: z.enum(['file', 'browser']),
  notify: route.nullable().describe('The default route. Null is every channel'),
  repeatEvery: z.string(),
  reviewWithin: z.string(),
  ownerFrom: z.string().nullable(),
  heartbeat: z.object({ host: z.string(), every: z.string() }).nullable(),
})

export type AlertingView = z.infer<typeof alertingView>
