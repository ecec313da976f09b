import { z } from 'zod'
import { grantInWords, may } from '../../access/grants.ts'
import { grants } from '../../config/access.ts'
import { UserError } from '../../errors.ts'
import { createLocalUser, deleteUser, readUsers, type User, writeGrants } from '../../store/accounts/users.ts'
import type { Sealed } from '../../store/declarations.ts'
import { type Context, defineService } from '../service.ts'
import { newLink } from './link.ts'
import { presentUser } from './list.ts'
import { email, linkView, userView } from './view.ts'

const id = z.string().max(100)

async function requireUser({ store }: Context, userId: string): Promise<User> {
  const [user] = await readUsers(store, { id: userId })
  if (!user) throw new UserError('not-found', 'There is no such person.')
  return user
}

async function requireLocalUser(context: Context, userId: string): Promise<User> {
  const user = await requireUser(context, userId)
  if (user.kind !== 'oidc') return user
  throw new UserError('conflict', `${user.email} signs in through OIDC. Their password and groups are the provider's.`)
}

/** In the change's transaction, so that two admins cannot each remove the other. */
async function requireAnotherAdmin(sealed: Sealed, leaving: User): Promise<void> {
  const admins = (await readUsers(sealed)).filter((user) => user.kind !== 'invited' && may(user.grants, 'admin'))
  if (admins.length === 1 && admins[0]?.id === leaving.id)
    throw new UserError('conflict', `${leaving.email} is the last admin who can sign in. Make another first.`)
}

export const inviteUser = defineService({
  summary: 'Add a local account, and get the one-time link by which its owner chooses a password',
  role: 'admin',
  input: z.strictObject({ email, grants }),
  output: linkView.extend({ id: z.string() }),
  status: 201,
  run({ change, store, nowMs }, input) {
    const audit = { action: 'user.invite', subject: input.email, detail: { grants: input.grants.map(grantInWords) } }
    return change(audit, async (db) => {
      const [taken] = await readUsers({ db, vault: store.vault }, { email: input.email })
      const message = `${input.email} has an account already.`
      if (taken) throw new UserError('conflict', message, [{ path: 'email', message }])
      const userId = await createLocalUser(db, input.email, input.grants)
      return { id: userId, ...(await newLink(db, { id: userId, email: input.email }, nowMs)) }
    })
  },
})

export const renewUserLink = defineService({
  summary: 'Get a new one-time link for someone who has lost theirs, or their password',
  role: 'admin',
  input: z.object({ id }),
  output: linkView,
  status: 201,
  async run(context, input) {
    const user = await requireLocalUser(context, input.id)
    return context.change({ action: 'user.new-link', subject: user.email }, (tx) => newLink(tx, user, context.nowMs))
  },
})

export const updateUser = defineService({
  summary: "Replace a local account's grants. They hold from its next request, and limit its tokens too",
  role: 'admin',
  input: z.strictObject({ id, grants }),
  output: userView,
  async run(context, input) {
    const user = await requireLocalUser(context, input.id)
    const detail = { grants: input.grants.map(grantInWords), before: user.grants.map(grantInWords) }
    await context.change({ action: 'user.update', subject: user.email, detail }, async (db) => {
      if (!may(input.grants, 'admin')) await requireAnotherAdmin({ db, vault: context.store.vault }, user)
      await writeGrants(db, user.id, input.grants)
    })
    return presentUser({ ...user, grants: input.grants })
  },
})

export const removeUser = defineService({
  summary: 'Remove a person, which ends their sessions and tokens',
  role: 'admin',
  input: z.object({ id }),
  output: z.object({ id: z.string() }),
  async run(context, input) {
    const user = await requireUser(context, input.id)
    await context.change({ action: 'user.delete', subject: user.email }, async (db) => {
      await requireAnotherAdmin({ db, vault: context.store.vault }, user)
      await deleteUser(db, user.id)
    })
    return input
  },
})
