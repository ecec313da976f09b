import { z } from 'zod'
import { fixedMoment } from '../span.ts'

export const id = z.string().min(1).max(100)

export const messageId = z
  .union([z.string(), z.number()])
  .transform(String)
  .pipe(z.string().regex(/^\d{1,15}$/, 'Not the id of a dead letter'))
  .transform(Number)

const text = z.string().max(1000)
// With no name, it would hold for every dead letter.
const named = text.regex(/^(?:$|\s*[^\s=])/, 'Give a name before the =')

/** Every filter that is given has to hold. Text matches anywhere, in any case. */
export const filters = {
  q: text.optional().describe('Text in the key, body, headers or error'),
  cause: id.or(z.literal('')).optional(),
  key: text.optional().describe('The whole key'),
  header: named.optional().describe('`name`, or `name=text`'),
  field: named.optional().describe('A dotted path in a JSON body: `customer.id`, or `customer.id=42`'),
  from: fixedMoment.optional().describe('Failed at or after: `now-1h`, an RFC 3339 time or epoch milliseconds'),
  to: fixedMoment.optional().describe('Failed before'),
}

export const selection = z
  .strictObject({ all: z.boolean().optional(), ids: z.array(messageId).min(1).max(10_000).optional(), ...filters })
  .refine((select) => Object.values(select).some(Boolean), 'Choose `all`, `ids`, `cause`, `q` or another filter')
  .refine(
    ({ ids, ...rest }) => !ids || !Object.values(rest).some(Boolean),
    '`ids` cannot be combined with another choice',
  )

export type Selection = z.output<typeof selection>

export const allowRotation = z
  .boolean()
  .default(false)
  .describe("Consent to republish messages to the DLQ's tail, where it cannot be read in place")

export const pace = {
  ratePerSecond: z.number().min(0.01).max(10_000_000).nullable().optional().describe('Null or absent is full speed'),
  canary: z.number().int().min(0).max(10_000).optional().describe('Send this many, watch, then go on. 0 is none'),
  watchSeconds: z.number().min(0).max(3600).optional().describe('How long to watch a canary. 10 by default'),
  stopOnReturn: z.boolean().optional().describe('Pause when re-driven messages come back. On by default'),
  protectSla: z.boolean().optional().describe("Slow down as a target's flow nears its SLA. On by default"),
}

export const redriveInput = z.strictObject({
  id,
  select: selection,
  target: z
    .string()
    .min(1)
    .max(255)
    .nullable()
    .optional()
    .describe("A topic, or a queue in the DLQ's vhost, to send to instead of each message's origin"),
  edit: z
    .strictObject({
      body: z.string().optional(),
      headers: z
        .record(z.string().min(1).max(255), z.string().max(65_536).nullable())
        .optional()
        .describe('Null removes one'),
    })
    .optional()
    .describe('Changes to the one dead letter in `select.ids`. The job keeps the original'),
  skipSuperseded: z.boolean().optional().describe('On Kafka, leave out those whose key has a later record'),
  skipDuplicates: z.boolean().optional().describe('Of dead letters with one message id, send only the first'),
  allowRotation,
  ...pace,
})
