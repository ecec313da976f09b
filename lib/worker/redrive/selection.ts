import type { Outcome, Redrive, Selected } from '../../brokers/dead-letter-access.ts'
import { chunkOf, factsOf, STATE, slotOf } from '../../dead-letters/chunk.ts'
import { applyEdit } from '../../dead-letters/edit.ts'
import type { Facts } from '../../dead-letters/facts.ts'
import { isPending, refusalOf, targetOf } from '../../dead-letters/job.ts'
import type { Target } from '../../dead-letters/message.ts'
import { deliveryRewrite, type Rewrite, recordRewrite } from '../../dead-letters/plan.ts'
import { followPointer } from '../../dead-letters/pointer.ts'
import { insertArchived, toArchive } from '../../store/dead-letters/archive.ts'
import {
  type JobPage,
  PAGE_SIZE,
  type Recorded,
  recordOutcomes,
  walkPages,
} from '../../store/dead-letters/job-pages.ts'
import type { Job } from '../../store/dead-letters/jobs.ts'
import { chunksNumbered } from '../../store/dead-letters/letters.ts'
import type { Db } from '../../store/store.ts'
import type { Site } from '../jobs/site.ts'

interface Plan {
  target: Target
  rewrite: Rewrite
  pointer?: boolean
}

const NO_ORIGIN = 'It does not say where it came from. Re-drive it with a target.'
const DEALT_WITH = 'Another job had already dealt with it.'
const MISSING = { result: 'missing', reason: 'It is no longer in the DLQ.' } as const

/** A job's frozen selection, as one pass of a broker's adapter takes it. `recorded` runs as outcomes are stored. */
export function selectionFor(
  site: Site,
  job: Job,
  recorded: (tx: Db, sent: number) => Promise<void>,
): Pick<Redrive, 'pending' | 'prepare' | 'record'> {
  /** Only the pages that have something left to send, so that memory does not grow with the job. */
  const loaded = new Map<number, { ids: number[]; plans: Plan[]; left: number }>()

  const discarding = job.kind === 'discard'
  const { edit } = job.order

  function planFor(facts: Facts): Plan | string {
    const target = targetOf(facts.origin, job.order)
    const refusal = refusalOf(facts, job.order)
    if (refusal || !target) return refusal ?? NO_ORIGIN
    return {
      target,
      pointer: facts.pointer,
      rewrite: 'topic' in target ? recordRewrite(facts) : deliveryRewrite(facts, target.queue, site.policy.reader),
    }
  }

  /** Gives what can be sent, and settles the rest. Checking each one's state here is what makes two jobs send it once. */
  async function load(page: JobPage): Promise<Selected[]> {
    const {
      number,
      results,
      letters: { ids },
    } = page
    const placeAt = (at: number): number => number * PAGE_SIZE + at
    const byChunk = Map.groupBy(ids.keys(), (at) => chunkOf(ids[at] as number))
    /** By index in the page: the ref of a letter that can be sent, or else its outcome. */
    const found = new Array<string | Omit<Recorded, 'place'>>(ids.length).fill(MISSING)
    const plans = new Array<Plan>(ids.length)
    for await (const chunk of chunksNumbered(site.store.db, site.dlqId, byChunk.keys())) {
      const slots = (byChunk.get(chunk.id) ?? []).map((at) => ({ at, slot: slotOf(ids[at] as number) }))
      const shared = new Map<Facts, Plan | string | null>()
      for (const { at, slot } of slots) {
        if (chunk.states[slot] !== STATE.open) {
          if (chunk.states[slot] !== STATE.gone) found[at] = { result: 'skipped', reason: DEALT_WITH }
          continue
        }
        const facts = factsOf(chunk.entries, slot)
        const plan = discarding ? null : (shared.get(facts) ?? planFor(facts))
        shared.set(facts, plan)
        found[at] = typeof plan === 'string' ? { result: 'failed', reason: plan } : (chunk.entries.refs[slot] as string)
        if (plan && typeof plan !== 'string') plans[at] = plan
      }
      const block =
        discarding &&
        (await toArchive(
          site.store.db,
          chunk,
          slots.map(({ at, slot }) => ({ place: placeAt(at), slot })),
        ))
      if (block) await site.write((tx) => insertArchived(tx, job.id, block))
    }
    const [selected, settled]: [Selected[], Recorded[]] = [[], []]
    found.forEach((each, at) => {
      if (!isPending(results[at])) return
      if (typeof each === 'string') selected.push({ id: placeAt(at), ref: each })
      else settled.push({ place: placeAt(at), ...each })
    })
    if (settled.length > 0) await site.write((tx) => recordOutcomes(tx, job, settled))
    if (selected.length > 0) loaded.set(number, { ids, plans, left: selected.length })
    return selected
  }

  return {
    async *pending() {
      for await (const page of walkPages(site.store.db, job.id, 0, ['pending', 'confirmed'])) yield await load(page)
    },
    prepare({ message }, { id: place }) {
      const page = loaded.get(Math.floor(place / PAGE_SIZE))
      const plan = page?.plans[place % PAGE_SIZE]
      if (!page || !plan) throw new Error(`Dead letter ${place} of the job is not pending`)
      const redriveId = `${job.id}.${page.ids[place % PAGE_SIZE]}`
      if (plan.pointer) return { target: plan.target, ...followPointer(message, redriveId, site.policy.reader) }
      const rewritten = plan.rewrite(message, redriveId)
      return { target: plan.target, message: edit ? applyEdit(rewritten, edit) : rewritten }
    },
    async record(outcomes) {
      let sent = 0
      for (const { id, result } of outcomes) {
        const page = loaded.get(Math.floor(id / PAGE_SIZE))
        if (page && result !== 'confirmed' && --page.left === 0) loaded.delete(Math.floor(id / PAGE_SIZE))
        if (result === 'sent') sent++
      }
      await site.write(async (tx) => {
        await recordOutcomes(tx, job, outcomes.map(asRecorded))
        await recorded(tx, sent)
      })
    },
  }
}

function asRecorded(outcome: Outcome): Recorded {
  const place = outcome.id
  if (outcome.result === 'failed') return { place, result: 'failed', reason: outcome.reason }
  if (outcome.result === 'missing') return { place, ...MISSING }
  return { place, result: outcome.result === 'sent' ? 'succeeded' : 'confirmed' }
}
