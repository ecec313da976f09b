import { initProducerIdV1 } from '@platformatic/kafka'
import { formatCount } from '../../../lag/words.ts'
import { BrokerError } from '../../broker.ts'
import type { Outcome } from '../../dead-letter-access.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault, faultOf, MESSAGE_TOO_LARGE, orThrow, retrying } from '../client/fault.ts'
import { type ProduceAsk, produceV7 } from '../wire/partition-codecs.ts'
import { BATCH_HEADER_BYTES } from '../wire/read-batches.ts'
import { Slabs } from '../wire/slabs.ts'
import { recordSize, writeBatch } from '../wire/write-batch.ts'
import { failed, type Lane, type Outgoing } from './lanes.ts'

const REPLICATION_TIMEOUT_MS = 15_000

/** Under the 100 MB at which a broker drops the connection without an answer. */
const MAX_BATCH_BYTES = 64 * 1024 * 1024

const TOO_LARGE = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE']

/** Errors by which a broker turns a batch away unwritten, so that its sequence numbers are still free. */
const BAD_RECORD = [...TOO_LARGE, 'INVALID_RECORD', 'CORRUPT_MESSAGE', 'INVALID_TIMESTAMP', 'POLICY_VIOLATION']
const BAD_TARGET = ['TOPIC_AUTHORIZATION_FAILED', 'INVALID_TOPIC_EXCEPTION']

export interface Identity {
  /** -1 for a producer that is not idempotent. */
  producerId: bigint
  producerEpoch: number
  transactionalId: string | null
}

/** An identity that makes a repeated write harmless, where the cluster gives one. */
export async function plainIdentity(cluster: Cluster, signal: AbortSignal): Promise<Identity> {
  const reply = await retrying(signal, async () => {
    const reply = await cluster.toAny([initProducerIdV1.api], null, 0)
    return reply instanceof Fault || reply.errorCode === 0 ? reply : faultOf(reply.errorCode, 'the producer')
  })
  const { producerId = -1n, producerEpoch = -1 } = reply instanceof Fault && !reply.retriable ? {} : orThrow(reply)
  return { producerId, producerEpoch, transactionalId: null }
}

interface Queue {
  lane: Lane
  sent: number
  /** Halves while a refused batch is searched for the letter at fault. */
  maxLetters: number
}

interface Attempt extends ProduceAsk {
  queue: Queue
  letters: Outgoing[]
  refusal?: Fault
}

export class Producer {
  readonly #cluster: Cluster
  readonly #identity: Identity
  readonly #signal: AbortSignal
  readonly #sequences = new Map<string, number>()
  readonly #slabs = new Slabs()

  constructor(cluster: Cluster, identity: Identity, signal: AbortSignal) {
    this.#cluster = cluster
    this.#identity = identity
    this.#signal = signal
  }

  /** Gives the letters that the broker refused. All the others are written, on every replica that is in sync. */
  async send(lanes: Lane[]): Promise<Outcome[]> {
    const failures: Outcome[][] = []
    // One batch per partition at a time keeps the order, whatever is refused or repeated.
    let queues = lanes.map((lane): Queue => ({ lane, sent: 0, maxLetters: Infinity }))
    while (queues.length > 0) {
      this.#slabs.freeAll()
      const attempts = queues.map((queue) => this.#nextBatch(queue))
      await this.#produce(attempts.filter((attempt) => !attempt.refusal))
      for (const attempt of attempts) failures.push(this.#settle(attempt))
      queues = queues.filter(({ lane, sent }) => sent < lane.letters.length)
    }
    return failures.flat()
  }

  #nextBatch(queue: Queue): Attempt {
    const { topic, id, destination } = queue.lane
    const letters: Outgoing[] = []
    let size = BATCH_HEADER_BYTES
    for (let at = queue.sent; at < queue.lane.letters.length; at++) {
      const letter = queue.lane.letters[at] as Outgoing
      if (
        letters.length >= queue.maxLetters ||
        (letters.length > 0 && size + recordSize(letter.content) > destination.batchBytes)
      )
        break
      letters.push(letter)
      size += recordSize(letter.content)
    }
    const { producerId, producerEpoch, transactionalId } = this.#identity
    const batch = writeBatch(
      letters.map((letter) => letter.content),
      {
        producerId,
        producerEpoch,
        sequence: producerId < 0n ? -1 : (this.#sequences.get(`${topic}:${id}`) ?? 0),
        transactional: transactionalId !== null,
        timestampMs: Date.now(),
        // The limit is on the compressed size, and that may be how so large a letter first got in.
        compress: size > (destination.limitBytes ?? destination.batchBytes),
      },
      this.#slabs,
    )
    const fits = batch.length <= Math.min(MAX_BATCH_BYTES, destination.limitBytes ?? Infinity)
    return {
      topic,
      id,
      batch,
      queue,
      letters,
      refusal: fits ? undefined : faultOf(MESSAGE_TOO_LARGE, `topic ${topic}`),
    }
  }

  /** Repeats a batch as it is, since the broker knows it again by its sequence number. */
  async #produce(attempts: Attempt[]): Promise<void> {
    let open = attempts
    const fault = await retrying(this.#signal, async () => {
      const answers = await this.#cluster.toLeaders(open, 'Write', (leader, asks) =>
        leader.call([produceV7], asks, this.#identity.transactionalId, REPLICATION_TIMEOUT_MS),
      )
      const faults: Fault[] = []
      open = open.filter((attempt, index) => {
        const answer = answers[index]
        if (!(answer instanceof Fault) || answer.id === 'DUPLICATE_SEQUENCE_NUMBER') return false
        if (!BAD_RECORD.includes(answer.id) && !BAD_TARGET.includes(answer.id)) return faults.push(answer)
        attempt.refusal = answer
        return false
      })
      return faults.find((each) => !each.retriable) ?? faults[0]
    })
    if (fault) throw new BrokerError(fault.problem)
  }

  #settle({ topic, id, batch, queue, letters, refusal }: Attempt): Outcome[] {
    const { lane } = queue
    if (!refusal) {
      this.#sequences.set(`${topic}:${id}`, (this.#sequences.get(`${topic}:${id}`) ?? 0) + letters.length)
      queue.sent += letters.length
      queue.maxLetters *= 2
      return []
    }
    if (BAD_TARGET.includes(refusal.id)) {
      const rest = lane.letters.slice(queue.sent)
      queue.sent = lane.letters.length
      return failed(rest, refusal.text)
    }
    const tooLarge = TOO_LARGE.includes(refusal.id)
    if (tooLarge && batch.length <= lane.destination.batchBytes) {
      lane.destination.batchBytes = batch.length >> 1
      lane.destination.limitBytes = undefined
      return []
    }
    if (letters.length > 1) {
      queue.maxLetters = letters.length >> 1
      return []
    }
    queue.sent++
    const size = `At ${formatCount(batch.length)} bytes it is over max.message.bytes of ${topic}.`
    return failed(letters, tooLarge ? size : refusal.text)
  }
}
