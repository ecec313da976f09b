import { causeTitle } from '../../dead-letters/cause.ts'
import type { DlqAddress } from '../../dead-letters/message.ts'
import type { DlqCopy as Row } from '../generated/sqlite/client.ts'
import type { DlqEntry, FlowEntry, SnapshotHead } from '../snapshot.ts'
import type { Db } from '../store.ts'
import { readNewestCauses } from './causes.ts'

/** An offset for each partition. An absent one is 0. */
export type Offsets = Record<number, string>

export interface DlqCopy extends Omit<Row, 'readTo' | 'trimmedTo' | 'partial'> {
  readTo: Offsets
  trimmedTo: Offsets
  partial: string | null
}

function parsed(row: Row): DlqCopy {
  return {
    ...row,
    readTo: JSON.parse(row.readTo),
    trimmedTo: JSON.parse(row.trimmedTo),
    partial: JSON.parse(row.partial),
  }
}

export async function readCopy(db: Db, dlqId: string): Promise<DlqCopy | null> {
  const row = await db.dlqCopy.findUnique({ where: { dlqId } })
  return row && parsed(row)
}

export async function readCopies(db: Db): Promise<Map<string, DlqCopy>> {
  return new Map((await db.dlqCopy.findMany()).map((row) => [row.dlqId, parsed(row)]))
}

export async function createCopy(
  tx: Db,
  copy: Pick<DlqCopy, 'dlqId' | 'source' | 'logId' | 'fingerprint' | 'askedAtMs' | 'trimmedTo'>,
): Promise<DlqCopy> {
  const data = { ...copy, readTo: '{}', trimmedTo: JSON.stringify(copy.trimmedTo), partial: 'null', open: 0, bytes: 0 }
  await tx.settledRange.deleteMany({ where: { dlqId: copy.dlqId, logId: { not: copy.logId ?? '' } } })
  return parsed(await tx.dlqCopy.create({ data }))
}

export async function updateCopy(tx: Db, dlqId: string, change: Partial<DlqCopy>): Promise<void> {
  const { readTo, trimmedTo, partial, ...plain } = change
  const data = {
    ...plain,
    readTo: JSON.stringify(readTo),
    trimmedTo: JSON.stringify(trimmedTo),
    partial: JSON.stringify(partial),
  }
  await tx.dlqCopy.updateMany({ where: { dlqId }, data })
}

/** Once its chunks have been dropped. */
export async function deleteCopy(tx: Db, dlqId: string): Promise<void> {
  await tx.cause.deleteMany({ where: { dlqId } })
  await tx.dlqCopy.deleteMany({ where: { dlqId } })
}

export interface SettledRange {
  fromOffset: bigint
  toOffset: bigint
}

/** In offset order, those that touch `from` to `to`. A range stored later may span earlier ones. */
export function readSettled(
  db: Db,
  dlqId: string,
  partition: number,
  from: bigint,
  to: bigint,
): Promise<SettledRange[]> {
  return db.settledRange.findMany({
    where: { dlqId, partition, fromOffset: { lte: to }, toOffset: { gt: from } },
    orderBy: { fromOffset: 'asc' },
    select: { fromOffset: true, toOffset: true },
  })
}

export async function forgetSettled(tx: Db, dlqId: string, partition: number, below: bigint): Promise<void> {
  await tx.settledRange.deleteMany({ where: { dlqId, partition, toOffset: { lte: below } } })
}

export interface OpenCount {
  /** Null when the broker would not say. */
  open: number | null
  exact: boolean
}

// RabbitMQ's statistics can be this far behind.
const STATISTICS_LAG_MS = 10_000

/** The stretches of a log that have not been read. */
export function unreadOf(dlq: DlqEntry, copy: DlqCopy | undefined | null): { id: number; from: bigint; to: bigint }[] {
  const readTo = copy?.logId === dlq.log?.id ? copy?.readTo : undefined
  return (dlq.log?.partitions ?? [])
    .map(({ id, start, end }) => ({ id, from: larger(BigInt(start), BigInt(readTo?.[id] ?? 0)), to: BigInt(end) }))
    .filter(({ from, to }) => from < to)
}

function larger(a: bigint, b: bigint): bigint {
  return a > b ? a : b
}

/** Gives a function that counts a DLQ's open dead letters, as of the poll at `seenAtMs`. */
export async function openCounter(
  db: Db,
  copies: Map<string, DlqCopy>,
): Promise<(dlq: DlqEntry, seenAtMs: number) => Promise<OpenCount>> {
  const withSettled = new Set((await db.settledRange.groupBy({ by: ['logId'] })).map(({ logId }) => logId))
  return async (dlq, seenAtMs) => {
    const copy = copies.get(dlq.id)
    if (dlq.depth === null) return { open: null, exact: false }
    if (!dlq.log) return queueCount(dlq, copy, seenAtMs)
    const unread = unreadOf(dlq, copy)
    let open = copy?.logId === dlq.log.id ? copy.open : 0
    for (const { id, from, to } of unread) {
      let at = from
      // A log keeps what has been re-driven, even once the copy has forgotten it.
      for (const range of withSettled.has(dlq.log.id) ? await readSettled(db, dlq.id, id, from, to) : []) {
        open += Number(larger(range.fromOffset, at) - at)
        at = larger(at, range.toOffset)
      }
      open += Number(larger(to, at) - at)
    }
    return { open, exact: unread.length === 0 }
  }
}

/** A job's own count outranks statistics that may be older. So may a new queue's 0 be, from before it was filled. */
function queueCount({ depth, foundAtMs = 0 }: DlqEntry, copy: DlqCopy | undefined, seenAtMs: number): OpenCount {
  const mayPredate = (atMs: number): boolean => seenAtMs < atMs + STATISTICS_LAG_MS
  if (copy?.depthAtMs && copy.depth !== null && mayPredate(copy.depthAtMs)) return { open: copy.depth, exact: true }
  return depth === 0 && mayPredate(foundAtMs) ? { open: null, exact: false } : { open: depth, exact: true }
}

export interface DlqFacts {
  open: number | null
  /** The cause that most recently appeared for the first time, after the first scan. Its title is masked. */
  newestCause: { id: string; title: string; foundAtMs: number } | null
}

/** What alerts need to know of DLQs that have just been polled, by id. */
export async function readDlqFacts(
  db: Db,
  dlqs: readonly DlqEntry[],
  nowMs = Date.now(),
): Promise<Map<string, DlqFacts>> {
  const count = await openCounter(db, await readCopies(db))
  const newest = await readNewestCauses(db)
  const facts = new Map<string, DlqFacts>()
  for (const dlq of dlqs) {
    const cause = newest.get(dlq.id)
    const { open } = await count(dlq, nowMs)
    facts.set(dlq.id, {
      open,
      newestCause: cause?.foundAtMs ? { id: cause.id, title: causeTitle(cause), foundAtMs: cause.foundAtMs } : null,
    })
  }
  return facts
}

/** The DLQs that a job has worked on since `sinceMs`. A queue's depth then moves for reasons other than arrivals. */
export async function disturbedDlqIds(db: Db, sinceMs: number): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ dlqId: string }[]>`
    SELECT "dlqId" FROM "Job" WHERE "state" = 'running' UNION SELECT "dlqId" FROM "DlqCopy" WHERE "depthAtMs" >= ${sinceMs}`
  return new Set(rows.map(({ dlqId }) => dlqId))
}

/** The flows that would get what is sent from this DLQ to the topic or queue `target`. */
export function flowsReading(head: SnapshotHead, dlq: DlqAddress, target: string): FlowEntry[] {
  return head.flows.filter(({ address, retired }) => {
    if (retired) return false
    return 'topic' in address
      ? address.topic === target
      : address.queue === target && 'vhost' in dlq && address.vhost === dlq.vhost
  })
}
