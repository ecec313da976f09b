import { EVERY_RIGHT } from '../../access/grants.ts'
import { UserError } from '../../errors.ts'
import { issueLink, revokeLinks } from '../../store/accounts/links.ts'
import { createLocalUser, readUsers, type User, writeGrants } from '../../store/accounts/users.ts'
import { writeAudit } from '../../store/audit.ts'
import { readSettings } from '../../store/settings.ts'
import type { Db, Store } from '../../store/store.ts'
import { timeOf } from '../service.ts'
import type { LinkView } from './view.ts'

/** Any link that they had before stops working. */
export async function newLink(tx: Db, { id, email }: Pick<User, 'id' | 'email'>, nowMs: number): Promise<LinkView> {
  await revokeLinks(tx, id)
  const { token, expiresAtMs } = await issueLink(tx, id, nowMs)
  return { email, link: `${(await readSettings(tx)).publicUrl}/join?token=${token}`, expiresAt: timeOf(expiresAtMs) }
}

/** For whoever can open the database, and so has no need to sign in first. */
export function recoverAdmin(store: Store, email: string, nowMs: number): Promise<LinkView> {
  return store.write(async (db) => {
    const [user] = await readUsers({ db, vault: store.vault }, { email })
    if (user?.kind === 'oidc')
      throw new UserError('conflict', `${email} signs in through OIDC, and has no password. Give another email.`)
    if (user) await writeGrants(db, user.id, EVERY_RIGHT)
    const id = user?.id ?? (await createLocalUser(db, email, EVERY_RIGHT))
    await writeAudit(db, 'command line', nowMs, { action: 'user.recover-admin', subject: email })
    return newLink(db, { id, email }, nowMs)
  })
}
