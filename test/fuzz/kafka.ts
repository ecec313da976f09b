import assert from 'node:assert/strict'
import { compressionsAlgorithms, Reader, Writer } from '@platformatic/kafka'
import { firstDeliverable } from '../../lib/brokers/kafka/watch/probes.ts'
import { offsetFetchV8, shareOffsets } from '../../lib/brokers/kafka/wire/commit-codecs.ts'
import {
  readClassicMember,
  shareGroupDescribeV1,
  streamsGroupDescribeV0,
} from '../../lib/brokers/kafka/wire/member-codecs.ts'
import { fetchV10, listOffsetsV3, produceV7 } from '../../lib/brokers/kafka/wire/partition-codecs.ts'
import {
  BATCH_HEADER_BYTES,
  CHECKSUM_AT,
  checksumOf,
  readRecords,
  splitBatches,
} from '../../lib/brokers/kafka/wire/read-batches.ts'
import { Slabs } from '../../lib/brokers/kafka/wire/slabs.ts'
import { writeBatch, writeContent } from '../../lib/brokers/kafka/wire/write-batch.ts'
import { LETTERS } from './letters.ts'
import { hex, orRefused, target } from './target.ts'

const slabs = new Slabs()
const options = {
  producerId: 7n,
  producerEpoch: 0,
  sequence: 0,
  transactional: true,
  timestampMs: 1000,
  compress: false,
}
const contents = LETTERS.slice(-2).map((message) => writeContent(message, slabs))
const plain = Buffer.from(writeBatch(contents, options, slabs))

const BATCHES = (['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const).map((codec) => {
  const { compressSync, bitmask } = compressionsAlgorithms[codec]
  const batch = Buffer.concat([plain.subarray(0, BATCH_HEADER_BYTES), compressSync(plain.subarray(BATCH_HEADER_BYTES))])
  batch[22]! |= bitmask
  return sealed(batch)
})

/** With its length and checksum made right, or no change would get past those. */
function sealed(given: Buffer): Buffer {
  const batch = Buffer.from(given)
  if (batch.length >= 12) batch.writeUInt32BE(batch.length - 12, 8)
  if (batch.length > CHECKSUM_AT + 4) batch.writeUInt32BE(checksumOf(batch), CHECKSUM_AT)
  return batch
}

/** As a scan and a probe read them: neither may throw. */
function readAll(batches: Buffer): void {
  const reply = { errorCode: 0, stable: 9n, aborted: [{ producerId: 8n, firstOffset: 0n }], batches }
  firstDeliverable(reply, 0n, undefined)
  for (const batch of splitBatches(reply)) {
    const records = readRecords(batch, 0n)
    for (const record of typeof records === 'string' ? [] : records)
      assert.ok(record.message() && record.offset < batch.next)
  }
}

/** The library keeps a reply's parser to itself until a request is sent. */
function reply(api: unknown, args: unknown[], sample: string) {
  let parse: (...args: unknown[]) => unknown
  const connection = { send: (...sent: unknown[]) => (parse = sent[3] as typeof parse) }
  ;(api as (...args: unknown[]) => void)(connection, ...args, () => {})
  const read = (bytes: Buffer) => parse(0, 0, 0, Reader.from(Writer.create().append(bytes)))
  read(hex(sample))
  return target([hex(sample)], (bytes) => orRefused(() => read(bytes)))
}

const [INT, LONG, UUID] = ['00000001', '0000000000000007', '11'.repeat(16)]
const PARTITION = `${INT} 000174 ${INT} 00000000 0000`
const GROUP = `${INT} 02 0000 00 0267 0253 ${LONG}`
const TASKS = `02 0230 02 ${INT} 00 01 01 00`

export const kafkaTargets = {
  'record batches': target(BATCHES, (batch) => readAll(sealed(batch))),
  'fetched bytes': target([Buffer.concat(BATCHES)], readAll),
  'classic members': target([hex(`0001 ${INT} 000174 ${INT} ${INT}`)], (bytes) => readClassicMember(bytes, bytes)),
  ListOffsets: reply(listOffsetsV3, [new Map(), -1n, false], `${INT} ${PARTITION} ${LONG} ${LONG}`),
  Fetch: reply(fetchV10, [new Map(), 1], `${LONG}0000 ${PARTITION} ${LONG.repeat(3)} ${INT} ${LONG}${LONG} ${INT}00`),
  Produce: reply(produceV7, [new Map(), null, 1], `${PARTITION} ${LONG.repeat(3)} ${INT}`),
  OffsetFetch: reply(offsetFetchV8, [[], false], `${INT} 02 0267 02 0274 02 ${INT}${LONG}${INT} 01 0000 00 00 0000 00`),
  DescribeShareGroupOffsets: reply(
    shareOffsets[0],
    [[], false],
    `${INT} 02 0267 02 0274 ${UUID} 02 ${INT}${LONG}${INT}${LONG} 000000 00 00 000000 00`,
  ),
  ShareGroupDescribe: reply(
    shareGroupDescribeV1,
    [[]],
    `${GROUP} 0261 02 026d 00 ${INT} 0263 0268 020274 02 ${UUID} 0274 02${INT} 00 00 00 ${INT} 00`,
  ),
  StreamsGroupDescribe: reply(
    streamsGroupDescribeV0,
    [[]],
    `${GROUP} 01 ${INT} 02 0230 020274 01 01 01 00 00 02 026d ${INT} 00 00 0263 0268 ${INT} 0270 ff 01 01 01 ${TASKS} ${TASKS} 00 00 ${INT} 00`,
  ),
}
