import { z } from 'zod'
import { grantInWords, grantWithin } from '../../access/grants.ts'
import { grants } from '../../config/access.ts'
import { name } from '../../config/fields.ts'
import { UserError } from '../../errors.ts'
import { DAY_MS } from '../../history/days.ts'
import { createToken, deleteToken, readTokens, tokenName } from '../../store/accounts/tokens.ts'
import { defineService, timeOf } from '../service.ts'
import { managedTokens, presentToken } from './list.ts'
import { tokenView } from './view.ts'

export const makeToken = defineService({
  summary: 'Make an API token with some of your own grants',
  role: 'viewer',
  honoursLimits: true,
  input: z.strictObject({ name, grants, expiresInDays: z.int().min(1).max(730).default(90) }),
  output: tokenView.extend({ token: z.string().describe('It is not shown again') }),
  status: 201,
  async run({ actor, nowMs, change }, input) {
    // What it made would outlive its own expiry, or its revoking.
    if (actor.kind === 'token') throw new UserError('forbidden', 'A token cannot make another. Sign in to make one.')
    const beyond = input.grants.find((grant) => !grantWithin(grant, actor.grants))
    if (beyond) {
      const message = `A token can have no more than you have, and you are not ${grantInWords(beyond)}.`
      throw new UserError('forbidden', message)
    }
    const { userId } = actor
    const expiresAtMs = nowMs + input.expiresInDays * DAY_MS
    const wanted = {
      name: input.name,
      grants: input.grants,
      userId,
      createdBy: actor.name,
      createdAtMs: nowMs,
      expiresAtMs,
    }
    const detail = { grants: input.grants.map(grantInWords), expiresAt: timeOf(expiresAtMs) }
    return change({ action: 'token.create', subject: tokenName(wanted), detail }, async (tx) => {
      // The audit log tells tokens apart by name.
      const message = `You already have a token named "${input.name}".`
      if ((await readTokens(tx, { userId })).some((held) => held.name === input.name))
        throw new UserError('conflict', message, [{ path: 'name', message }])
      const { token, secret } = await createToken(tx, wanted)
      return { ...presentToken(token, nowMs), token: secret }
    })
  },
})

export const revokeToken = defineService({
  summary: "Revoke one of your API tokens. An admin may revoke anyone's",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: z.object({ id: z.string() }),
  async run(context, { id }) {
    const token = (await managedTokens(context)).find((each) => each.id === id)
    if (!token) throw new UserError('not-found', 'There is no such token.')
    await context.change({ action: 'token.revoke', subject: tokenName(token) }, (tx) => deleteToken(tx, id))
    return { id }
  },
})
