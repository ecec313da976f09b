import { slotOf } from '../../dead-letters/chunk.ts'
import type { DeadLetter } from '../../dead-letters/message.ts'
import {
  createCopy,
  type DlqCopy,
  deleteCopy,
  forgetSettled,
  type Offsets,
  readCopy,
  readSettled,
  updateCopy,
} from '../../store/dead-letters/dlqs.ts'
import { cancelWaitingJobs, hasUnfinishedSelection } from '../../store/dead-letters/jobs.ts'
import { closeLetters, dropSomeChunks, openIds, walkChunks } from '../../store/dead-letters/letters.ts'
import type { DlqEntry } from '../../store/snapshot.ts'
import type { DlqWorker, Site } from '../jobs/site.ts'
import { storedLog } from '../poll-dlqs.ts'

export type Log = NonNullable<DlqEntry['log']>

/**
 * The DLQ's copy, made if need be, with what retention has deleted taken out. Unless `keeping`, it is only a count.
 * `log` is null for a queue.
 */
export async function currentCopy(site: Site, keeping: boolean): Promise<{ copy: DlqCopy; log: Log | null }> {
  const { store, dlqId, source, policy } = site
  const log = await logOf(site)
  const stored = await readCopy(store.db, dlqId)
  const outdated = stored && (await whyOutdated(site, stored, log, keeping))
  if (stored && outdated) await dropCopy(site, stored, outdated)
  if (stored && !outdated) return { copy: log ? await trim(site, stored, log) : stored, log }
  const fresh = { dlqId, source, logId: log?.id ?? null, fingerprint: policy.fingerprint, trimmedTo: startsOf(log) }
  const askedAtMs = keeping ? (stored?.askedAtMs ?? Date.now()) : null
  return { copy: await site.write((tx) => createCopy(tx, { ...fresh, askedAtMs })), log }
}

/** As it is now: since the last poll it may have been trimmed, or deleted and created again. */
async function logOf({ access, address, signal }: Site): Promise<Log | null> {
  const extent = 'topic' in address && (await access.log?.extent(address.topic, signal))
  return extent ? storedLog(extent) : null
}

async function whyOutdated(site: Site, copy: DlqCopy, log: Log | null, keeping: boolean): Promise<string | null> {
  if (copy.logId !== (log?.id ?? null)) return 'The DLQ was deleted and created again.'
  // A count cannot say how many of its records retention took.
  if (copy.askedAtMs === null) return keeping || shortened(copy, log).length > 0 ? 'The DLQ is read again.' : null
  const changed =
    copy.fingerprint !== site.policy.fingerprint && !(await hasUnfinishedSelection(site.store.db, copy.dlqId))
  return changed ? SETTINGS_CHANGED : null
}

export const SETTINGS_CHANGED = "The source's dead-letter settings changed. Preview it again."

export async function dropCopy(worker: DlqWorker, copy: DlqCopy, why: string): Promise<void> {
  await worker.write((tx) => cancelWaitingJobs(tx, copy.dlqId, why, Date.now()))
  // From here on it matches no settings, so a drop that is cut off is finished by the next pass.
  await worker.write((tx) => updateCopy(tx, copy.dlqId, { fingerprint: '' }))
  while (await worker.write((tx) => dropSomeChunks(tx, copy, {}))) worker.signal.throwIfAborted()
  await worker.write((tx) => deleteCopy(tx, copy.dlqId))
}

/** Drops what has been dealt with, and says whether the copy is then below its limit. */
export async function makeRoom(site: Site, copy: DlqCopy): Promise<boolean> {
  while (await site.write((tx) => dropSomeChunks(tx, copy, { open: 0 }))) site.signal.throwIfAborted()
  copy.bytes = (await readCopy(site.store.db, copy.dlqId))?.bytes ?? 0
  return copy.bytes < site.policy.maxCopyBytes
}

function startsOf(log: Log | null): Offsets {
  return Object.fromEntries(log?.partitions.map(({ id, start }) => [id, start]) ?? [])
}

/** The partitions whose start has moved since the copy last allowed for it. */
export function shortened(copy: DlqCopy, log: Log | null): Log['partitions'] {
  return log?.partitions.filter(({ id, start }) => BigInt(start) > BigInt(copy.trimmedTo[id] ?? 0)) ?? []
}

async function trim(site: Site, copy: DlqCopy, log: Log): Promise<DlqCopy> {
  const { store, dlqId } = site
  const moved = shortened(copy, log)
  for (const { id: partition, start } of moved) {
    const below = BigInt(start)
    const wholly = { partition, lastOffset: { lt: below } }
    while (await site.write((tx) => dropSomeChunks(tx, { dlqId, logId: null }, wholly))) site.signal.throwIfAborted()
    for await (const chunks of walkChunks(store.db, dlqId, { open: true, partition, belowOffset: below })) {
      const deleted = chunks.flatMap((chunk) =>
        openIds(chunk).filter((id) => chunk.firstOffset + BigInt(chunk.entries.offsets[slotOf(id)] ?? 0) < below),
      )
      await site.write((tx) => closeLetters(tx, dlqId, deleted, 'gone'))
    }
    await site.write((tx) => forgetSettled(tx, dlqId, partition, below))
  }
  if (moved.length === 0) return copy
  await site.write((tx) => updateCopy(tx, dlqId, { trimmedTo: { ...copy.trimmedTo, ...startsOf(log) } }))
  return (await readCopy(store.db, dlqId)) as DlqCopy
}

/** How far ahead the ranges that were dealt with are read. */
const SETTLED_WINDOW = 20_000n

/** Gives a filter for the records that no job has dealt with under an earlier copy. Each partition's must come in order. */
export function unsettledFilter({ store, dlqId }: Site): (letters: DeadLetter[]) => Promise<DeadLetter[]> {
  let known = { partition: -1, upTo: 0n, ranges: [] as Awaited<ReturnType<typeof readSettled>>, at: 0 }
  return async (letters) => {
    const left: DeadLetter[] = []
    for (const letter of letters) {
      const { partition = 0, offset = 0n } = letter.position ?? {}
      if (partition !== known.partition || offset > known.upTo) {
        const upTo = offset + SETTLED_WINDOW
        known = { partition, upTo, ranges: await readSettled(store.db, dlqId, partition, offset, upTo), at: 0 }
      }
      let range = known.ranges[known.at]
      while (range && range.toOffset <= offset) range = known.ranges[++known.at]
      if (!range || offset < range.fromOffset) left.push(letter)
    }
    return left
  }
}

/** Moves the copy's `readTo` past these records. */
export function advance({ readTo }: DlqCopy, letters: DeadLetter[]): void {
  for (const [at, { position }] of letters.entries()) {
    const lastOfRun = position && position.partition !== letters[at + 1]?.position?.partition
    if (lastOfRun) readTo[position.partition] = String(position.offset + 1n)
  }
}

/** After a whole pass, all is read up to the ends that were seen before it, trailing transaction markers included. */
export function reachedEnd({ readTo }: DlqCopy, log: Log): Offsets {
  const further = log.partitions.filter(({ id, end }) => BigInt(end) > BigInt(readTo[id] ?? 0))
  return { ...readTo, ...Object.fromEntries(further.map(({ id, end }) => [id, end])) }
}
