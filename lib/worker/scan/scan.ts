import { letterId, STATE } from '../../dead-letters/chunk.ts'
import { createExaminer } from '../../dead-letters/facts.ts'
import { readCauses } from '../../store/dead-letters/causes.ts'
import { readCopy, updateCopy } from '../../store/dead-letters/dlqs.ts'
import { type Job, updateJob } from '../../store/dead-letters/jobs.ts'
import { closeLetters, walkChunks } from '../../store/dead-letters/letters.ts'
import type { Db } from '../../store/store.ts'
import { createGuard } from '../jobs/guard.ts'
import type { Ending } from '../jobs/jobs.ts'
import { isAskedToStop, type Site } from '../jobs/site.ts'
import { advance, currentCopy, makeRoom, reachedEnd, unsettledFilter } from './copy.ts'
import { createPile } from './pile.ts'

export interface Reading {
  jobId: string
  allowRotation: boolean
  /** Asked before each batch. */
  goOn(): Promise<boolean>
  /** In the transaction that stores a batch. `found` is how many dead letters the DLQ is so far known to hold. */
  progressed?(tx: Db, found: number): Promise<void>
  /** Whether to close the dead letters that a whole pass over a queue did not meet. */
  sweep?: boolean
}

export interface ReadEnd {
  stopped: boolean
  partial: string | null
  /** Whether new dead letters may have been left out. */
  missedTail: boolean
}

export const BATCH = 5000
const GUESSED_BYTES = 500
const BYTES_PER_WRITE = 4 * 2 ** 20

export async function runScan(site: Site, job: Job): Promise<Ending> {
  const guard = createGuard(site, job)
  const { stopped, partial } = await readIntoCopy(site, {
    jobId: job.id,
    allowRotation: job.order.allowRotation,
    sweep: true,
    async goOn() {
      if (await isAskedToStop(site, job)) return false
      await guard.beforeTaking()
      return true
    },
    async progressed(tx, found) {
      await guard.progressed(tx)
      await updateJob(tx, job.id, { succeeded: found, total: Math.max(found, job.total), reason: null })
    },
  })
  await guard.settled()
  if (stopped || !(await sweepCompacted(site, job))) return null
  await site.write(async (tx) => {
    const open = (await readCopy(tx, site.dlqId))?.open ?? 0
    await updateJob(tx, job.id, { succeeded: open, total: open })
    await updateCopy(tx, site.dlqId, { askedAtMs: Date.now() })
  })
  return { state: 'done', reason: partial && `Only part of the DLQ was read. ${partial}` }
}

/** Compaction takes records from the middle of a log, which only reading it all again shows. False if stopped. */
async function sweepCompacted(site: Site, job: Job): Promise<boolean> {
  const { access, address, signal } = site
  const facts = 'topic' in address ? await access.describeTarget({ ...address, partition: null }, signal) : null
  if (!facts?.exists || !facts.compacted) return true
  const unmet = await openByRef(site)
  const { partial } = await access.scan(address, {
    jobId: job.id,
    allowRotation: false,
    signal,
    cursor: null,
    allowance: async () => ((await isAskedToStop(site, job)) ? 0 : BATCH),
    async keep(letters) {
      for (const { ref } of letters) unmet.delete(ref)
    },
  })
  if (partial === null) await closeUnmet(site, [...unmet.values()].flat())
  return !(await isAskedToStop(site, job))
}

/** Adds to the copy what the DLQ holds and the copy does not. */
export async function readIntoCopy(site: Site, reading: Reading): Promise<ReadEnd> {
  const { store, dlqId, policy, signal } = site
  const { copy, log } = await currentCopy(site, true)
  const causeIds = (await readCauses(store.db, dlqId)).map(({ id }) => id)
  const pile = createPile(copy, createExaminer(policy.reader, policy.masker, causeIds))
  const unsettled = unsettledFilter(site)
  // A queue is read from its head each time. Matching by content keeps the ids that people and jobs already hold.
  const unmet = log ? new Map<string, number[]>() : await openByRef(site)
  let found = log ? copy.open : 0
  let [stopped, full] = [false, false]

  const roomBytes = (): number => Math.max(0, policy.maxCopyBytes - copy.bytes)
  const hasRoom = async (): Promise<boolean> => {
    full ||= roomBytes() === 0 && !(await makeRoom(site, copy))
    return !full
  }

  let unsaved: { cursor: string | null } | null = null
  let savedAny = false
  async function save(): Promise<void> {
    if (!unsaved) return
    const [{ cursor }, savePile] = [unsaved, pile.take()]
    ;[unsaved, savedAny] = [null, true]
    await site.write(async (tx) => {
      await savePile(tx)
      if (log) await updateCopy(tx, dlqId, { cursor, readTo: copy.readTo })
      await reading.progressed?.(tx, found)
    })
  }

  const end = await site.access.scan(site.address, {
    jobId: reading.jobId,
    allowRotation: reading.allowRotation,
    signal,
    cursor: copy.cursor,
    async allowance() {
      await save()
      stopped = signal.aborted || !(await reading.goOn())
      // A queue is read on when the copy is full, since that is how what has left it comes to light.
      if (stopped || (log && !(await hasRoom()))) return 0
      return full ? BATCH : Math.min(BATCH, Math.max(10, Math.ceil(roomBytes() / GUESSED_BYTES)))
    },
    async keep(letters, cursor) {
      const fresh = log ? await unsettled(letters) : letters.filter(({ ref }) => unmet.get(ref)?.shift() === undefined)
      const kept = log || fresh.length === 0 || (await hasRoom()) ? fresh : []
      const decoded = policy.reader.hasRegistry
        ? await Promise.all(kept.map(({ message }) => site.decode(message)))
        : []
      for (const [at, letter] of kept.entries()) pile.add(letter, decoded[at]?.message)
      found += log ? fresh.length : letters.length
      if (log) advance(copy, letters)
      unsaved = { cursor }
      // The first batch is stored at once, which tells the guard against crash loops that this pass got somewhere.
      if (!savedAny || pile.bytes() > Math.min(BYTES_PER_WRITE, roomBytes())) await save()
    },
  })
  await save()
  if (stopped) return { stopped, partial: null, missedTail: true }

  if (reading.sweep && end.partial === null) await closeUnmet(site, [...unmet.values()].flat())
  const limit = `The copy has reached its limit of ${policy.maxCopyBytes / 2 ** 20} MB. Re-drive or discard some, or raise maxCopyMegabytes.`
  const partial = full ? limit : end.partial
  const readTo = log && partial === null ? reachedEnd(copy, log) : undefined
  await site.write((tx) => updateCopy(tx, dlqId, { partial, readTo, scannedAtMs: Date.now() }))
  return { stopped, partial, missedTail: full || (!log && partial !== null) }
}

async function openByRef({ store, dlqId }: Site): Promise<Map<string, number[]>> {
  const ids = new Map<string, number[]>()
  for await (const chunks of walkChunks(store.db, dlqId, { open: true })) {
    for (const { id, states, entries } of chunks) {
      for (const [slot, ref] of entries.refs.entries()) {
        if (states[slot] === STATE.open && !ids.get(ref)?.push(letterId(id, slot))) ids.set(ref, [letterId(id, slot)])
      }
    }
  }
  return ids
}

async function closeUnmet(site: Site, ids: number[]): Promise<void> {
  for (let from = 0; from < ids.length; from += BATCH) {
    await site.write((tx) => closeLetters(tx, site.dlqId, ids.slice(from, from + BATCH), 'gone'))
  }
}
