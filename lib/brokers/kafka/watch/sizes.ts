import { describeLogDirsV2, describeLogDirsV4 } from '@platformatic/kafka'
import type { Cluster } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import type { Link } from '../client/link.ts'
import { listOffsets } from '../client/logs.ts'
import type { ByTopic, PartitionRef } from '../wire/partition-codecs.ts'
import { DENIED_RETRY_MS, type Log, partitionsOf } from './log.ts'

const REMEASURE_MS = 60_000
/** Fewer messages than this say more about their batches' headers than about themselves. */
const TELLING_MESSAGES = 100
const LOG_DIRS = [describeLogDirsV4.api, describeLogDirsV2.api] as (typeof describeLogDirsV4.api)[]

interface Size {
  start: bigint
  end: bigint
  bytes: number
}

interface Measured {
  dueMs: number
  /** By partition id. */
  sizes: (Size | undefined)[]
  /** From the last growth that was seen. */
  bytesPerMessage?: number
}

/** Turns `retention.bytes` into messages, by how much room a log takes on its leaders' disks. */
export class Sizes {
  readonly #measured = new WeakMap<Log, Measured>()
  #deniedUntilMs = 0

  /** A tiered log's disk holds only its newest part. */
  due(logs: Iterable<Log>, nowMs: number): Log[] {
    const due: Log[] = []
    for (const log of logs) {
      if (!log.config?.retentionBytes || log.config.tiered) log.messagesKept = undefined
      else if (nowMs >= Math.max(this.#deniedUntilMs, this.#measured.get(log)?.dueMs ?? 0)) due.push(log)
    }
    return due
  }

  async measure(cluster: Cluster, logs: Log[]): Promise<void> {
    if (await cluster.refresh(logs.map(({ name }) => name))) return
    const asks = partitionsOf(logs)
    const [onDisk, ends, starts] = await Promise.all([
      cluster.toLeaders(asks, 'Describe', (leader, byTopic) => this.#ask(leader, byTopic)),
      listOffsets(cluster, 'end', asks),
      listOffsets(cluster, 'start', asks),
    ])
    const all = asks.map((_, index): Size | undefined => {
      const [disk, start, end] = [onDisk[index], starts[index], ends[index]]
      if (disk instanceof Fault || start instanceof Fault || end instanceof Fault) return undefined
      return disk && start && end && { bytes: disk.bytes, start: start.offset, end: end.offset }
    })
    const byTopic = Map.groupBy(all, (_, index) => asks[index]?.topic)
    for (const log of logs) this.#note(log, byTopic.get(log.name) ?? [])
  }

  #note(log: Log, sizes: Measured['sizes']): void {
    const last = this.#measured.get(log)
    const bytesPerMessage = growthPerMessage(last?.sizes ?? [], sizes) ?? last?.bytesPerMessage
    this.#measured.set(log, { dueMs: Date.now() + REMEASURE_MS, sizes, bytesPerMessage })
    const empty = sizes.map((size) => size && { ...size, end: size.start, bytes: 0 })
    const each = bytesPerMessage ?? growthPerMessage(empty, sizes)
    // Two digits are all that it has, and history stores only what changes.
    if (each) log.messagesKept = Math.ceil(Number(((log.config?.retentionBytes ?? 0) / each).toPrecision(2)))
  }

  async #ask(
    leader: Link,
    asks: ByTopic<PartitionRef>,
  ): Promise<ByTopic<{ errorCode: number; bytes: number }> | Fault> {
    const topics = [...asks].map(([name, partitions]) => ({ name, partitions: partitions.map(({ id }) => id) }))
    const reply = await leader.call(LOG_DIRS, topics)
    if (reply instanceof Fault) return reply
    // This needs Describe on the cluster. Before version 3, a refusal is only an empty reply.
    if (reply.results.length === 0) this.#deniedUntilMs = Date.now() + DENIED_RETRY_MS
    const answers: ByTopic<{ errorCode: number; bytes: number }> = new Map(topics.map(({ name }) => [name, []]))
    for (const { name, partitions } of reply.results.flatMap((directory) => directory.topics)) {
      for (const { partitionIndex, partitionSize, isFutureKey } of partitions) {
        const answered = answers.get(name)
        if (answered && !isFutureKey) answered[partitionIndex] = { errorCode: 0, bytes: Number(partitionSize) }
      }
    }
    return answers
  }
}

/**
 * Counts only partitions from which nothing was deleted meanwhile. It is truer than a log's average, which takes in
 * older kinds of message and whatever was purged from its first segment.
 */
function growthPerMessage(before: Measured['sizes'], after: Measured['sizes']): number | undefined {
  let [bytes, messages] = [0, 0]
  for (const [id, now] of after.entries()) {
    const then = before[id]
    if (!now || now.start !== then?.start || now.bytes <= then.bytes) continue
    bytes += now.bytes - then.bytes
    messages += Number(now.end - then.end)
  }
  return messages >= TELLING_MESSAGES ? bytes / messages : undefined
}
