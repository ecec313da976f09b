import { expect, test } from 'vitest'
import { definitionOf } from '../../../lib/brokers/rabbitmq/definition.ts'
import { backfillOf, prefetchOf, sampleOf } from '../../../lib/brokers/rabbitmq/watch/sample.ts'

const ROW = { vhost: '/', name: 'q', messages_ready: 3, messages_unacknowledged: 1, consumers: 1 }
const sample = (changes: object) => sampleOf({ ...ROW, ...changes }, definitionOf(ROW, []), 0)

test('counters that the broker does not give are unknown, not zero', () => {
  expect(sample({})).toMatchObject({ ready: 3, published: null, completed: null })
  expect(sample({ message_stats: [] })).toMatchObject({ published: null, completed: null })
  expect(sample({ message_stats: { publish: 4 } })).toMatchObject({ published: 4, completed: 0 })
  expect(sample({ message_stats: { ack: 1, deliver_no_ack: 2, get_no_ack: 4, deliver_get: 9 } }).completed).toBe(7)
})

test.each([{ state: 'down' }, { state: 'minority' }, { messages_ready: undefined }])(
  '%o is unknown, not empty',
  (row) => {
    expect(sample(row)).toMatchObject({ ready: null, problem: expect.any(String) })
  },
)

test("the head's timestamp may be in seconds or milliseconds", () => {
  for (const time of [1.8e9, 1.8e12]) expect(sample({ head_message_timestamp: time }).headTimestampMs).toBe(1.8e12)
})

test('a timestamp that no clock gave is left out, as history could not hold it', () => {
  for (const time of [0, 1.8e18, 2 ** 64])
    expect(sample({ head_message_timestamp: time })).not.toHaveProperty('headTimestampMs')
})

test('prefetch is summed over active consumers, and is unlimited if that of any is', () => {
  const of = (...consumers: object[]) =>
    prefetchOf({
      ...ROW,
      consumer_details: consumers.map((each) => ({ prefetch_count: 5, ack_required: true, ...each })),
    })
  expect([of({}, {}, { active: false }), of({}, { prefetch_count: 0 }), of({ ack_required: false }), of()]).toEqual([
    10,
    null,
    null,
    undefined,
  ])
})

function span(stepMs: number, depths: number[], published?: number[]) {
  const series = (values: number[]) => ({
    samples: values.map((sample, index) => ({ sample, timestamp: 1000 - (values.length - index) * stepMs })).reverse(),
  })
  return {
    ...ROW,
    messages_details: series(depths),
    message_stats: published && { publish_details: series(published) },
  }
}

test('history is fine where it can be and coarse before that, on our clock', () => {
  const points = backfillOf([span(10, [8, 9], [8, 9]), span(100, [0, 5], [0, 5])], 100, 885)
  expect(points).toEqual([
    { atMs: 700, depth: 0, published: 0, completed: 0 },
    { atMs: 800, depth: 5, published: 5, completed: 0 },
    { atMs: 880, depth: 8, published: 8, completed: 0 },
  ])
})

test('a backlog that outlived a restart is not taken to have arrived then', () => {
  expect(backfillOf([span(10, [0, 0, 70, 70])], 0, 1000).map((point) => point.depth)).toEqual([70, 70])
})
