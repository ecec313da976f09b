import type { Message, Target } from '../../../dead-letters/message.ts'
import { BrokerError } from '../../broker.ts'
import type { Outcome } from '../../dead-letter-access.ts'
import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault, retrying } from '../client/fault.ts'
import { topicConfigs } from '../client/logs.ts'
import { hashKey } from '../wire/key-hash.ts'
import type { PartitionRef } from '../wire/partition-codecs.ts'
import type { Slabs } from '../wire/slabs.ts'
import { writeContent } from '../wire/write-batch.ts'

/** Kafka's default limit, which is also as large as a batch should be for the consumers that must fetch it. */
const BATCH_BYTES = 1024 * 1024

/** A paused job may go on after its target was created or given more partitions. */
const FRESH_MS = 5000

const INTERNAL_TOPICS = ['__consumer_offsets', '__transaction_state', '__share_group_state']

export interface Outgoing {
  id: number
  target: Extract<Target, { topic: string }>
  /** Null when it has no key. */
  keyHash: number | null
  content: Buffer
}

export function outgoingOf(id: number, target: Outgoing['target'], message: Message, slabs: Slabs): Outgoing {
  return { id, target, keyHash: message.key && hashKey(message.key), content: writeContent(message, slabs) }
}

export interface Destination {
  topic: Topic
  compacted: boolean
  /** Its max.message.bytes, if we may read that. */
  limitBytes: number | undefined
  /** How large a batch to try. Falls when one is refused. */
  batchBytes: number
}

/** The letters for one partition of a target, in the DLQ's order. */
export interface Lane extends PartitionRef {
  destination: Destination
  letters: Outgoing[]
}

export function failed(letters: Outgoing[], reason: string): Outcome[] {
  return letters.map(({ id }) => ({ id, result: 'failed', reason }))
}

/** Sorts letters by where they go, and fails those that can go nowhere. */
export class Lanes {
  readonly #cluster: Cluster
  readonly #signal: AbortSignal
  readonly #destinations = new Map<string, { found: Destination | string; atMs: number }>()

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster
    this.#signal = signal
  }

  async sort(letters: Outgoing[]): Promise<{ lanes: Lane[]; failures: Outcome[] }> {
    const lanes: Lane[] = []
    const failures: Outcome[][] = []
    for (const [topic, its] of Map.groupBy(letters, (letter) => letter.target.topic)) {
      const destination = await this.#destination(topic)
      if (typeof destination === 'string') {
        failures.push(failed(its, destination))
        continue
      }
      for (const [id, letters] of Map.groupBy(its, (letter) => partitionFor(letter, destination))) {
        if (typeof id === 'string') failures.push(failed(letters, id))
        else lanes.push({ topic, id, destination, letters })
      }
    }
    return { lanes, failures: failures.flat() }
  }

  async #destination(name: string): Promise<Destination | string> {
    const known = this.#destinations.get(name)
    if (known && performance.now() - known.atMs < FRESH_MS) return known.found
    const found = await this.#look(name)
    this.#destinations.set(name, { found, atMs: performance.now() })
    return found
  }

  async #look(name: string): Promise<Destination | string> {
    // The name may come from a header that anyone could have written.
    if (!isTopicName(name)) return 'The target is not a valid topic name.'
    if (INTERNAL_TOPICS.includes(name)) return `${name} is internal to Kafka.`
    const topic = await retrying(this.#signal, async () => {
      const topic = await this.#cluster.describe(name)
      const missing = topic instanceof Fault && topic.id === 'UNKNOWN_TOPIC_OR_PARTITION'
      return missing ? `There is no topic ${name}. Create it, or choose another target.` : topic
    })
    if (typeof topic === 'string') return topic
    if (topic instanceof Fault) {
      if (topic.denied) return topic.text
      throw new BrokerError(topic.problem)
    }
    const config = (await topicConfigs(this.#cluster, [name])).get(name)
    const { compacted = false, maxBatchBytes } = config instanceof Fault ? {} : (config ?? {})
    return { topic, compacted, limitBytes: maxBatchBytes, batchBytes: Math.min(BATCH_BYTES, maxBatchBytes ?? Infinity) }
  }
}

export function isTopicName(name: string): boolean {
  return /^(?!\.\.?$)[\w.-]{1,249}$/.test(name)
}

/** The partition, or why there is none. */
function partitionFor({ id, target, keyHash }: Outgoing, { topic, compacted }: Destination): number | string {
  const count = topic.leaders.length
  if (compacted && keyHash === null) return `${topic.name} is compacted, and takes no record without a key.`
  if (target.partition === null) return (keyHash ?? id) % count
  if (topic.leaders[target.partition] !== undefined) return target.partition
  return `${topic.name} has no partition ${target.partition}: it has ${count}.`
}
