import { compressionsAlgorithms } from '@platformatic/kafka'
import { expect, test } from 'vitest'
import { readClassicMember } from '../../../lib/brokers/kafka/wire/member-codecs.ts'
import { checksumOf, readRecords, splitBatches } from '../../../lib/brokers/kafka/wire/read-batches.ts'
import { Slabs } from '../../../lib/brokers/kafka/wire/slabs.ts'
import { writeBatch, writeContent } from '../../../lib/brokers/kafka/wire/write-batch.ts'

// What a healthy broker cannot be made to send. Sound batches are judged by Kafka's Java client, in test/brokers.

function batchOf(bodies: Buffer[], compress = false) {
  const slabs = new Slabs()
  return writeBatch(
    bodies.map((body) => writeContent({ key: null, body, headers: [], timestampMs: null }, slabs)),
    { producerId: -1n, producerEpoch: -1, sequence: -1, transactional: false, timestampMs: 1000, compress },
    slabs,
  )
}

const split = (batches: Buffer) => splitBatches({ errorCode: 0, stable: 9n, aborted: [], batches })
const two = [Buffer.from('a'), Buffer.from('b')]

test('a batch that the broker cut short is left for the next fetch', () => {
  const whole = batchOf(two)
  for (const length of [0, 5, 12, 40, whole.length - 1]) {
    expect(split(Buffer.concat([whole, whole.subarray(0, length)]))).toMatchObject([{ next: 2n, kind: 'data' }])
  }
})

test('a changed byte is caught by the checksum', () => {
  const batch = batchOf(two)
  batch[batch.length - 2] = 0x7a
  expect(readRecords(split(batch)[0]!, 0n)).toBe('its checksum is wrong')
})

test('a small batch that would swell past the limit is refused', () => {
  const batch = batchOf([Buffer.alloc(129 * 1024 * 1024)], true)
  expect(batch.length).toBeLessThan(1_000_000)
  expect(readRecords(split(batch)[0]!, 0n)).toMatch(/more than 128 MB/)
})

function withContents(codec: 'none' | 'snappy' | 'lz4', contents: Buffer) {
  const batch = Buffer.concat([batchOf(two).subarray(0, 61), contents])
  batch[22] = compressionsAlgorithms[codec].bitmask
  batch.writeUInt32BE(batch.length - 12, 8)
  batch.writeUInt32BE(checksumOf(batch), 17)
  return split(batch)[0]!
}

test('snappy and lz4 are held to the same limit', () => {
  // Each block is one byte, repeated to 4 MB.
  const block = `8b3e0000 1f000100 ${'ff'.repeat(16_000)} 00 500000000000`
  for (const [codec, contents] of [
    ['snappy', 'ffffffff03 0061'],
    ['snappy', '82534e4150505900 0000000100000001 00000007 ffffffff03 0061'],
    ['lz4', `04224d18607073 ${block.repeat(40)} 00000000`],
  ] as const) {
    const batch = withContents(codec, Buffer.from(contents.replaceAll(' ', ''), 'hex'))
    expect(readRecords(batch, 0n)).toMatch(/more than 128 MB/)
  }
})

test('a batch with a short header, or a record that steps back, is corrupt and no more', () => {
  const short = Buffer.from(batchOf(two).subarray(0, 30))
  short.writeUInt32BE(18, 8)
  const backwards = withContents('none', Buffer.from('01000000010100', 'hex'))
  for (const batch of [split(short)[0]!, backwards]) expect(readRecords(batch, 0n)).toMatch(/corrupt/)
})

test("a member's foreign or empty bytes mean that its topics are unknown", () => {
  for (const bytes of [Buffer.alloc(0), Buffer.from('{"json":true}'), Buffer.from('00007fffffff', 'hex')]) {
    expect(readClassicMember(bytes, bytes)).toEqual({ subscribed: null, assigned: new Map() })
  }
})
