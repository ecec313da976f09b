import { z } from 'zod'
import type { DeadLetter } from '../../../dead-letters/message.ts'
import { BrokerError } from '../../broker.ts'
import { ALLOWANCE_FRESH_MS, type Scan, type ScanEnd } from '../../dead-letter-access.ts'
import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault, orThrow } from '../client/fault.ts'
import { listOffsets } from '../client/logs.ts'
import type { LogRecord } from '../wire/read-batches.ts'
import { PartitionReader } from './partition-reader.ts'
import { formatRef, logTag } from './ref.ts'

/** Decoded letters are many small objects. A batch this size is gone before the collector would keep it for good. */
const BATCH_RECORDS = 100
const BATCH_BYTES = 512 * 1024

const storedCursor = z.object({ version: z.literal(1), topicId: z.string(), next: z.array(z.string().regex(/^\d+$/)) })

/** The next offset to read in each partition. A cursor into an earlier topic of the same name means nothing. */
function parseCursor(cursor: string | null, topic: Topic): bigint[] {
  const stored = cursor === null ? null : storedCursor.parse(JSON.parse(cursor))
  return topic.leaders.map((_, id) => BigInt((stored?.topicId === topic.id && stored.next[id]) || 0))
}

function formatCursor(next: bigint[], topic: Topic): string {
  return JSON.stringify({ version: 1, topicId: topic.id, next: next.map(String) })
}

export function letterOf(topic: Topic, partition: number, record: LogRecord): DeadLetter {
  const { offset } = record
  return {
    ref: formatRef({ log: logTag(topic), partition, offset }),
    position: { partition, offset },
    message: record.message(),
  }
}

export interface Extent {
  id: number
  start: bigint
  stable: bigint
  end: bigint
}

export async function extentsOf(cluster: Cluster, topic: Topic): Promise<(Extent | Fault)[]> {
  const asks = topic.leaders.map((_, id) => ({ topic: topic.name, id }))
  const read = async (which: 'start' | 'stable' | 'end'): Promise<(bigint | Fault)[]> =>
    (await listOffsets(cluster, which, asks)).map((answer) => (answer instanceof Fault ? answer : answer.offset))
  // In this order, a stable offset below the end can only mean an open transaction.
  const [starts, ends, stables] = [await read('start'), await read('end'), await read('stable')]
  return asks.map(({ id }) => {
    const [start = 0n, stable = 0n, end = 0n] = [starts[id], stables[id], ends[id]]
    if (start instanceof Fault) return start
    if (stable instanceof Fault) return stable
    return end instanceof Fault ? end : { id, start, stable, end }
  })
}

export async function scan(cluster: Cluster, name: string, pass: Scan): Promise<ScanEnd> {
  const topic = orThrow(await cluster.describe(name))
  const next = parseCursor(pass.cursor, topic)
  const gaps: string[] = []
  let letters: DeadLetter[] = []
  let [bytes, allowed, allowedAtMs, kept] = [0, 0, 0, pass.cursor]

  const keep = async (): Promise<void> => {
    const cursor = formatCursor(next, topic)
    if (letters.length > 0 || cursor !== kept) await pass.keep(letters, cursor)
    ;[letters, bytes, kept] = [[], 0, cursor]
    if (performance.now() - allowedAtMs > ALLOWANCE_FRESH_MS) allowed = 0
  }

  for (const extent of await extentsOf(cluster, topic)) {
    if (extent instanceof Fault) {
      gaps.push(extent.problem.message)
      continue
    }
    const { id, start, stable, end } = extent
    const cursor = next[id] ?? 0n
    if (stable < end) gaps.push(`An open transaction hides the end of partition ${id}.`)
    const reader = new PartitionReader(cluster, topic, id, pass.signal)
    for (let from = cursor > start ? cursor : start; from < stable; next[id] = from) {
      const stretch = await reader.read(from)
      if (stretch instanceof Fault) {
        if (stretch.denied) throw new BrokerError(stretch.problem)
        gaps.push(stretch.problem.message)
        break
      }
      // The cursor passes only what has been read, so the next scan looks here again.
      if (stretch.next === null) {
        gaps.push(`Partition ${id} gave nothing past offset ${from}, short of the end that it had listed.`)
        break
      }
      if (stretch.unreadable) gaps.push(`Partition ${id} cannot be read at offset ${from}: ${stretch.unreadable}.`)
      for (const record of stretch.records) {
        if (allowed === 0) [allowed, allowedAtMs] = [await pass.allowance(), performance.now()]
        if (allowed === 0) return { partial: 'The scan was stopped before the end.' }
        letters.push(letterOf(topic, id, record))
        bytes += record.contentBytes
        next[id] = record.offset + 1n
        if (--allowed === 0 || letters.length >= BATCH_RECORDS || bytes >= BATCH_BYTES) await keep()
      }
      from = stretch.next
    }
  }
  await keep()
  const more = gaps.length > 3 ? [`There are ${gaps.length - 3} more such gaps.`] : []
  return { partial: [...gaps.slice(0, 3), ...more].join(' ') || null }
}
