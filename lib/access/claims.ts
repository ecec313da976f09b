import type { Grant, Oidc } from '../config/access.ts'

export type Claims = Record<string, unknown>

/** Why a person whom the provider vouches for is still not let in. */
export type Refusal = 'no-group' | 'no-email' | 'unverified-email' | 'email-taken'

/** A claim's own name may hold dots, as Auth0's URLs do, so it is tried whole before it is taken for a path. */
export function claimAt(claims: Claims, name: string): unknown {
  return claims[name] ?? name.split('.').reduce<unknown>((at, key) => (at as Claims | undefined)?.[key], claims)
}

/** Those of a person's groups that have grants. */
export function groupsIn(claims: Claims, { groupsClaim, groups }: Oidc): string[] {
  const claimed = [claimAt(claims, groupsClaim)].flat()
  return Object.keys(groups).filter((group) => claimed.includes(group))
}

export function grantsOfGroups(groups: string[], oidc: Oidc | null): Grant[] {
  return Object.entries(oidc?.groups ?? {}).flatMap(([group, grants]) => (groups.includes(group) ? grants : []))
}

/** The audit log names people by email, so one that the provider itself doubts will not do. Some never say. */
export function personIn(claims: Claims): { email: string; name: string } | Refusal {
  const { email, name, email_verified: verified } = claims
  if (typeof email !== 'string' || !/^[^\s@]+@[^\s@]+$/.test(email)) return 'no-email'
  if (String(verified) === 'false') return 'unverified-email'
  return { email: email.toLowerCase(), name: typeof name === 'string' && name ? name : email }
}
