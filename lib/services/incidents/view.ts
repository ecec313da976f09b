import { z } from 'zod'
import { alertView } from '../alerts/view.ts'
import { time } from '../service.ts'

const EVENT_KINDS = [
  'paged',
  'warned',
  'resolved',
  'notified',
  'not-notified',
  'acknowledged',
  'silenced',
  'job',
  'setting',
  'scaled',
  'rebalance',
  'reset',
] as const

const eventView = z.object({
  at: time,
  kind: z.enum(EVENT_KINDS),
  summary: z.string().describe('A sentence, which names the actor if there is one'),
  detail: z.string().nullable(),
  actor: z.string().nullable(),
  jobId: z.string().nullable(),
})

export type EventView = z.infer<typeof eventView>

const { severity, source, flowId, dlqId, name, names, title, rule, owner, runbook, slaSeconds, acknowledged } =
  alertView.shape

export const incidentView = z.object({
  id: z.string(),
  state: z.enum(['open', 'resolved']),
  severity,
  source,
  flowId,
  dlqId,
  name,
  names,
  title,
  gone: z.boolean().describe('Whether its flow, DLQ or source is no longer watched'),
  cause: z.string().nullable().describe('The diagnosis when it was first sent, or else the last'),
  rule,
  owner,
  runbook,
  since: time,
  firedAt: time,
  resolvedAt: time.nullable(),
  seconds: z.number().describe('From `since` to its end, or to now'),
  window: z.object({ from: time, to: time }).describe('With an hour either side, as far as that has passed'),
  acknowledged,
  slaSeconds,
  overSla: z
    .object({
      seconds: z.number().nullable().describe('Seen over it. Null when none of the incident was seen'),
      unknownSeconds: z.number().describe('May have been over it too: unpolled, or unknown'),
      approximate: z.boolean().describe('Whether five-minute extremes stood in for polls that are no longer kept'),
    })
    .nullable()
    .describe('Null without an SLA'),
  peak: z
    .object({ waitingSeconds: z.number().nullable(), backlog: z.number().nullable() })
    .nullable()
    .describe('The highest seen. Null for a DLQ or a source'),
  alerts: z.array(alertView).describe('Its own, the most telling first. At most 100'),
  events: z.array(eventView).describe('Oldest first'),
  omissions: z.array(z.string()).describe('What `events` leaves out, as sentences'),
  markdown: z.string().describe('All of this as a summary to paste, in UTC'),
})

export type IncidentView = z.infer<typeof incidentView>
