import { expect, test } from 'vitest'
import { readClassicMember } from '../../../lib/brokers/kafka/wire/member-codecs.ts'
import { readRecords, splitBatches } from '../../../lib/brokers/kafka/wire/read-batches.ts'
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

test("a member's foreign or empty bytes mean that its topics are unknown", () => {
  for (const bytes of [Buffer.alloc(0), Buffer.from('{"json":true}'), Buffer.from('00007fffffff', 'hex')]) {
    expect(readClassicMember(bytes, bytes)).toEqual({ subscribed: null, assigned: new Map() })
  }
})
