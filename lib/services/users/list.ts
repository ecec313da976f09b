import { z } from 'zod'
import { readUsers, type User } from '../../store/accounts/users.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService, timeOf } from '../service.ts'
import { type UserView, userView } from './view.ts'

export function presentUser({ createdAtMs, ...user }: User): UserView {
  return { ...user, createdAt: timeOf(createdAtMs) }
}

export const listUsers = defineService({
  summary: 'List the people who may sign in, by email',
  role: 'admin',
  input: z.object(paging),
  output: pageOf(userView),
  run: async ({ store }, input) => paginate(await readUsers(store), input, presentUser),
})

export const getAccount = defineService({
  summary: "The caller's own account",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({}),
  output: z.object({ user: userView.nullable().describe('Null for a token') }),
  async run({ store, actor }) {
    const [user] = actor.kind === 'person' && actor.userId ? await readUsers(store, { id: actor.userId }) : []
    return { user: user ? presentUser(user) : null }
  },
})
