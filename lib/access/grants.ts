import type { Grant } from '../config/access.ts'
import { globMatches, patternMatches } from '../config/glob.ts'
import type { FlowPattern } from '../config/pattern.ts'

/** Each may do all that the one before it may. Only an operator sees payloads; only an admin sets addresses. */
export const ROLES = ['viewer', 'operator', 'admin'] as const

export type Role = (typeof ROLES)[number]

/** Whoever a call is made as. */
export interface Actor {
  /** As the audit log, silences and jobs name them. */
  name: string
  kind: 'person' | 'token' | 'admin-token'
  /** The person, or the token's maker. */
  userId: string | null
  grants: Grant[]
}

export type Right = Role | 'unmask'

export const EVERY_RIGHT: Grant[] = [{ role: 'admin', unmask: true }]

export function confers(grant: Grant, right: Right): boolean {
  return right === 'unmask' ? grant.unmask === true : ROLES.indexOf(grant.role) >= ROLES.indexOf(right)
}

/** Whether the right is held over `names`, or with none given, over anything at all. */
export function may(grants: Grant[], right: Right, names?: FlowPattern): boolean {
  return grants.some((grant) => confers(grant, right) && (!names || patternMatches(grant.match ?? {}, names)))
}

export function highestRole(grants: Grant[]): Role {
  return ROLES.findLast((role) => may(grants, role)) ?? 'viewer'
}

export function globsOf(pattern: FlowPattern = {}): [keyof FlowPattern, string][] {
  return Object.entries(pattern).filter((entry): entry is [keyof FlowPattern, string] => entry[1] !== undefined)
}

/** Whether all that `inner` could ever match, `outer` matches too. In doubt, no. */
export function patternWithin(inner: FlowPattern = {}, outer: FlowPattern = {}): boolean {
  return globsOf(outer).every(([key, glob]) => {
    const own = inner[key]
    if (own === undefined) return key === 'source' && glob === '*'
    // Read as text, a star is one character, which a `?` would take.
    return own === glob || (globMatches(glob, own) && !(own.includes('*') && glob.includes('?')))
  })
}

export function grantWithin(wanted: Grant, held: Grant[]): boolean {
  return held.some(
    (grant) =>
      confers(grant, wanted.role) && (!wanted.unmask || grant.unmask) && patternWithin(wanted.match, grant.match),
  )
}

/** What both sides allow. A token's grants go through this with its maker's, so they shrink when those do. */
export function commonGrants(left: Grant[], right: Grant[]): Grant[] {
  return left.flatMap((a) =>
    grantWithin(a, right)
      ? [a]
      : right.flatMap((b): Grant[] => {
          const narrower = patternWithin(a.match, b.match) ? a : patternWithin(b.match, a.match) ? b : null
          const role = confers(a, b.role) ? b.role : a.role
          return narrower ? [{ role, match: narrower.match, unmask: a.unmask && b.unmask }] : []
        }),
  )
}

export function patternInWords(pattern?: FlowPattern): string {
  return globsOf(pattern)
    .map(([key, glob]) => `${key} ${glob}`)
    .join(', ')
}

export function grantInWords({ role, match, unmask }: Grant): string {
  const limit = patternInWords(match)
  return `${role}${unmask ? ' with unmask' : ''}${limit && ` of ${limit}`}`
}
