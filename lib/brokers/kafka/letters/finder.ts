import type { Cluster, Topic } from '../client/cluster.ts'
import { orThrow } from '../client/fault.ts'
import type { LogRecord } from '../wire/read-batches.ts'
import { PartitionReader, type Stretch } from './partition-reader.ts'

/** Each may hold two fetches. */
const MOST_KEPT = 12

/**
 * Gives a partition's finder. Most selections go through each partition once, and its finder is then dropped. One that
 * goes back and forth, to keep a key's order, would otherwise fetch a batch again at every turn.
 */
export function finders(cluster: Cluster, dlq: Topic, signal: AbortSignal): (partition: number) => Finder {
  const visited = new Set<number>()
  const kept = new Map<number, Finder>()
  let current: Finder | undefined
  return (partition) => {
    if (current?.partition === partition) return current
    current = kept.get(partition) ?? new Finder(cluster, dlq, partition, signal)
    if (visited.has(partition) && kept.size < MOST_KEPT) kept.set(partition, current)
    visited.add(partition)
    return current
  }
}

/** Looks up rising offsets in one partition. */
class Finder {
  readonly partition: number
  readonly #reader: PartitionReader
  #stretch: Stretch = { records: [], next: 0n }
  #index = 0

  constructor(cluster: Cluster, dlq: Topic, partition: number, signal: AbortSignal) {
    this.partition = partition
    this.#reader = new PartitionReader(cluster, dlq, partition, signal)
  }

  covers(offset: bigint): boolean {
    return this.#stretch.next === null || offset < this.#stretch.next
  }

  async moveTo(offset: bigint): Promise<void> {
    this.#stretch = orThrow(await this.#reader.read(offset))
    this.#index = 0
  }

  /** The record, or why it cannot be read, or null if it is gone. */
  find(offset: bigint): LogRecord | string | null {
    const { records, unreadable } = this.#stretch
    while ((records[this.#index]?.offset ?? offset) < offset) this.#index++
    const record = records[this.#index]
    return unreadable ?? (record?.offset === offset ? record : null)
  }
}
