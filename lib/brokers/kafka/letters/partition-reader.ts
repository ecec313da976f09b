import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault, retrying } from '../client/fault.ts'
import { fetchBatches, listOffsets } from '../client/logs.ts'
import type { PartitionRef } from '../wire/partition-codecs.ts'
import { type Batch, type LogRecord, readRecords, splitBatches } from '../wire/read-batches.ts'

const MIN_FETCH_BYTES = 64 * 1024
const MAX_FETCH_BYTES = 2 * 1024 * 1024
const GUESSED_RECORD_BYTES = 4096

/** Everything that is deliverable from the offset asked for up to `next`. */
export interface Stretch {
  records: LogRecord[]
  /** Null when the log holds nothing settled from there on. */
  next: bigint | null
  /** Why the records of this stretch cannot be decoded. */
  unreadable?: string
}

/** Reads one partition forward, read_committed and with no group. A batch is decompressed only when it is reached. */
export class PartitionReader {
  readonly #cluster: Cluster
  readonly #topicId: string
  readonly #partition: PartitionRef
  readonly #signal: AbortSignal
  /** The next is last. */
  #fetched: Batch[] = []

  constructor(cluster: Cluster, topic: Topic, id: number, signal: AbortSignal) {
    this.#cluster = cluster
    this.#topicId = topic.id
    this.#partition = { topic: topic.name, id }
    this.#signal = signal
  }

  /** `wanted` is roughly how many records the caller will go on to read. */
  async read(from: bigint, wanted: number): Promise<Stretch | Fault> {
    for (let batch = this.#fetched.pop(); batch; batch = this.#fetched.pop()) {
      if (batch.next <= from) continue
      const records = batch.kind === 'data' ? readRecords(batch, from) : []
      if (typeof records === 'string') return { records: [], next: batch.next, unreadable: records }
      return { records, next: batch.next }
    }
    this.#signal.throwIfAborted()
    const maxBytes = Math.min(MAX_FETCH_BYTES, Math.max(MIN_FETCH_BYTES, wanted * GUESSED_RECORD_BYTES))
    return (await retrying(this.#signal, () => this.#fetch(from, maxBytes))) ?? this.read(from, wanted)
  }

  /** Undefined when it has fetched batches to read. */
  async #fetch(from: bigint, maxBytes: number): Promise<Stretch | Fault | undefined> {
    const { topic, id } = this.#partition
    const [reply] = await fetchBatches(this.#cluster, [{ topic, id, offset: from, maxBytes }])
    // A fetch goes by name, and must not hand over the records of a new topic of the same name.
    const now = await this.#cluster.describe(topic)
    if (now instanceof Fault) return now
    if (now.id !== this.#topicId) return unavailable(`${topic} was recreated while it was being read.`, false)
    if (reply instanceof Fault) return reply.id === 'OFFSET_OUT_OF_RANGE' ? this.#outOfRange(from) : reply

    this.#fetched = reply ? splitBatches(reply).filter((batch) => batch.next > from) : []
    if (this.#fetched.reverse().length > 0) return undefined
    if (reply && from >= reply.stable) return { records: [], next: null }
    return unavailable(`Kafka gave nothing at offset ${from} in partition ${id} of ${topic}.`, true)
  }

  async #outOfRange(from: bigint): Promise<Stretch | Fault> {
    const [start] = await listOffsets(this.#cluster, 'start', [this.#partition])
    if (start instanceof Fault) return start
    return { records: [], next: start && start.offset > from ? start.offset : null }
  }
}

function unavailable(message: string, retriable: boolean): Fault {
  return new Fault({ code: 'unavailable', message, fix: 'Try again.' }, 'UNREADABLE', retriable)
}
