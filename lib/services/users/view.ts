import { z } from 'zod'
import { grant } from '../../config/access.ts'
import { time } from '../service.ts'

export const email = z.string().trim().toLowerCase().pipe(z.email('Expected an email address').max(320))

export const userView = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  kind: z.enum(['local', 'invited', 'oidc']).describe('`invited` has not chosen a password yet'),
  grants: z.array(grant),
  groups: z.array(z.string()).describe('The OIDC groups that gave those grants, as of the last sign-in'),
  createdAt: time,
})

export type UserView = z.infer<typeof userView>

export const linkView = z.object({
  email: z.string(),
  link: z.string().describe('Sets their password, once. It is not shown again'),
  expiresAt: time,
})

export type LinkView = z.infer<typeof linkView>
