import * as fc from 'fast-check'
import { PbfWriter } from 'pbf'
import { expect, test } from 'vitest'
import { decodeSamples, SampleEncoder } from '../../../lib/history/samples.ts'
import type { Sample } from '../../../lib/lag/sample.ts'

function encode(samples: Sample[]) {
  const out = new PbfWriter()
  const encoder = new SampleEncoder(out)
  for (const sample of samples) encoder.append(sample)
  return out.finish()
}

// Mostly from a small range, so that equal and neighbouring offsets, which have short forms, are common.
const offset = fc.oneof(
  { weight: 8, arbitrary: fc.bigInt(0n, 4n) },
  { weight: 1, arbitrary: fc.bigInt(-1n, 2n ** 63n - 1n) },
  { weight: 1, arbitrary: fc.constant(null) },
)
const rarely = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof({ weight: 12, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary })
const count = fc.option(fc.nat(2 ** 31 - 1))
const base = {
  atMs: fc.integer({ min: 1, max: 2 ** 42 }),
  consumers: fc.option(fc.nat(500)),
  problem: rarely(fc.string()),
}

const PROBES = [
  { found: 'record', offset: 3n, timestampMs: 1.8e12 },
  { found: 'markers-only', upTo: 2n ** 60n },
  { found: 'unreadable', reason: 'No Read right' },
]

const partition = fc.record({
  id: fc.nat(1),
  end: offset,
  committed: offset,
  start: rarely(offset),
  stable: rarely(fc.bigInt(0n, 2n ** 62n)),
  backlog: rarely(fc.nat()),
  problem: rarely(fc.string({ unit: 'grapheme' })),
  probe: fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, fc.constantFrom(...PROBES)),
  landmarks: rarely(
    fc.record({
      origin: fc.constantFrom('polls', 'timestamps'),
      points: fc.array(fc.record({ atMs: fc.integer({ min: 0, max: 2 ** 42 }), end: fc.bigInt(0n, 2n ** 62n) })),
    }),
  ),
})
const log = fc.record({
  ...base,
  kind: fc.constant('log'),
  logId: fc.constantFrom('a', 'b'),
  groupState: rarely(fc.string()),
  partitions: fc.array(partition, { maxLength: 3 }),
})
const queue = fc.record({
  ...base,
  kind: fc.constant('queue'),
  ready: count,
  unacked: count,
  published: count,
  completed: count,
  redelivered: rarely(fc.nat()),
  headTimestampMs: rarely(fc.integer({ min: 0, max: 2 ** 42 })),
  prefetch: rarely(count),
})

test.each([
  ['log', log],
  ['queue', queue],
])('any run of %s samples reads back as it was written', async (_, sample) => {
  await fc.assert(
    fc.property(fc.array(sample as fc.Arbitrary<Sample>, { maxLength: 30, size: 'max' }), (samples) => {
      expect(decodeSamples(encode(samples))).toEqual(samples)
    }),
    { seed: 7, numRuns: 1000 },
  )
})

test('a busy partition costs under three and a half bytes a poll', () => {
  const samples = Array.from({ length: 30 }, (_, poll): Sample => {
    const partitions = Array.from({ length: 100 }, (_, id) => {
      const end = 5_000_000n + BigInt(poll * 900 + id)
      return { id, end, committed: end - BigInt(1 + (poll % 50)), start: 0n }
    })
    return { kind: 'log', logId: 'a', atMs: 1.8e12 + poll * 10_000, consumers: 3, partitions }
  })
  expect(encode(samples).length / 3000).toBeLessThan(3.5)
})

test('a format from the future is refused, not misread', () => {
  expect(() => decodeSamples(Uint8Array.of(2, 0, 0))).toThrow('format 2')
})

test('a stuck partition costs a byte a poll, however long its probe stands', () => {
  const partitions = Array.from({ length: 100 }, (_, id) => ({ id, end: 900n, committed: 3n, probe: PROBES[0] }))
  const sample = (poll: number) =>
    ({ kind: 'log', logId: 'a', atMs: 1.8e12 + poll * 10_000, consumers: 3, partitions }) as Sample
  const samples = Array.from({ length: 30 }, (_, poll) => sample(poll))
  expect(encode(samples).length - encode(samples.slice(0, 29)).length).toBeLessThan(110)
  expect(decodeSamples(encode(samples))).toEqual(samples)
})

test('a damaged count of landmarks costs no more than the bytes that are there', () => {
  const out = new PbfWriter()
  const partitions = [{ id: 0, end: 1n, committed: 0n, landmarks: { origin: 'polls' as const, points: [] } }]
  new SampleEncoder(out).append({ kind: 'log', atMs: 1, consumers: 1, logId: 'orders', partitions })
  const damaged = Buffer.concat([out.finish().subarray(0, -1), Buffer.from('ffffffff0f', 'hex')])
  expect(decodeSamples(damaged)).toMatchObject([{ partitions }])
})
