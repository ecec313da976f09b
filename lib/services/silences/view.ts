import { z } from 'zod'
import { silenceMatch } from '../../config/silence.ts'
import { time } from '../service.ts'

export const silenceView = z.object({
  id: z.string(),
  match: silenceMatch,
  subjectName: z.string().nullable().describe('The name of the flow or DLQ that `match` gives by id'),
  reason: z.string(),
  author: z.string(),
  startsAt: time,
  endsAt: time,
  state: z.enum(['scheduled', 'active', 'ended']),
})

export type SilenceView = z.infer<typeof silenceView>
