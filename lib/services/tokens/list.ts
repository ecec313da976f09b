import { z } from 'zod'
import { may } from '../../access/grants.ts'
import { readTokens, type Token } from '../../store/accounts/tokens.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { type TokenView, tokenView } from './view.ts'

export function presentToken(token: Token, nowMs: number): TokenView {
  const { id, name, grants, createdBy, createdAtMs, expiresAtMs, lastUsedAtMs } = token
  return {
    id,
    name,
    grants,
    createdBy,
    createdAt: timeOf(createdAtMs),
    expiresAt: timeOf(expiresAtMs),
    expired: expiresAtMs <= nowMs,
    lastUsedAt: timeOf(lastUsedAtMs),
  }
}

/** An admin looks after all tokens and a person their own. A lesser token has no say over its maker's others. */
export async function managedTokens({ store, actor }: Context): Promise<Token[]> {
  if (may(actor.grants, 'admin')) return readTokens(store.db, {})
  return actor.kind === 'person' ? readTokens(store.db, { userId: actor.userId }) : []
}

export const listTokens = defineService({
  summary: "List your API tokens, newest first. An admin gets everyone's",
  role: 'viewer',
  honoursLimits: true,
  input: z.object(paging),
  output: pageOf(tokenView),
  run: async (context, input) =>
    paginate(await managedTokens(context), input, (token) => presentToken(token, context.nowMs)),
})
