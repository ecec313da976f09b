import { buildChunks, letterId, type Read, STATE } from '../dead-letters/chunk.ts'
import { createExaminer } from '../dead-letters/facts.ts'
import type { DeadLetter } from '../dead-letters/message.ts'
import { type CauseChanges, changeCauses, noteChange, readCauses } from '../store/causes.ts'
import { closeLetters, insertChunks, walkChunks } from '../store/dead-letters.ts'
import { type DlqCopy, readCopy, updateCopy } from '../store/dlqs.ts'
import { countReturns, type Job, updateJob } from '../store/jobs.ts'
import type { Db } from '../store/store.ts'
import type { Ending } from './jobs.ts'
import { createGuard } from './jobs-guard.ts'
import { isAskedToStop, type Site } from './jobs-site.ts'
import { advance, currentCopy, makeRoom, reachedEnd, unsettled } from './scan-copy.ts'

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
  const examine = createExaminer(policy.reader, policy.masker, causeIds)
  // A queue is read from its head each time. Matching by content keeps the ids that people and jobs already hold.
  const unmet = log ? new Map<string, number[]>() : await openByRef(site)
  let found = log ? copy.open : 0
  let [stopped, full] = [false, false]

  const hasRoom = async (): Promise<boolean> => {
    full ||= copy.bytes >= policy.maxCopyBytes && !(await makeRoom(site, copy))
    return !full
  }

  const end = await site.access.scan(site.address, {
    jobId: reading.jobId,
    allowRotation: reading.allowRotation,
    signal,
    cursor: copy.cursor,
    async allowance() {
      stopped = signal.aborted || !(await reading.goOn())
      // A queue is read on when the copy is full, since that is how what has left it comes to light.
      if (stopped || (log && !(await hasRoom()))) return 0
      return full ? BATCH : Math.min(BATCH, Math.max(10, Math.ceil((policy.maxCopyBytes - copy.bytes) / GUESSED_BYTES)))
    },
    async keep(letters, cursor) {
      const fresh = log
        ? await unsettled(site, letters)
        : letters.filter(({ ref }) => unmet.get(ref)?.shift() === undefined)
      const kept: DeadLetter[] = log || fresh.length === 0 || (await hasRoom()) ? fresh : []
      const decoded = policy.reader.hasRegistry
        ? await Promise.all(kept.map(({ message }) => site.decode(message)))
        : []
      const save = prepareToSave(
        copy,
        kept.map((letter, at) => ({ letter, ...examine(letter.message, decoded[at]?.message) })),
      )
      found += log ? kept.length : letters.length
      await site.write(async (tx) => {
        await save(tx)
        if (log) await updateCopy(tx, dlqId, { cursor, readTo: advance(copy, letters) })
        await reading.progressed?.(tx, found)
      })
    },
  })
  if (stopped) return { stopped, partial: null, missedTail: true }

  if (reading.sweep && end.partial === null) await closeUnmet(site, [...unmet.values()].flat())
  const limit = `The copy has reached its limit of ${policy.maxCopyBytes / 2 ** 20} MB. Re-drive or discard some, or raise maxCopyMegabytes.`
  const partial = full ? limit : end.partial
  const readTo = log && partial === null ? reachedEnd(copy, log) : undefined
  await site.write((tx) => updateCopy(tx, dlqId, { partial, readTo, scannedAtMs: Date.now() }))
  return { stopped, partial, missedTail: full || (!log && partial !== null) }
}

/** Does the slow part now, so that the transaction stays short. */
function prepareToSave(copy: DlqCopy, reads: Read[]): (tx: Db) => Promise<void> {
  const chunks = buildChunks(reads)
  const causes: CauseChanges = new Map()
  const returns = new Map<string, number>()
  for (const { facts, cause, failedAtMs, redrivenBy } of reads) {
    noteChange(causes, facts.causeId, failedAtMs, cause)
    if (redrivenBy) returns.set(redrivenBy, (returns.get(redrivenBy) ?? 0) + 1)
  }
  return async (tx) => {
    copy.bytes += await insertChunks(tx, copy.dlqId, chunks)
    await changeCauses(tx, copy.dlqId, causes, 1, copy.scannedAtMs === null ? null : Date.now())
    await countReturns(tx, returns)
  }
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
