import { jobEntry } from '../../access/audit-entries.ts'
import type { Survey } from '../../brokers/dead-letter-access.ts'
import { withBroker } from '../../brokers/open.ts'
import { causeTitle } from '../../dead-letters/cause.ts'
import { factsOf, letterId } from '../../dead-letters/chunk.ts'
import type { Facts } from '../../dead-letters/facts.ts'
import type { JobKind, Order } from '../../dead-letters/job.ts'
import type { Message } from '../../dead-letters/message.ts'
import { counted, type Preview, type Warning } from '../../dead-letters/preview.ts'
import { UserError } from '../../errors.ts'
import { formatCount } from '../../lag/words.ts'
import { insertArchived } from '../../store/dead-letters/archive.ts'
import { readCauses } from '../../store/dead-letters/causes.ts'
import { updateCopy } from '../../store/dead-letters/dlqs.ts'
import { insertPage, PAGE_SIZE, type PageLetters } from '../../store/dead-letters/job-pages.ts'
import { createJob, deleteJob, type Job, readJob, updateJob } from '../../store/dead-letters/jobs.ts'
import { positionOf } from '../../store/dead-letters/letters.ts'
import type { Context } from '../service.ts'
import type { Selection } from './input.ts'
import { createLaterCheck, type LaterCheck } from './later.ts'
import type { Place } from './place.ts'
import { refreshCopy } from './refresh.ts'
import { keepingKeyOrder, selected } from './selected.ts'

/** What a preview is told of the selection as it is frozen. */
interface Frozen {
  total: number
  /** In words. What follows a colon tells of the messages themselves. */
  selection: string
  warnings: Warning[]
}

export interface Freezing {
  kind: JobKind
  order: Order
  select: Selection
  skipDuplicates?: boolean
  skipSuperseded?: boolean
  survey: Survey
  /** Told of each group of selected dead letters that share their facts. */
  tally?(facts: Facts, count: number): Promise<void>
  /** The one dead letter that the job edits, to be kept with it. */
  original?: Message
  preview(frozen: Frozen): Promise<Preview>
}

const MOST_IDS_COMPARED = 250_000

/** Makes a job in state `preview` that will act on exactly the dead letters that match now. */
export async function freezeJob(context: Context, place: Place, freezing: Freezing): Promise<Job> {
  const { store, actor, nowMs } = context
  const { kind, order, select } = freezing
  const dlqId = place.dlq.id
  const warnings = await refreshCopy(context, place, freezing)
  const draft = await store.write((tx) =>
    createJob(tx, { dlqId, kind, order, createdBy: actor.name, createdAtMs: nowMs }),
  )
  try {
    const { total, notes } = await withBroker(place.source, ({ deadLetters: { log } }) =>
      writePages(
        context,
        place,
        draft.id,
        freezing,
        log && kind === 'redrive' ? createLaterCheck(context, place, log) : null,
      ),
    )
    if (total === 0)
      notes.push({ code: 'nothing-selected', message: 'No open dead letter matches, so this job would do nothing.' })
    const reading = freezing.survey.warnings.map((message) => ({ code: 'reading', message }))
    const selection = await inWords(context, place, select)
    const preview = await freezing.preview({ total, selection, warnings: [...notes, ...warnings, ...reading] })
    const entry = jobEntry(draft, 'preview', { total, target: order.target, note: order.note })
    return await context.change(entry, async (tx) => {
      await updateJob(tx, draft.id, { state: 'preview', total, order, preview, guarantee: preview.guarantee })
      if (freezing.original)
        await insertArchived(tx, draft.id, { first: 0, places: [0], messages: [freezing.original] })
      await updateCopy(tx, dlqId, { askedAtMs: nowMs })
      return (await readJob(tx, draft.id)) as Job
    })
  } catch (error) {
    await store.write((tx) => deleteJob(tx, draft.id))
    throw error
  }
}

async function writePages(
  context: Context,
  place: Place,
  jobId: string,
  freezing: Freezing,
  later: LaterCheck | null,
): Promise<{ total: number; notes: Warning[] }> {
  const notes: Warning[] = []
  const publishedIds = new Set<string>()
  const pages: PageLetters[] = []
  const found = selected(context, place, freezing.select, notes)
  let [total, written, duplicates] = [0, 0, 0]
  const flush = (count: number): Promise<void> =>
    context.store.write(async (tx) => {
      for (const page of pages.splice(0, count)) await insertPage(tx, jobId, written++, page)
    })

  for await (const { chunk, slots } of later ? keepingKeyOrder(context, found) : found) {
    const sharing = new Map<Facts, number>()
    const superseded = await later?.superseded({ chunk, slots })
    for (const slot of slots) {
      if (freezing.skipSuperseded && superseded?.has(slot)) continue
      const publishedId = chunk.entries.publishedIds[slot]
      const duplicate = publishedId && publishedIds.has(publishedId)
      if (duplicate) duplicates++
      if (duplicate && freezing.skipDuplicates) continue
      if (publishedId && publishedIds.size < MOST_IDS_COMPARED) publishedIds.add(publishedId)
      if (total++ % PAGE_SIZE === 0) pages.push({ version: 1, ids: [], positions: '' })
      const page = pages.at(-1) as PageLetters
      const { partition, offset } = positionOf(chunk, slot)
      page.ids.push(letterId(chunk.id, slot))
      if (offset !== null) page.positions += `${partition}:${offset} `
      const facts = factsOf(chunk.entries, slot)
      sharing.set(facts, (sharing.get(facts) ?? 0) + 1)
    }
    for (const [facts, count] of sharing) await freezing.tally?.(facts, count)
    if (pages.length > 10) await flush(10)
  }
  await flush(pages.length)
  if (duplicates > 0 && freezing.kind === 'redrive') {
    const fate = freezing.skipDuplicates ? 'Left out: ' : 'Duplicates, which `skipDuplicates` leaves out: '
    const bound =
      publishedIds.size < MOST_IDS_COMPARED
        ? ''
        : ` Only the first ${formatCount(MOST_IDS_COMPARED)} ids were compared.`
    notes.push({
      code: 'duplicates',
      message: `${fate}${counted(duplicates)} with the message id of an earlier one.${bound}`,
    })
  }
  return { total, notes: [...notes, ...(later?.warnings(freezing.skipSuperseded ?? false) ?? [])] }
}

async function inWords({ store }: Context, { dlq, policy }: Place, select: Selection): Promise<string> {
  const { ids, all: _all, cause: causeId, ...filters } = select
  if (ids) return 'Chosen by hand'
  const [cause] = causeId ? await readCauses(store.db, dlq.id, [causeId]) : []
  if (causeId && !cause) {
    throw new UserError('invalid', `This DLQ has no cause ${causeId}. Take its id from the DLQ's list of causes.`)
  }
  const terms = Object.entries({ cause: cause && causeTitle(cause), ...filters })
    .filter(([, value]) => value)
    .map(([name, value = '']) => `${name === 'q' ? 'text' : name} "${policy.masker.mask(value)}"`)
  return terms.length > 0 ? `All that match: ${terms.join(', ')}` : 'All open dead letters'
}
