import { createAPI, type Reader, Writer } from '@platformatic/kafka'
import { ByteReader, ByteWriter } from './bytes.ts'

// Each codec here is at one version that every broker from Kafka 2.1 to 4.x accepts.

export interface PartitionRef {
  topic: string
  id: number
}

/** In a request, each topic's asks. In a reply, its answers, indexed by partition id. */
export type ByTopic<Item> = Map<string, Item[]>

/** A quota on bytes can hold a connection back for any time. One on requests holds it for a second at most. */
type Metered<Answer> = ByTopic<Answer> & { throttleTimeMs: number }

const CONSUMER_REPLICA_ID = -1
const READ_COMMITTED = 1
const ALL_REPLICAS = -1

function readAnswers<Answer>(reader: ByteReader, readAnswer: () => Answer): ByTopic<Answer> {
  const answers: ByTopic<Answer> = new Map()
  for (let topics = reader.int32(); topics > 0; topics--) {
    const topic = reader.string()
    const partitions = answers.get(topic) ?? []
    for (let count = reader.int32(); count > 0; count--) partitions[reader.int32()] = readAnswer()
    answers.set(topic, partitions)
  }
  return answers
}

function appendAsks<Ask extends PartitionRef>(writer: Writer, asks: ByTopic<Ask>, append: (ask: Ask) => void): Writer {
  writer.appendInt32(asks.size)
  for (const [topic, partitions] of asks) {
    writer.appendString(topic, false).appendInt32(partitions.length)
    for (const ask of partitions) {
      writer.appendInt32(ask.id)
      append(ask)
    }
  }
  return writer
}

export interface OffsetAsk extends PartitionRef {
  /** Overrides the request's own timestamp. */
  timestamp?: bigint
}

export interface ListedOffset {
  errorCode: number
  timestamp: bigint
  offset: bigint
  /** When the reply came. */
  atMs: number
}

export const listOffsetsV3 = createAPI<[ByTopic<OffsetAsk>, bigint, boolean], ByTopic<ListedOffset>>(
  2,
  3,
  (asks: ByTopic<OffsetAsk>, timestamp: bigint, readCommitted: boolean): Writer => {
    let size = 9
    for (const [topic, partitions] of asks) size += 6 + Buffer.byteLength(topic) + 12 * partitions.length
    const writer = new ByteWriter(size).int32(CONSUMER_REPLICA_ID).int8(Number(readCommitted)).int32(asks.size)
    for (const [topic, partitions] of asks) {
      writer.string(topic).int32(partitions.length)
      for (const ask of partitions) writer.int32(ask.id).int64(ask.timestamp ?? timestamp)
    }
    return writer.toRequest()
  },
  (_id: number, _key: number, _version: number, reply: Reader): ByTopic<ListedOffset> => {
    const reader = ByteReader.ofReply(reply)
    const atMs = Date.now()
    reader.skip(4) // throttle time
    return readAnswers(reader, () => ({
      errorCode: reader.int16(),
      timestamp: reader.int64(),
      offset: reader.int64(),
      atMs,
    }))
  },
  false,
  false,
)

export interface FetchAsk extends PartitionRef {
  offset: bigint
  maxBytes: number
}

export interface Fetched {
  errorCode: number
  stable: bigint
  aborted: { producerId: bigint; firstOffset: bigint }[]
  batches: Buffer
}

/** Always read_committed, without waiting, and outside the broker's small cache of fetch sessions. */
export const fetchV10 = createAPI<[ByTopic<FetchAsk>, number], ByTopic<Fetched>>(
  1,
  10,
  (asks: ByTopic<FetchAsk>, maxBytes: number): Writer => {
    const [maxWaitMs, minBytes, sessionId, sessionEpoch, leaderEpoch, logStart, forgotten] = [0, 0, 0, -1, -1, -1n, 0]
    const writer = Writer.create().appendInt32(CONSUMER_REPLICA_ID).appendInt32(maxWaitMs).appendInt32(minBytes)
    writer.appendInt32(maxBytes).appendInt8(READ_COMMITTED).appendInt32(sessionId).appendInt32(sessionEpoch)
    return appendAsks(writer, asks, (ask) => {
      writer.appendInt32(leaderEpoch).appendInt64(ask.offset).appendInt64(logStart).appendInt32(ask.maxBytes)
    }).appendInt32(forgotten)
  },
  (_id: number, _key: number, _version: number, reply: Reader): Metered<Fetched> => {
    const reader = ByteReader.ofReply(reply)
    const throttleTimeMs = reader.int32()
    reader.skip(6) // the error and id of a session
    const answers = readAnswers(reader, () => {
      const errorCode = reader.int16()
      reader.skip(8) // high watermark
      const stable = reader.int64()
      reader.skip(8) // log start
      const aborted = Array.from({ length: reader.int32() }, () => ({
        producerId: reader.int64(),
        firstOffset: reader.int64(),
      }))
      return { errorCode, stable, aborted, batches: reader.bytes(reader.int32()) ?? Buffer.alloc(0) }
    })
    return Object.assign(answers, { throttleTimeMs })
  },
  false,
  false,
)

export interface ProduceAsk extends PartitionRef {
  batch: Buffer
}

export const produceV7 = createAPI<[ByTopic<ProduceAsk>, string | null, number], ByTopic<{ errorCode: number }>>(
  0,
  7,
  (asks: ByTopic<ProduceAsk>, transactionalId: string | null, timeoutMs: number): Writer => {
    const writer = Writer.create().appendString(transactionalId, false).appendInt16(ALL_REPLICAS).appendInt32(timeoutMs)
    return appendAsks(writer, asks, (ask) => writer.appendBytes(ask.batch, false))
  },
  (_id: number, _key: number, _version: number, reply: Reader): Metered<{ errorCode: number }> => {
    const reader = ByteReader.ofReply(reply)
    const answers = readAnswers(reader, () => {
      const errorCode = reader.int16()
      reader.skip(24) // base offset, append time and log start
      return { errorCode }
    })
    return Object.assign(answers, { throttleTimeMs: reader.int32() })
  },
  false,
  false,
)
