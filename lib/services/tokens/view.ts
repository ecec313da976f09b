import { z } from 'zod'
import { grant } from '../../config/access.ts'
import { time } from '../service.ts'

export const tokenView = z.object({
  id: z.string(),
  name: z.string(),
  grants: z.array(grant).describe('As it was made. In use, it also has no more than its maker has then'),
  createdBy: z.string(),
  createdAt: time,
  expiresAt: time,
  expired: z.boolean(),
  lastUsedAt: time.nullable().describe('To the minute'),
})

export type TokenView = z.infer<typeof tokenView>
