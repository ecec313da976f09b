import { z } from 'zod'
import { chunkOf, letterId, slotOf } from '../../dead-letters/chunk.ts'
import { UserError } from '../../errors.ts'
import type { AuditEntry } from '../../store/audit.ts'
import { readCauses } from '../../store/dead-letters/causes.ts'
import { positionOf, readChunksOf } from '../../store/dead-letters/letters.ts'
import { paging } from '../page.ts'
import { type Context, defineService } from '../service.ts'
import { findLetters, type Hits, openHits, type Query, type Stored } from './find.ts'
import { filters, id, messageId } from './input.ts'
import { dlqEntry, type Place, requireDlq, requireUnmasked } from './place.ts'
import { presentMessage, presentWholeMessage } from './present.ts'
import { type MessageView, messageDetailView, messagePageView } from './view.ts'

/** A search answers with what it has once it has this much, and otherwise goes on for longer. */
const SEARCH_MS = { withPage: 500, withAny: 700, withNone: 20_000 }

/** The total, where counts that are kept up to date give it. */
async function knownTotal({ store }: Context, { dlq, copy }: Place, query: Query): Promise<number | null> {
  const { cause, state, ...rest } = query
  if (state === 'any' || Object.values(rest).some(Boolean)) return null
  return cause ? ((await readCauses(store.db, dlq.id, [cause]))[0]?.open ?? 0) : (copy?.open ?? 0)
}

interface Found {
  hits: Hits[]
  total: number
  totalIsExact: boolean
  nextCursor: string | null
}

async function findPage(context: Context, place: Place, query: Query, fromId: number, limit: number): Promise<Found> {
  const known = await knownTotal(context, place, query)
  const startedMs = performance.now()
  const hits: Hits[] = []
  let [count, next]: [number, number | null] = [0, null]
  const outOfTime = (): boolean =>
    performance.now() - startedMs >
    (next !== null ? SEARCH_MS.withPage : count > 0 ? SEARCH_MS.withAny : SEARCH_MS.withNone)
  const found = (exact: boolean): Found => ({
    hits,
    total: known ?? count,
    totalIsExact: exact,
    nextCursor: next === null ? null : String(next),
  })

  for await (const { chunk, slots } of findLetters(context, place, query, { fromId })) {
    const room = Math.max(0, limit - count)
    if (room > 0 && slots.length > 0) hits.push({ chunk, slots: slots.slice(0, room) })
    if (slots.length > room) next ??= letterId(chunk.id, slots[room] ?? 0)
    count += slots.length
    if (known !== null && next !== null) return found(true)
    if (known !== null || !outOfTime()) continue
    next ??= letterId(chunk.id + 1, 0)
    return found(false)
  }
  if (known !== null || fromId === 0) return found(true)
  // The total also counts the pages before this one.
  for await (const { chunk, slots } of findLetters(context, place, query)) {
    if (letterId(chunk.id, 0) >= fromId) break
    count += slots.filter((slot) => letterId(chunk.id, slot) < fromId).length
    if (outOfTime()) return found(false)
  }
  return found(true)
}

export const listMessages = defineService({
  summary: "List or search the dead letters in a DLQ's copy, in the order they were read",
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id, ...filters, state: z.enum(['open', 'any']).default('open'), ...paging }),
  output: messagePageView,
  async run(context, { id: dlqId, limit, cursor, ...query }) {
    const place = await requireDlq(context, dlqId)
    if (!place.copy) return { items: [], total: 0, nextCursor: null, totalIsExact: true, scanned: false }
    await context.noteLook(dlqEntry('view', place))
    const { hits, ...page } = await findPage(context, place, query, Number(cursor ?? 0), limit)
    const items: MessageView[] = []
    for await (const letters of openHits(context, place, hits)) {
      items.push(...letters.map((stored) => presentMessage(stored, place.policy)))
    }
    return { items, ...page, scanned: true }
  },
})

export async function requireMessage(context: Context, place: Place, letter: number): Promise<Stored> {
  const { dlq, copy } = place
  const chunk = copy && (await readChunksOf(context.store.db, dlq.id, [letter])).get(chunkOf(letter))
  const slot = slotOf(letter)
  const hits = chunk && slot < chunk.states.length ? [{ chunk, slots: [slot] }] : []
  for await (const [stored] of openHits(context, place, hits)) if (stored) return stored
  throw new UserError('not-found', "There is no such dead letter in this DLQ's copy. It may have expired.")
}

/** By its offset where it has one, since its id means nothing once the copy has expired. */
function messageEntry(verb: string, place: Place, { chunk, slot }: Stored): AuditEntry {
  const { partition, offset } = positionOf(chunk, slot)
  const which = offset === null ? `Message ${letterId(chunk.id, slot)}` : `Partition ${partition}, offset ${offset}`
  const entry = dlqEntry(verb, place)
  return { ...entry, subject: `${which} of ${entry.subject}` }
}

export const getMessage = defineService({
  summary: 'One dead letter, decoded, with its secrets masked',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id, messageId }),
  output: messageDetailView,
  async run(context, input) {
    const place = await requireDlq(context, input.id)
    const stored = await requireMessage(context, place, input.messageId)
    await context.noteLook(messageEntry('view-message', place, stored))
    return presentWholeMessage(stored, place.policy)
  },
})

export const unmaskMessage = defineService({
  summary: 'One dead letter with its secrets showing. It needs the right to unmask, and each call is audited',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id, messageId }),
  output: messageDetailView,
  async run(context, input) {
    const place = requireUnmasked(context, await requireDlq(context, input.id))
    const stored = await requireMessage(context, place, input.messageId)
    await context.change(messageEntry('unmask', place, stored), async () => {})
    return presentWholeMessage(stored, place.policy)
  },
})
