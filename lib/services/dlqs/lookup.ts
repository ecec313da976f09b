import { z } from 'zod'
import { nameOf } from '../../dead-letters/policy.ts'
import { readCopies } from '../../store/dead-letters/dlqs.ts'
import { defineService } from '../service.ts'
import { findLetters, openHits } from './find.ts'
import { dlqEntry, keptCopy, requireDlq } from './place.ts'
import { presentMessage } from './present.ts'
import { messageView } from './view.ts'

const MOST_FOUND = 100
const LOOK_MS = 20_000

const found = messageView.extend({ dlqId: z.string(), dlqName: z.string(), source: z.string() })

export const lookUpMessages = defineService({
  summary: 'Look for a correlation, trace or message id, or any text, in the copies of all DLQs',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ q: z.string().trim().min(3).max(1000) }),
  output: z.object({
    items: z.array(found).describe('Those that have been dealt with too'),
    total: z.number(),
    nextCursor: z.null(),
    totalIsExact: z.boolean().describe(`False when it stopped at ${MOST_FOUND}, or for time`),
    unscanned: z
      .array(z.string())
      .describe('The ids of DLQs that hold messages and could not be searched, having no copy'),
  }),
  async run(context, { q }) {
    const copies = await readCopies(context.store.db)
    const dlqs = (await context.snapshots.all()).flatMap(({ head }) => head.dlqs)
    const unscanned = dlqs.filter((dlq) => dlq.depth !== 0 && !keptCopy(copies.get(dlq.id), dlq)).map(({ id }) => id)
    const bytesOf = (id: string): number => copies.get(id)?.bytes ?? 0
    // Smallest first, so that one huge DLQ does not use up the time.
    const scanned = dlqs
      .filter((dlq) => keptCopy(copies.get(dlq.id), dlq))
      .sort((a, b) => bytesOf(a.id) - bytesOf(b.id))
    const items: z.infer<typeof found>[] = []
    const answer = { items, nextCursor: null, unscanned }
    for (const { id: dlqId, address } of scanned) {
      const place = await requireDlq(context, dlqId)
      const where = { dlqId, dlqName: nameOf(address), source: place.source.name }
      for await (const hits of findLetters(context, place, { q, state: 'any' })) {
        if (hits.slots.length > 0) await context.noteLook(dlqEntry('view', place))
        const room = MOST_FOUND - items.length
        for await (const letters of openHits(context, place, [{ ...hits, slots: hits.slots.slice(0, room) }])) {
          items.push(...letters.map((stored) => ({ ...presentMessage(stored, place.policy), ...where })))
        }
        if (hits.slots.length > room || Date.now() - context.nowMs > LOOK_MS)
          return { ...answer, total: items.length, totalIsExact: false }
      }
    }
    return { ...answer, total: items.length, totalIsExact: true }
  },
})
