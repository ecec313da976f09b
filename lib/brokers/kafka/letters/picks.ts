import type { Message } from '../../../dead-letters/message.ts'
import type { Pointed } from '../../../dead-letters/pointer.ts'
import { BrokerError } from '../../broker.ts'
import type { Outcome, Redrive, Selected } from '../../dead-letter-access.ts'
import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import type { LogRecord } from '../wire/read-batches.ts'
import type { Slabs } from '../wire/slabs.ts'
import { finders } from './finder.ts'
import { isTopicName, type Outgoing, outgoingOf } from './lanes.ts'
import { PartitionReader } from './partition-reader.ts'
import { logTag, type Place, parseRef } from './ref.ts'

/** Large enough that a transaction's own cost is small beside its letters'. */
const CHUNK_RECORDS = 10_000
export const CHUNK_BYTES = 6 * 1024 * 1024
/** A sparse selection needs a fetch for each letter, and neither its first outcomes nor a pause should wait for thousands. */
const CHUNK_MS = 500

/** A selected letter that is ready to send. */
export interface Ready {
  outgoing: Outgoing
  partition: number
  offset: bigint
}

/** Each selected letter is either to be sent, or has its outcome already. */
export type Pick = Ready | Outcome

type Sending = { target: Outgoing['target']; message: Message }
type Pointing = { target: Outgoing['target'] } & Pointed

export function sizeOf(pick: Pick): number {
  return 'outgoing' in pick ? pick.outgoing.content.length : 0
}

/** Reads and prepares the selection in chunks. `cursor` holds, by partition, the offset below which all is settled. */
export async function* pickLetters(
  cluster: Cluster,
  dlq: Topic,
  cursor: Map<number, bigint>,
  pass: Redrive,
  slabs: Slabs,
): AsyncGenerator<Pick[], void> {
  const log = logTag(dlq)
  let chunk: Pick[] = []
  let [bytes, late] = [0, false]
  let fullAtMs = performance.now() + CHUNK_MS
  const finderFor = finders(cluster, dlq, pass.signal)
  const lastOffsets = new Map<number, bigint>()
  for await (const page of pass.pending()) {
    for (const selected of page) {
      const place = placeOf(selected.ref, lastOffsets)
      const { id } = selected
      if (place?.log !== log || place.partition >= dlq.leaders.length) chunk.push({ id, result: 'missing' })
      else if (place.offset < (cursor.get(place.partition) ?? 0n)) chunk.push({ id, result: 'sent' })
      else {
        const finder = finderFor(place.partition)
        if (!finder.covers(place.offset)) {
          await finder.moveTo(place.offset)
          late = performance.now() > fullAtMs
        }
        const prepared = prepare(finder.find(place.offset), selected, place, pass)
        const sending = 'pointsAt' in prepared ? await follow(cluster, prepared, id, pass.signal) : prepared
        const pick =
          'result' in sending
            ? sending
            : {
                outgoing: outgoingOf(id, sending.target, sending.message, slabs),
                partition: place.partition,
                offset: place.offset,
              }
        bytes += sizeOf(pick)
        chunk.push(pick)
      }
      if (chunk.length < CHUNK_RECORDS && bytes < CHUNK_BYTES && !late) continue
      yield chunk
      ;[chunk, bytes, late, fullAtMs] = [[], 0, false, performance.now() + CHUNK_MS]
    }
  }
  if (chunk.length > 0) yield chunk
}

/** Null for a repeat. The cursor would pass over a letter that came late, and a resumed job would then call it sent. */
function placeOf(ref: string, lastOffsets: Map<number, bigint>): Place | null {
  const place = parseRef(ref)
  const last = place && lastOffsets.get(place.partition)
  if (!place || place.offset === last) return null
  if (place.offset < (last ?? 0n)) throw new Error("A partition's dead letters must be selected in offset order")
  lastOffsets.set(place.partition, place.offset)
  return place
}

function prepare(
  found: LogRecord | string | null,
  selected: Selected,
  place: Place,
  pass: Redrive,
): Outcome | Sending | Pointing {
  const { id, ref } = selected
  if (found === null) return { id, result: 'missing' }
  if (typeof found === 'string') return { id, result: 'failed', reason: `Its batch cannot be read: ${found}.` }
  const prepared = pass.prepare(
    { ref, position: { partition: place.partition, offset: place.offset }, message: found.message() },
    selected,
  )
  if ('failure' in prepared) return { id, result: 'failed', reason: prepared.failure }
  if ('drop' in prepared) return { id, result: 'failed', reason: 'A single record cannot be taken out of a log.' }
  if (!('topic' in prepared.target))
    return { id, result: 'failed', reason: 'The target is a queue, and this source is Kafka.' }
  return prepared as Sending | Pointing
}

async function follow(
  cluster: Cluster,
  pointing: Pointing,
  id: number,
  signal: AbortSignal,
): Promise<Outcome | Sending> {
  const { topic, partition, offset } = pointing.pointsAt
  const source = isTopicName(topic) ? await cluster.describe(topic) : null
  const read =
    source instanceof Fault || !source || partition >= source.leaders.length
      ? source
      : await new PartitionReader(cluster, source, partition, signal).read(offset)
  // Only what may pass ends the pass. A topic that is gone or denied fails this letter alone.
  if (read instanceof Fault && !read.denied && read.id !== 'UNKNOWN_TOPIC_OR_PARTITION')
    throw new BrokerError(read.problem)
  if (read instanceof Fault) return { id, result: 'failed', reason: read.text }
  const record = read && 'records' in read ? read.records.find((each) => each.offset === offset) : undefined
  const message = pointing.resolve(record?.message() ?? null)
  return typeof message === 'string' ? { id, result: 'failed', reason: message } : { target: pointing.target, message }
}
