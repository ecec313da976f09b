import { z } from 'zod'
import { SOURCE_KINDS } from '../../config/source.ts'
import { pageOf } from '../page.ts'
import { time } from '../service.ts'

export const dlqView = z.object({
  id: z.string(),
  source: z.string(),
  kind: z.enum(SOURCE_KINDS),
  name: z.string().describe("The topic's or queue's"),
  vhost: z.string().optional(),
  open: z.number().nullable().describe('Dead letters not yet dealt with. Null when the broker would not say'),
  openIsExact: z.boolean().describe('False while `open` counts unread offsets, some of which may hold no record'),
  arrivalsPerSecond: z.number().nullable(),
  evidence: z.string().describe('Why this is taken to be a DLQ'),
  flows: z.array(z.object({ id: z.string(), name: z.string() })).describe('The flows whose failures land here'),
  copy: z
    .object({
      open: z.number().describe('Open dead letters that Lagwise has read'),
      bytes: z.number(),
      scannedAt: time.nullable().describe('When it was last read to its end'),
      partial: z.string().nullable().describe('Why part of the DLQ is not in the copy'),
      followed: z.boolean().describe('Whether new dead letters are read as they arrive'),
      expiresAt: time.nullable().describe('Null when the config has it followed'),
      oldestOpenAt: time.nullable(),
    })
    .nullable()
    .describe('What Lagwise holds of this DLQ. Null until someone scans it'),
  activeJobId: z.string().nullable().describe('The job that is running or next to run'),
})

export type DlqView = z.infer<typeof dlqView>

export const guarantee = z.enum(['exactly-once', 'at-least-once'])

export const dlqDetailView = dlqView.extend({
  access: z
    .object({
      mode: z.enum(['in-place', 'rotation', 'refused', 'unreachable']).describe('`rotation` needs `allowRotation`'),
      reason: z.string(),
      guarantee: guarantee.nullable(),
      warnings: z.array(z.string()),
    })
    .describe('How the DLQ can be read now'),
  rememberedTarget: z.string().nullable().describe('The other target that the last re-drive chose, if any'),
})

export type DlqDetailView = z.infer<typeof dlqDetailView>

export const causeView = z.object({
  id: z.string(),
  exception: z.string().nullable(),
  message: z.string().describe('With ids and numbers taken out'),
  rootException: z.string().nullable().describe('The last in its chain of causes, where that is another'),
  topFrame: z.string().nullable(),
  count: z.number().describe('Open dead letters with this cause'),
  firstSeenAt: time.nullable(),
  lastSeenAt: time.nullable(),
  hint: z.object({ kind: z.enum(['transient', 'permanent', 'unknown']), reason: z.string() }),
  histogram: z
    .object({ from: time, stepSeconds: z.number(), counts: z.array(z.number()) })
    .nullable()
    .describe('Open dead letters by when they failed, oldest first'),
})

export type CauseView = z.infer<typeof causeView>

const LETTER_STATES = ['open', 'redriven', 'discarded', 'gone'] as const

const content = z.object({
  format: z.enum(['null', 'empty', 'json', 'text', 'hex']),
  text: z.string().describe('JSON keeps every digit. Empty for `null` and `empty`'),
  bytes: z.number().describe('Its size on the wire'),
  truncated: z.boolean(),
  note: z.string().nullable().describe('How it was decoded, or why it could not be'),
})

export type ContentView = z.infer<typeof content>

export const messageView = z.object({
  id: z.string(),
  state: z.enum(LETTER_STATES),
  partition: z.number().nullable(),
  offset: z.string().nullable(),
  failedAt: time.nullable(),
  causeId: z.string(),
  exception: z.string().nullable(),
  error: z.string().nullable(),
  origin: z.string().nullable().describe('The topic or queue that it failed on. Null when it does not say'),
  redrives: z.number().describe('How often Lagwise has re-driven it before'),
  key: content,
  body: content.describe('In a list, only its start'),
})

export type MessageView = z.infer<typeof messageView>

export const messagePageView = pageOf(messageView).extend({
  totalIsExact: z
    .boolean()
    .describe('False when a search stopped before the end: `total` is what it has found, and `nextCursor` goes on'),
  scanned: z.boolean().describe('False when nobody has scanned this DLQ, so that there is nothing to list yet'),
})

const header = z.object({ name: z.string(), type: z.string(), value: content })

export const messageDetailView = messageView.extend({
  convention: z.string().nullable().describe('The framework whose headers explain the failure'),
  originDetail: z.object({
    partition: z.number().nullable(),
    offset: z.string().nullable(),
    group: z.string().nullable(),
    exchange: z.string().nullable(),
    routingKey: z.string().nullable(),
  }),
  attempts: z.number().nullable(),
  stack: z.string().nullable(),
  timestamp: time.nullable(),
  headers: z.array(header).describe('In wire order, repeats included'),
  properties: z.array(header).describe("AMQP's basic properties"),
  cloudEvent: z.record(z.string(), z.string()).nullable().describe('Its CloudEvents attributes'),
  traceUrl: z.string().nullable().describe('Its trace, where it has an id and the source has a `traceUrl`'),
  masked: z.boolean().describe('Whether any secret is hidden in this view'),
})

export type MessageDetailView = z.infer<typeof messageDetailView>
