import { setImmediate as breathe } from 'node:timers/promises'
import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault, retrying } from '../client/fault.ts'
import { fetchBatches, listOffsets } from '../client/logs.ts'
import type { PartitionRef } from '../wire/partition-codecs.ts'
import { type Batch, type LogRecord, readRecords, splitBatches } from '../wire/read-batches.ts'

const MIN_FETCH_BYTES = 64 * 1024
const MAX_FETCH_BYTES = 2 * 1024 * 1024
/** Batches differ a little in size, and one that is a byte over is cut short. */
const SIZE_MARGIN = 1.02
/** While fetched batches are worked through, no socket is served: neither the next fetch nor a re-drive's writes. */
const BYTES_PER_TURN = 128 * 1024

/** Everything that is deliverable from the offset asked for up to `next`. */
export interface Stretch {
  records: LogRecord[]
  /** Null when the log holds nothing settled from there on. */
  next: bigint | null
  /** Why the records of this stretch cannot be decoded. */
  unreadable?: string
}

/** The batches of one fetch, the first last, which run from `from` up to `next`. */
interface Run {
  batches: Batch[]
  from: bigint
  next: bigint
  /** Whether the log went on past them. */
  more: boolean
}

/**
 * Reads one partition forward, read_committed and with no group. A batch is decompressed only when it is reached.
 * While reads follow on from each other, fetches grow and the next is sent early; after a jump they are small again.
 */
export class PartitionReader {
  readonly #cluster: Cluster
  readonly #topicId: string
  readonly #partition: PartitionRef
  readonly #signal: AbortSignal
  #run: Run | undefined
  #ahead: Promise<Run | Stretch | Fault> | undefined
  #fetchBytes = MIN_FETCH_BYTES
  #bytesThisTurn = 0

  constructor(cluster: Cluster, topic: Topic, id: number, signal: AbortSignal) {
    this.#cluster = cluster
    this.#topicId = topic.id
    this.#partition = { topic: topic.name, id }
    this.#signal = signal
  }

  async read(from: bigint): Promise<Stretch | Fault> {
    for (let batch = this.#run?.batches.pop(); batch; batch = this.#run?.batches.pop()) {
      if (batch.next <= from) continue
      this.#bytesThisTurn += batch.bytes.length
      if (this.#bytesThisTurn > BYTES_PER_TURN) this.#bytesThisTurn = await breathe(0)
      const records = batch.kind === 'data' ? readRecords(batch, from) : []
      if (typeof records === 'string') return { records: [], next: batch.next, unreadable: records }
      return { records, next: batch.next }
    }
    this.#signal.throwIfAborted()
    const last = this.#run
    const followsOn = last !== undefined && from - last.next < last.next - last.from
    this.#fetchBytes = followsOn ? Math.min(MAX_FETCH_BYTES, 4 * this.#fetchBytes) : MIN_FETCH_BYTES
    const early = await this.#ahead
    const run =
      early && 'batches' in early && early.from <= from && from < early.next
        ? early
        : await retrying(this.#signal, () => this.#fetch(from, this.#fetchBytes))
    this.#ahead = undefined
    if (!('batches' in run)) return run
    this.#run = run
    if (followsOn && run.more) this.#ahead = this.#fetch(run.next, this.#wholeBatchesLike(run))
    // Its failure is met when its turn comes, if it does.
    this.#ahead?.catch(() => {})
    return this.read(from)
  }

  /** The broker fills a reply to the byte, and the batch that it cuts short has to be fetched again. */
  #wholeBatchesLike({ batches }: Run): number {
    const batchBytes = Math.ceil((batches[0]?.bytes.length ?? 1) * SIZE_MARGIN)
    return Math.max(1, Math.floor(this.#fetchBytes / batchBytes)) * batchBytes
  }

  async #fetch(from: bigint, maxBytes: number): Promise<Run | Stretch | Fault> {
    const { topic, id } = this.#partition
    const [reply] = await fetchBatches(this.#cluster, [{ topic, id, offset: from, maxBytes }])
    // A fetch goes by name, and must not hand over the records of a new topic of the same name.
    const now = await this.#cluster.describe(topic)
    if (now instanceof Fault) return now
    if (now.id !== this.#topicId) return unavailable(`${topic} was recreated while it was being read.`, false)
    if (reply instanceof Fault) return reply.id === 'OFFSET_OUT_OF_RANGE' ? this.#outOfRange(from) : reply

    const batches = reply ? splitBatches(reply).filter((batch) => batch.next > from) : []
    const next = batches.reverse()[0]?.next
    if (reply && next !== undefined) return { batches, from, next, more: next < reply.stable }
    if (reply && from >= reply.stable) return this.#atEnd(from)
    return unavailable(`Kafka gave nothing at offset ${from} in partition ${id} of ${topic}.`, true)
  }

  async #outOfRange(from: bigint): Promise<Stretch | Fault> {
    const [start] = await listOffsets(this.#cluster, 'start', [this.#partition])
    if (start instanceof Fault) return start
    return start && start.offset > from ? { records: [], next: start.offset } : this.#atEnd(from)
  }

  /** A new leader's fetches end short of what the old one had settled. It lists no offset until it has caught up. */
  async #atEnd(from: bigint): Promise<Stretch | Fault> {
    const [stable] = await listOffsets(this.#cluster, 'stable', [this.#partition])
    if (stable instanceof Fault) return stable
    if (stable && from >= stable.offset) return { records: [], next: null }
    return unavailable(`Partition ${this.#partition.id} of ${this.#partition.topic} is changing its leader.`, true)
  }
}

function unavailable(message: string, retriable: boolean): Fault {
  return new Fault({ code: 'unavailable', message, fix: 'Try again.' }, 'UNREADABLE', retriable)
}
