import { z } from 'zod'
import { ROLES } from '../access/grants.ts'
import { httpUrl, list } from './fields.ts'
import { flowPattern } from './pattern.ts'

export const grant = z
  .strictObject({
    role: z.enum(ROLES),
    match: flowPattern.optional().describe('Limits it to the flows and DLQs whose names match. Left out, all'),
    unmask: z.boolean().optional().describe('May see the secrets in payloads. No role has this by itself'),
  })
  .refine(({ role, match }) => role !== 'admin' || !Object.values(match ?? {}).some(Boolean), {
    path: ['match'],
    error: 'An admin can change any grant, so cannot be limited. Use operator',
  })
  .refine(({ role, unmask }) => role !== 'viewer' || !unmask, {
    path: ['unmask'],
    error: 'A viewer sees no payloads to unmask. Use operator',
  })

export type Grant = z.output<typeof grant>

export const grants = z.array(grant).min(1, 'At least one grant is needed').max(100)

const text = z.string().trim().min(1).max(500)

/** The config file's `oidc`. */
export const oidc = z.strictObject({
  name: text.default('single sign-on').describe('The button reads "Sign in with" this'),
  issuer: httpUrl,
  clientId: text,
  clientSecret: text.optional().describe('Left out, Lagwise is a public client'),
  scopes: list(text).default(['openid', 'email', 'profile']),
  groupsClaim: text.default('groups').describe('The name of a claim, or a dotted path to one'),
  groups: z
    .record(text, grants)
    .refine((groups) => Object.keys(groups).length > 0, 'Name a group, or nobody could sign in')
    .describe('The grants of each group. A person in none of them is not let in'),
})

export type Oidc = z.output<typeof oidc>
