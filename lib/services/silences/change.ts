import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { patternInWords } from '../../access/grants.ts'
import type { Silence } from '../../alerts/mute.ts'
import { dlqSubject, flowSubject } from '../../alerts/tracked.ts'
import { duration, durationSeconds } from '../../config/duration.ts'
import { type SilenceMatch, silenceMatch } from '../../config/silence.ts'
import { UserError } from '../../errors.ts'
import { findSilence, putSilence } from '../../store/alerts/silences.ts'
import { type Context, defineService } from '../service.ts'
import { presentSilence } from './list.ts'
import { silencesInReach } from './reach.ts'
import { silenceView } from './view.ts'

const moment = z.iso.datetime({ offset: true })

/** An id that names nothing is refused, since its silence would seem to work and mute nothing. */
async function nameOfSubject({ snapshots }: Context, { flowId, dlqId }: SilenceMatch): Promise<string | null> {
  const id = flowId ?? dlqId
  if (id === undefined) return null
  const found = await (flowId ? snapshots.findFlow(id) : snapshots.findDlq(id))
  if (!found) throw new UserError('not-found', `There is no ${flowId ? 'flow' : 'DLQ'} with the id "${id}".`)
  const { source } = found.snapshot.head
  return ('flow' in found ? flowSubject(source, found.flow) : dlqSubject(source, found.dlq)).name
}

function inWords({ match: { flowId: _flow, dlqId: _dlq, ...rest }, subjectName }: Silence): string {
  return [subjectName, patternInWords(rest)].filter(Boolean).join(', ')
}

async function requireInReach(context: Context, match: SilenceMatch): Promise<void> {
  if ((await silencesInReach(context))(match)) return
  const own = context.scope.patterns.map(patternInWords).join('; or ')
  throw context.scope.refusal(`all that this silence could match. It covers ${own}`)
}

export const createSilence = defineService({
  summary: 'Send nothing new about the alerts that match, for a while. They are still evaluated and shown',
  role: 'operator',
  honoursLimits: true,
  input: z
    .strictObject({
      match: silenceMatch,
      reason: z.string().trim().min(1, 'Say why, for whoever is on call next').max(500),
      startsAt: moment.optional().describe('Left out, now'),
      endsAt: moment.optional(),
      duration: duration('1s').optional(),
    })
    .refine((input) => !input.endsAt !== !input.duration, 'A silence needs either `duration` or `endsAt`'),
  output: silenceView,
  status: 201,
  async run(context, input) {
    const { match, reason } = input
    const { actor, nowMs } = context
    const startsAtMs = Math.max(nowMs, input.startsAt ? Date.parse(input.startsAt) : 0)
    const endsAtMs = input.duration
      ? startsAtMs + durationSeconds(input.duration) * 1000
      : Date.parse(input.endsAt ?? '')
    if (endsAtMs <= startsAtMs) {
      const message = 'The end must be in the future, and after the start'
      throw new UserError('invalid', `endsAt: ${message}`, [{ path: 'endsAt', message }])
    }
    const subjectName = await nameOfSubject(context, match)
    await requireInReach(context, match)
    const silence: Silence = { id: randomUUID(), match, subjectName, reason, author: actor.name, startsAtMs, endsAtMs }
    const view = presentSilence(silence, nowMs)
    const audit = { action: 'silence.create', subject: inWords(silence), detail: { reason, endsAt: view.endsAt } }
    await context.change(audit, (tx) => putSilence(tx, silence))
    return view
  },
})

export const endSilence = defineService({
  summary: 'End a silence now. It stays on record',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: silenceView,
  async run(context, { id }) {
    const { store, nowMs } = context
    const found = await findSilence(store.db, id)
    if (!found) throw new UserError('not-found', 'There is no such silence.')
    await requireInReach(context, found.match)
    const ended = { ...found, startsAtMs: Math.min(found.startsAtMs, nowMs), endsAtMs: Math.min(found.endsAtMs, nowMs) }
    const audit = { action: 'silence.end', subject: inWords(found), detail: { reason: found.reason, silenceId: id } }
    await context.change(audit, (tx) => putSilence(tx, ended))
    return presentSilence(ended, nowMs)
  },
})
