import { randomUUID } from 'node:crypto'
import { grantsOfGroups } from '../../access/claims.ts'
import type { Grant } from '../../config/access.ts'
import { writeAudit } from '../audit.ts'
import { fromBody, toBody } from '../body.ts'
import type { Sealed } from '../declarations.ts'
import type { Db } from '../store.ts'
import { readOidc } from './oidc-settings.ts'

export interface User {
  id: string
  name: string
  email: string
  /** `invited` is a local account that has no password yet. */
  kind: 'local' | 'invited' | 'oidc'
  grants: Grant[]
  groups: string[]
  createdAtMs: number
}

/** A group's grants are looked up each time, so a change to the config file takes hold at once. */
export async function grantsOf(
  sealed: Sealed,
  { grants, groups }: { grants?: string | null; groups?: string | null },
): Promise<Grant[]> {
  if (groups) return grantsOfGroups(fromBody(groups), await readOidc(sealed))
  return grants ? fromBody(grants) : []
}

/** In order of email. */
export async function readUsers(sealed: Sealed, where: { id?: string; email?: string } = {}): Promise<User[]> {
  const include = { accounts: { select: { id: true } } }
  const rows = await sealed.db.user.findMany({ where, include, orderBy: { email: 'asc' } })
  const oidc = await readOidc(sealed)
  return rows.map(({ id, name, email, createdAt, accounts, ...row }) => {
    const groups = row.groups ? fromBody<string[]>(row.groups) : null
    return {
      id,
      name,
      email,
      kind: groups ? 'oidc' : accounts.length > 0 ? 'local' : 'invited',
      grants: row.grants ? fromBody(row.grants) : grantsOfGroups(groups ?? [], oidc),
      groups: groups ?? [],
      createdAtMs: createdAt.getTime(),
    }
  })
}

function created(): { id: string; createdAt: Date; updatedAt: Date } {
  return { id: randomUUID(), createdAt: new Date(), updatedAt: new Date() }
}

/** Gives its id. It cannot sign in until it has a password. */
export async function createLocalUser(tx: Db, email: string, grants: Grant[]): Promise<string> {
  const data = { ...created(), name: '', email, emailVerified: false, grants: toBody(grants) }
  return (await tx.user.create({ data })).id
}

export async function writeGrants(tx: Db, id: string, grants: Grant[]): Promise<void> {
  await tx.user.update({ where: { id }, data: { grants: toBody(grants) } })
}

/** Ends the person's sessions, since whoever knew the old password may hold one. */
export async function writePassword(
  tx: Db,
  userId: string,
  hashed: string,
  { name, keptSessionId }: { name?: string; keptSessionId?: string },
): Promise<void> {
  await tx.account.deleteMany({ where: { userId } })
  await tx.session.deleteMany({ where: { userId, id: { not: keptSessionId } } })
  await tx.account.create({
    data: { ...created(), accountId: userId, providerId: 'credential', userId, password: hashed },
  })
  await tx.user.update({ where: { id: userId }, data: { name } })
}

export async function hasPassword(db: Db, email: string): Promise<boolean> {
  return (await db.account.count({ where: { providerId: 'credential', user: { email } } })) > 0
}

/** better-auth deletes an expired session only if its browser comes back, so the rest go here. */
export async function noteSignIn(tx: Db, email: string, detail?: { groups: string[] }): Promise<void> {
  await tx.session.deleteMany({ where: { expiresAt: { lt: new Date() } } })
  await writeAudit(tx, email, Date.now(), { action: 'user.sign-in', subject: email, detail })
}

/** Their sessions and tokens go with them. */
export async function deleteUser(tx: Db, id: string): Promise<void> {
  await tx.user.delete({ where: { id } })
}

export const OIDC_PROVIDER = 'oidc'

export async function findOidcUserId(db: Db, accountId: string): Promise<string | null> {
  return (await db.account.findFirst({ where: { providerId: OIDC_PROVIDER, accountId } }))?.userId ?? null
}

export async function createOidcUser(
  tx: Db,
  accountId: string,
  person: { email: string; name: string },
): Promise<string> {
  const { id: userId } = await tx.user.create({ data: { ...created(), ...person, emailVerified: false } })
  await tx.account.create({ data: { ...created(), providerId: OIDC_PROVIDER, accountId, userId } })
  return userId
}

export async function writeGroups(
  tx: Db,
  id: string,
  groups: string[],
  person?: { email: string; name: string },
): Promise<void> {
  await tx.user.update({ where: { id }, data: { ...person, groups: toBody(groups) } })
}
