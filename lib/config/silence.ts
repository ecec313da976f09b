import { z } from 'zod'
import { ALERT_KINDS } from '../alerts/alert.ts'
import { name } from './fields.ts'
import { flowPattern } from './pattern.ts'

const id = z.string().min(1).max(100).optional()

/** All that is given must match. */
export const silenceMatch = flowPattern
  .extend({ flowId: id, dlqId: id, rule: name.optional(), kind: z.enum(ALERT_KINDS).optional() })
  .refine((match) => Object.values(match).some((value) => value && /[^*]/.test(value)), {
    error: 'This would silence everything. Name a source, flow, rule or kind',
  })

export type SilenceMatch = z.output<typeof silenceMatch>
