import { z } from 'zod'
import { JOB_KINDS, JOB_STATES } from '../../dead-letters/job.ts'
import { guarantee } from '../dlqs/view.ts'
import { time } from '../service.ts'

const counted = z.object({ name: z.string(), count: z.number() })

const previewView = z.object({
  selection: z.string().describe('What was chosen, in words'),
  targets: z.array(
    counted.extend({
      exists: z.boolean(),
      consumers: z.number().nullable(),
      otherGroups: z.array(z.string()).describe('Groups that did not fail these records, and will see them again'),
    }),
  ),
  withoutTarget: z.number().describe('Dead letters that do not say where they came from. Give a `target` to send them'),
  headersRemoved: z.array(counted),
  headersAdded: z.array(z.string()),
  guarantee,
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  blocker: z.string().nullable().describe('Why this preview cannot be started, and what to do'),
  estimatedSeconds: z.number().nullable().describe('At the rate limit. Null at full speed'),
  suggested: z
    .object({ canary: z.number(), ratePerSecond: z.number().nullable() })
    .describe('A careful pace for a job of this size'),
})

export type PreviewView = z.infer<typeof previewView>

export const jobView = z.object({
  id: z.string(),
  kind: z.enum(JOB_KINDS),
  dlqId: z.string(),
  dlqName: z.string(),
  source: z.string(),
  state: z.enum(JOB_STATES),
  stopping: z.enum(['paused', 'cancelled']).nullable().describe('The state it will take once its batch has settled'),
  reason: z.string().nullable().describe('Why it failed, stopped by itself, is waiting or is going slowly'),
  counts: z.object({
    total: z.number(),
    succeeded: z.number(),
    failed: z.number().describe('Not sent: refused, or no longer in the DLQ'),
    skipped: z.number().describe('Dealt with by another job'),
    cameBack: z.number().describe('Re-driven, and seen in the DLQ again while the job ran'),
  }),
  ratePerSecond: z.number().nullable(),
  canary: z.number(),
  stopOnReturn: z.boolean(),
  protectSla: z.boolean(),
  allowRotation: z.boolean(),
  guarantee: guarantee.nullable(),
  preview: previewView.nullable().describe('Null for a scan'),
  skip: z
    .object({
      flowId: z.string(),
      group: z.string(),
      topic: z.string(),
      partition: z.number(),
      from: z.string().describe('The commit when it was previewed'),
      through: z.string().describe('The last record passed over'),
      dlq: z.string().nullable().describe('The topic that gets the copies. Null is the archive'),
    })
    .nullable()
    .describe("Set on a skip and on its restore, whose `dlqId` and `dlqName` are the flow's id and topic"),
  note: z.string().nullable().describe('Why a discard was asked for'),
  edited: z.boolean().describe('Whether it changes its dead letter, as `GET /jobs/{id}/edit` shows'),
  createdBy: z.string(),
  createdAt: time,
  startedAt: time.nullable(),
  finishedAt: time.nullable(),
})

export type JobView = z.infer<typeof jobView>

export const OUTCOME_RESULTS = ['pending', 'succeeded', 'failed', 'missing', 'skipped'] as const

export const outcomeView = z.object({
  messageId: z.string(),
  partition: z.number().nullable(),
  offset: z.string().nullable(),
  result: z.enum(OUTCOME_RESULTS),
  reason: z.string().nullable(),
})

export type OutcomeView = z.infer<typeof outcomeView>
