import { z } from 'zod'
import { duration } from './duration.ts'
import { httpUrl, list } from './fields.ts'

const text = z.string().trim().min(1).max(255)
const header = text.optional()

const registrySettings = z.strictObject({
  url: httpUrl.refine((url) => !/\/\/[^/]*@/.test(url), 'Give the username and password as settings of their own'),
  username: z.string().optional(),
  password: z.string().optional(),
})

export type RegistrySettings = z.output<typeof registrySettings>

/** A source's `deadLetters`. */
export const deadLetterSettings = z.strictObject({
  mask: list(
    text.regex(/^[^*]*(\*[^*]*){0,2}$/, 'Use at most two stars').regex(/[^*.][^.]*$/, 'Expected the name of a field'),
  )
    .optional()
    .describe('Fields and headers to hide, beside the usual secrets. `*` stands for any letters'),
  headers: z
    .strictObject({
      topic: header,
      partition: header,
      offset: header,
      group: header,
      queue: header,
      routingKey: header,
      exception: header,
      error: header,
      stack: header,
      attempts: header,
      failedAt: header,
    })
    .optional()
    .describe('The header in which your own applications record each fact. A re-drive removes them'),
  removeHeaders: list(text).optional().describe('Further headers for a re-drive to remove. A final `*` is any ending'),
  traceUrl: httpUrl
    .includes('{traceId}', 'Expected a URL with {traceId} in it')
    .optional()
    .describe('A link to one trace in your tracing tool'),
  schemaRegistry: registrySettings.optional().describe('Confluent-compatible, to show Avro, Protobuf and JSON Schema'),
  follow: list(text).optional().describe('Kafka DLQs to copy and follow without being asked, as globs'),
  maxCopyMegabytes: z.number().min(0.01).max(1_000_000).optional().describe("The most that one DLQ's copy may take"),
  keepCopies: duration('1s').optional().describe('How long a copy outlives the last scan or job'),
})

export type DeadLetterSettings = z.output<typeof deadLetterSettings>
