import type { Outcome, Redrive, Selected } from '../brokers/dead-letter-access.ts'
import { chunkOf, factsOf, STATE, slotOf } from '../dead-letters/chunk.ts'
import { applyEdit } from '../dead-letters/edit.ts'
import type { Facts } from '../dead-letters/facts.ts'
import { isPending, refusalOf, targetOf } from '../dead-letters/job.ts'
import type { Target } from '../dead-letters/message.ts'
import { deliveryRewrite, type Rewrite, recordRewrite } from '../dead-letters/plan.ts'
import { followPointer } from '../dead-letters/pointer.ts'
import { readChunksOf } from '../store/dead-letters.ts'
import { insertArchived, toArchive } from '../store/dead-letters-archive.ts'
import type { Job } from '../store/jobs.ts'
import { type JobPage, PAGE_SIZE, type Recorded, recordOutcomes, walkPages } from '../store/jobs-pages.ts'
import type { Db } from '../store/store.ts'
import type { Site } from './jobs-site.ts'

interface Plan {
  target: Target
  rewrite: Rewrite
  pointer?: boolean
}

const NO_ORIGIN = 'It does not say where it came from. Re-drive it with a target.'
const DEALT_WITH = 'Another job had already dealt with it.'
const GONE = 'It is no longer in the DLQ.'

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
    const chunks = await readChunksOf(site.store.db, site.dlqId, ids)
    if (discarding) {
      for await (const block of toArchive(site.store.db, page, chunks))
        await site.write((tx) => insertArchived(tx, job.id, block))
    }
    const shared = new Map<Facts, Plan | string | null>()
    const [selected, plans, settled]: [Selected[], Plan[], Recorded[]] = [[], [], []]
    for (const [at, id] of ids.entries()) {
      if (!isPending(results[at])) continue
      const place = number * PAGE_SIZE + at
      const chunk = chunks.get(chunkOf(id))
      const state = chunk?.states[slotOf(id)]
      if (!chunk || state === STATE.gone) settled.push({ place, result: 'missing', reason: GONE })
      else if (state !== STATE.open) settled.push({ place, result: 'skipped', reason: DEALT_WITH })
      else {
        const facts = factsOf(chunk.entries, slotOf(id))
        const plan = discarding ? null : (shared.get(facts) ?? planFor(facts))
        shared.set(facts, plan)
        if (typeof plan === 'string') settled.push({ place, result: 'failed', reason: plan })
        else {
          if (plan) plans[at] = plan
          selected.push({ id: place, ref: chunk.entries.refs[slotOf(id)] as string })
        }
      }
    }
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
  if (outcome.result === 'missing') return { place, result: 'missing', reason: GONE }
  return { place, result: outcome.result === 'sent' ? 'succeeded' : 'confirmed' }
}
