import { z } from 'zod'
import { addressPattern } from '../../config/pattern.ts'
import { SOURCE_KINDS } from '../../config/source.ts'
import { time } from '../service.ts'

const problemView = z.object({ code: z.string(), message: z.string(), fix: z.string() })

export const sourceView = z.object({
  name: z.string(),
  kind: z.enum(SOURCE_KINDS),
  origin: z.enum(['file', 'browser']),
  readOnly: z.boolean(),
  status: z
    .enum(['connecting', 'ok', 'partial', 'blind'])
    .describe('`partial` has warnings; `blind` has a problem, which may be that no worker is polling'),
  problem: problemView.nullable(),
  warnings: z.array(problemView),
  lastPoll: z.object({ at: time, durationMs: z.number(), requests: z.number() }).nullable(),
  lastSeenAt: time.nullable().describe('The last poll that saw the source'),
  flows: z.number(),
  dlqs: z.number(),
  settings: z.record(z.string(), z.unknown()).describe('With every secret left out'),
  include: z.array(addressPattern),
  exclude: z.array(addressPattern),
})

export type SourceView = z.infer<typeof sourceView>

export const checkView = z.union([
  z.object({ name: z.string(), result: z.literal('passed'), detail: z.string() }),
  z.object({ name: z.string(), result: z.enum(['warning', 'failed']), problem: problemView }),
])
