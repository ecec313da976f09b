import {
  addOffsetsToTxnV1,
  addPartitionsToTxnV1,
  endTxnV1,
  initProducerIdV1,
  txnOffsetCommitV2,
} from '@platformatic/kafka'
import { BrokerError } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault, faultOf, GROUP_AUTHORIZATION_FAILED, orThrow, retrying } from '../client/fault.ts'
import { REDRIVE_PREFIX } from '../client/groups.ts'
import type { Link } from '../client/link.ts'
import { offsetFetchV8 } from '../wire/commit-codecs.ts'
import type { PartitionRef } from '../wire/partition-codecs.ts'
import { lacksTransactionLog, transactionLogIsAbsent } from './guarantee.ts'
import type { Identity } from './producer.ts'

/** How long a crashed worker's open transaction can hold up the target's read_committed consumers. */
const TRANSACTION_TIMEOUT_MS = 45_000

const TOPIC_AUTHORIZATION_FAILED = 29
const OPERATION_NOT_ATTEMPTED = 55
const FENCED = ['PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH']

type Coordinator = 'group' | 'transactional id'

/**
 * A job's transactions. Each commits its letters together with a cursor into the DLQ, kept as the offsets of a group
 * with no members. After any crash that cursor, not our database, says what was sent.
 */
export class Transactions {
  identity: Identity
  readonly #cluster: Cluster
  readonly #name: string
  readonly #signal: AbortSignal
  readonly #coordinators = new Map<Coordinator, Link>()

  private constructor(cluster: Cluster, name: string, signal: AbortSignal) {
    this.#cluster = cluster
    this.#name = name
    this.#signal = signal
    this.identity = { producerId: -1n, producerEpoch: -1, transactionalId: name }
  }

  /** Fences any earlier worker on this job and settles what it left open. Null where transactions cannot be had. */
  static async start(cluster: Cluster, jobId: string, signal: AbortSignal): Promise<Transactions | null> {
    if (await lacksTransactionLog(cluster)) return null
    const transactions = new Transactions(cluster, `${REDRIVE_PREFIX}${jobId}`, signal)
    // An empty transaction proves the right to keep a cursor before any letter depends on it.
    const fault = (await transactions.#init()) ?? (await transactions.#addCursor()) ?? (await transactions.#end(false))
    if (!fault) return transactions
    const refused = fault.denied || ['UNSUPPORTED_VERSION', 'UNSUPPORTED_FOR_MESSAGE_FORMAT'].includes(fault.id)
    if (refused || (fault.id === 'COORDINATOR_NOT_AVAILABLE' && (await transactionLogIsAbsent(cluster)))) return null
    throw new BrokerError(fault.problem)
  }

  /** By partition of the DLQ, the offset below which every selected letter is settled. */
  async cursor(dlq: string): Promise<Map<number, bigint>> {
    const cursor = new Map<number, bigint>()
    const requireStable = true
    const fault = await this.#ask('group', async (link) => {
      const reply = await link.call([offsetFetchV8], [this.#name], requireStable)
      if (reply instanceof Fault) return reply
      const commits = reply.flatMap(({ topics }) => topics.find(({ name }) => name === dlq)?.commits ?? [])
      for (const { id, offset } of commits) cursor.set(id, offset)
      return [...reply, ...commits].map((each) => each.errorCode)
    })
    return orThrow(fault ?? cursor)
  }

  /** Begins a transaction on these partitions. Gives the topics that we may not write to, which it leaves out. */
  async begin(partitions: PartitionRef[]): Promise<Map<string, Fault>> {
    const denied = new Map<string, Fault>()
    const fault = await this.#ask('transactional id', async (link) => {
      for (;;) {
        const topics = [...Map.groupBy(partitions, (partition) => partition.topic)]
          .filter(([name]) => !denied.has(name))
          .map(([name, its]) => ({ name, partitions: its.map((partition) => partition.id) }))
        if (topics.length === 0) return []
        const transaction = { ...this.identity, transactionalId: this.#name, verifyOnly: false, topics }
        const reply = await link.call([addPartitionsToTxnV1.api], [transaction])
        if (reply instanceof Fault) return reply
        const results = reply.resultsByTransaction
          .flatMap((each) => each.topicResults)
          .flatMap(({ name, resultsByPartition }) => resultsByPartition.map((each) => ({ name, ...each })))
        const refused = results.filter((each) => each.partitionErrorCode === TOPIC_AUTHORIZATION_FAILED)
        if (refused.length === 0) return results.map((each) => each.partitionErrorCode)
        for (const { name } of refused) denied.set(name, faultOf(TOPIC_AUTHORIZATION_FAILED, `topic ${name}`, 'Write'))
      }
    })
    return orThrow(fault ?? (await this.#addCursor()) ?? denied)
  }

  async commit(dlq: string, cursor: Map<number, bigint>): Promise<void> {
    const { producerId, producerEpoch } = this.identity
    const partitions = [...cursor].map(([partitionIndex, committedOffset]) => ({
      partitionIndex,
      committedOffset,
      committedLeaderEpoch: -1,
    }))
    const fault = await this.#ask('group', async (link) => {
      const [id, generation, member, topics] = [this.#name, -1, '', [{ name: dlq, partitions }]]
      const api = [txnOffsetCommitV2.api]
      const reply = await link.call(api, id, id, producerId, producerEpoch, generation, member, null, topics)
      if (reply instanceof Fault) return reply
      return reply.topics.flatMap((topic) => topic.partitions.map((each) => each.errorCode))
    })
    orThrow(fault ?? (await this.#end(true)))
  }

  /** Frees the target's consumers at once. If it fails, the next start or the transaction's timeout does the same. */
  async abandon(): Promise<void> {
    const { producerId, producerEpoch } = this.identity
    await this.#coordinators.get('transactional id')?.call([endTxnV1.api], this.#name, producerId, producerEpoch, false)
  }

  #init(): Promise<Fault | undefined> {
    return this.#ask('transactional id', async (link) => {
      const reply = await link.call([initProducerIdV1.api], this.#name, TRANSACTION_TIMEOUT_MS)
      if (reply instanceof Fault) return reply
      this.identity = { ...this.identity, producerId: reply.producerId, producerEpoch: reply.producerEpoch }
      return [reply.errorCode]
    })
  }

  #addCursor(): Promise<Fault | undefined> {
    const { producerId, producerEpoch } = this.identity
    return this.#ask('transactional id', async (link) => {
      const reply = await link.call([addOffsetsToTxnV1.api], this.#name, producerId, producerEpoch, this.#name)
      return reply instanceof Fault ? reply : [reply.errorCode]
    })
  }

  #end(commit: boolean): Promise<Fault | undefined> {
    const { producerId, producerEpoch } = this.identity
    return this.#ask('transactional id', async (link) => {
      const reply = await link.call([endTxnV1.api], this.#name, producerId, producerEpoch, commit)
      return reply instanceof Fault ? reply : [reply.errorCode]
    })
  }

  /** `request` gives the error codes of its reply. It is repeated while the coordinator is busy, loading or moving. */
  #ask(kind: Coordinator, request: (link: Link) => Promise<number[] | Fault>): Promise<Fault | undefined> {
    return retrying<undefined>(this.#signal, async () => {
      const link = this.#coordinators.get(kind) ?? (await this.#cluster.coordinator(kind, this.#name))
      if (link instanceof Fault) return link
      this.#coordinators.set(kind, link)
      const codes = await request(link)
      const fault = codes instanceof Fault ? codes : this.#faultIn(codes, kind)
      if (fault?.retriable && fault.id !== 'CONCURRENT_TRANSACTIONS') this.#coordinators.delete(kind)
      return fault
    })
  }

  #faultIn(codes: number[], kind: Coordinator): Fault | undefined {
    const errors = codes.filter((code) => code !== 0)
    const code = errors.find((code) => code !== OPERATION_NOT_ATTEMPTED) ?? errors[0]
    if (code === undefined) return undefined
    if (code === GROUP_AUTHORIZATION_FAILED) return faultOf(code, `group ${this.#name}`, 'Read')
    const fault = faultOf(code, `${kind} ${this.#name}`, 'Write')
    if (!FENCED.includes(fault.id)) return fault
    const message = 'The transaction timed out, or another worker has taken over this job.'
    return new Fault(
      { code: 'unavailable', message, fix: 'The job can go on, and sends nothing twice.' },
      fault.id,
      false,
    )
  }
}
