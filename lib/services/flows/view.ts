import { z } from 'zod'
import { SOURCE_KINDS } from '../../config/source.ts'
import { type Figure, METHODS, type Method } from '../../lag/figure.ts'
import { DIAGNOSIS_CODES, FIGURE_NAMES, type Reading, STATUSES, TRENDS } from '../../lag/reading.ts'
import { time } from '../service.ts'

const figure: z.ZodType<Figure> = z.union([
  z.object({
    state: z.literal('known'),
    value: z.number(),
    method: z.enum(Object.keys(METHODS) as Method[]),
    low: z.number(),
    high: z.number().nullable().describe('Null reads "at least"'),
  }),
  z.object({ state: z.literal('never'), reason: z.string() }),
  z.object({ state: z.literal('unknown'), reason: z.string() }),
])

const value = z.number().nullable()

export const flowView = z.object({
  id: z.string(),
  source: z.string(),
  kind: z.enum(SOURCE_KINDS),
  name: z.string(),
  group: z.string().optional(),
  topic: z.string().optional(),
  vhost: z.string().optional(),
  queue: z.string().optional(),
  consumers: value,
  backlog: value,
  arrivalsPerSecond: value,
  drainPerSecond: value,
  capacityPerSecond: value,
  waitingSeconds: value,
  projectedDelaySeconds: value,
  catchUpSeconds: value,
  breachInSeconds: value,
  lossInSeconds: value,
  figures: z.record(z.enum(FIGURE_NAMES), figure).describe('For each figure: its method and bounds, or why it is null'),
  slaSeconds: value,
  rule: z.string().nullable().describe('The rule that covers this flow'),
  trend: z.enum(TRENDS),
  status: z.enum(STATUSES),
  troubledSince: time.nullable().describe('When it became late, failing or at risk, while it still is'),
  diagnosis: z.object({
    code: z.enum(DIAGNOSIS_CODES),
    summary: z.string(),
    evidence: z.array(z.string()),
    nextStep: z.string().nullable(),
  }),
  sampledAt: time.describe('When the broker was last read for this flow'),
  lastKnown: z
    .object({ status: z.enum(STATUSES), backlog: value, waitingSeconds: value })
    .nullable()
    .describe('What was seen at `sampledAt`. Given only while the source is blind, when every figure is unknown'),
  sparkline: z.array(value).describe('Waiting over the latest polls, oldest first; null is a gap'),
  retired: z.boolean(),
  tier: z.object({ holdSeconds: value }).nullable().describe('Set on a retry tier'),
})

export type FlowView = z.infer<typeof flowView>

const offset = z.string().nullable()

export const flowDetailView = flowView.extend({
  reading: z.custom<Reading>().describe("The engine's reading less its partitions, from which projections are drawn"),
  groupType: z.string().nullable(),
  groupState: z.string().nullable(),
  members: z.array(
    z.object({ id: z.string(), clientId: z.string(), host: z.string(), partitions: z.array(z.number()) }),
  ),
  partitions: z.array(
    z.object({
      id: z.number(),
      state: z.enum(['caught-up', 'moving', 'stalled', 'never-committed', 'unknown']),
      backlog: value,
      waitingSeconds: value,
      arrivalsPerSecond: value,
      drainPerSecond: value,
      start: offset,
      committed: offset,
      end: offset,
    }),
  ),
  chain: z
    .array(
      z.object({
        step: z.enum(['flow', 'tier', 'dlq']),
        id: z.string(),
        name: z.string(),
        holdSeconds: value,
        arrivalsPerSecond: value,
        backlog: value,
      }),
    )
    .describe("Where this flow's failures go: the flow, its retry tiers, then its DLQs. Empty if it has neither"),
})

export type FlowDetailView = z.infer<typeof flowDetailView>

const range = z.tuple([z.number(), z.number()]).nullable()

export const historyView = z.object({
  from: time,
  to: time,
  stepSeconds: z.number(),
  points: z
    .array(
      z.object({ at: time, waitingSeconds: range, backlog: range, arrivalsPerSecond: range, drainPerSecond: range }),
    )
    .describe(
      'Each figure as [minimum, maximum] over the step. Null is unknown, and a gap in polling has a point of nulls',
    ),
})

export type HistoryView = z.infer<typeof historyView>
