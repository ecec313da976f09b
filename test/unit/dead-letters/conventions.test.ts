import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { joinTable } from '../../../lib/dead-letters/amqp-table.ts'
import { CONVENTIONS } from '../../../lib/dead-letters/conventions/index.ts'
import { createExaminer } from '../../../lib/dead-letters/facts.ts'
import { explain } from '../../../lib/dead-letters/failure.ts'
import { type Header, type Message, textHeader } from '../../../lib/dead-letters/message.ts'
import { deliveryRewrite, recordRewrite } from '../../../lib/dead-letters/plan.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'

type Pairs = [string, string | Buffer | Header][]

const i32 = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')
const i64 = (value: bigint) => Buffer.from(value.toString(16).padStart(16, '0'), 'hex')

function headersOf(pairs: Pairs, type: string): Header[] {
  return pairs.map(([name, value]) =>
    typeof value === 'string' || Buffer.isBuffer(value)
      ? { name: Buffer.from(name), type, value: Buffer.from(value) }
      : value,
  )
}

const record = (pairs: Pairs, body: string | null = '{}'): Message => ({
  key: null,
  body: body === null ? null : Buffer.from(body),
  headers: headersOf(pairs, 'bytes'),
  timestampMs: 1000,
})
const delivery = (pairs: Pairs, body = '{}', properties: Pairs = []): Message => ({
  ...record([], body),
  headers: headersOf(pairs, 'S'),
  amqp: { exchange: 'dead', routingKey: 'replaced', properties: headersOf(properties, 'S') },
})

function xDeath(...deaths: [queue: string, reason: string][]): [string, Header] {
  const tables = deaths.map(([queue, reason]) => {
    const keys = { name: Buffer.from('routing-keys'), type: 'A', value: Buffer.from('S\0\0\0\x03key') }
    const count = { name: Buffer.from('count'), type: 'l', value: i64(2n) }
    const table = joinTable([textHeader('queue', queue, 'S'), textHeader('reason', reason, 'S'), keys, count])
    return Buffer.concat([Buffer.from('F'), i32(table.length), table])
  })
  return ['x-death', { name: Buffer.from('x-death'), type: 'A', value: Buffer.concat(tables) }]
}

const JAVA =
  'a.Wrapper: failed\n\tat a.Outer.run(Outer.java:1)\nCaused by: java.net.SocketTimeoutException: slow\n\tat a.Pay.call(Pay.java:7)'
const KEPT: Pairs = [
  ['__TypeId__', 'a.Order'],
  ['__value_schema_id', '7'],
  ['ce_id', '1'],
  ['rbs2-msg-id', 'm'],
  ['x-original-request-id', 'r'],
]

const CASES: [string, string, Message, object][] = [
  [
    'Spring Kafka',
    'orders-dlt',
    record([
      ['kafka_dlt-original-topic', 'older'],
      ['kafka_dlt-original-topic', 'orders'],
      ['kafka_dlt-original-partition', i32(3)],
      ['kafka_dlt-original-offset', i64(9007199254740993n)],
      ['kafka_dlt-exception-fqcn', 'a.Wrapper'],
      ['kafka_dlt-exception-cause-fqcn', 'a.Cause'],
      ['springDeserializerExceptionValue', 'x'],
    ]),
    { topic: 'orders', partition: 3, offset: '9007199254740993', exception: 'a.Cause' },
  ],
  [
    'Spring Kafka retry topics',
    'orders-dlt',
    record([
      ['kafka_original-topic', 'orders'],
      ['kafka_dlt-original-consumer-group', 'g'],
      ['kafka_exception-message', 'slow'],
      ['retry_topic-attempts', i32(2)],
      ['retry_topic-attempts', Buffer.of(4)],
    ]),
    { topic: 'orders', group: 'g', error: 'slow', attempts: 3 },
  ],
  [
    'Spring Cloud Stream',
    'error.orders.billing',
    record([
      ['x-original-topic', 'orders'],
      ['x-original-partition', i32(0)],
      ['x-exception-stacktrace', JAVA],
    ]),
    { topic: 'orders', partition: 0, group: 'billing', exception: 'java.net.SocketTimeoutException', error: 'slow' },
  ],
  [
    'Kafka Connect',
    'dlq',
    record([
      ['__connect.errors.topic', 'orders'],
      ['__connect.errors.partition', '12'],
      ['__connect.errors.connector.name', 's3'],
      ['__connect.errors.exception.class.name', 'a.DataException'],
    ]),
    { topic: 'orders', partition: 12, group: 'connect-s3', exception: 'a.DataException' },
  ],
  [
    'Kafka Streams',
    'dlq',
    record([
      ['__streams.errors.topic', 'orders'],
      ['__streams.errors.offset', '1234'],
      ['__streams.errors.message', 'bad'],
    ]),
    { topic: 'orders', offset: '1234', error: 'bad' },
  ],
  [
    'Kafka share group',
    'dlq.orders',
    record(
      [
        ['__dlq.errors.topic', 'orders'],
        ['__dlq.errors.delivery.count', '5'],
      ],
      null,
    ),
    { topic: 'orders', attempts: 5, refusal: expect.stringContaining('only points') },
  ],
  [
    'SmallRye',
    'dlq',
    record([
      ['dead-letter-topic', 'orders'],
      ['dead-letter-reason', 'newest'],
      ['dead-letter-reason', 'oldest'],
    ]),
    { topic: 'orders', error: 'newest' },
  ],
  [
    'SmallRye delayed retry',
    'dlq',
    record([
      ['delayed-retry-topic', 'orders_retry_100'],
      ['delayed-retry-count', '2'],
      ['delayed-retry-topic', 'orders'],
    ]),
    { topic: 'orders', attempts: 2 },
  ],
  [
    'Karafka',
    'dlq',
    record([
      ['original_topic', 'orders'],
      ['original_partition', '1'],
      ['original_attempts', '3'],
    ]),
    { topic: 'orders', partition: 1, attempts: 3 },
  ],
  [
    'Watermill',
    'dlq',
    record([
      ['topic_poisoned', 'orders'],
      ['reason_poisoned', 'bad'],
    ]),
    { topic: 'orders', partition: null, error: 'bad' },
  ],
  [
    'Wolverine',
    'dlq',
    record([
      ['original-destination', 'kafka://topic/orders'],
      ['failed-at', '1800000000000'],
      ['attempts', '3'],
    ]),
    { topic: 'orders', failedAtMs: 1_800_000_000_000 },
  ],
  [
    'RabbitMQ',
    'dlq',
    delivery([
      xDeath(['dlq', 'expired'], ['wait', 'expired'], ['orders', 'rejected']),
      ['x-first-death-queue', 'stale'],
      ['CC', 'other'],
    ]),
    { queue: 'orders', routingKey: 'key', attempts: 2 },
  ],
  [
    'Spring AMQP',
    'dlq',
    delivery([
      ['x-original-exchange', ''],
      ['x-original-routingKey', 'orders'],
      ['x-exception-stacktrace', JAVA],
      xDeath(['wait', 'expired']),
    ]),
    { queue: 'orders', error: 'slow' },
  ],
  [
    'MassTransit',
    'orders_error',
    delivery([
      ['MT-Reason', 'fault'],
      ['MT-Fault-InputAddress', 'rabbitmq://host/v/submit%20order?bind=true'],
      ['MT-Fault-Timestamp', '2027-01-01T00:00:00.0000000Z'],
      ['MT-Fault-RetryCount', '3'],
    ]),
    { queue: 'submit order', failedAtMs: Date.UTC(2027, 0), attempts: 4 },
  ],
  ['MassTransit', 'orders_skipped', delivery([['MT-Reason', 'dead-letter']]), { queue: 'orders' }],
  [
    'NServiceBus',
    'error',
    delivery([
      ['NServiceBus.FailedQ', 'orders'],
      ['NServiceBus.ExceptionInfo.Message', 'bad'],
      ['NServiceBus.TimeOfFailure', '2027-01-01 00:00:00:250000 Z'],
    ]),
    { queue: 'orders', error: 'bad', failedAtMs: Date.UTC(2027, 0) + 250 },
  ],
  [
    'Rebus',
    'error',
    delivery([
      ['rbs2-source-queue', 'orders'],
      ['rbs2-error-details', '1 unhandled exceptions: 2027-01-01: System.TimeoutException: slow\n   at A.B()'],
    ]),
    { queue: 'orders', exception: 'System.TimeoutException', error: 'slow' },
  ],
  [
    'EasyNetQ',
    'errors',
    delivery(
      [],
      JSON.stringify({
        Queue: 'orders',
        Exception: 'System.Exception: bad',
        Message: '{}',
        BasicProperties: { Headers: Object.fromEntries(KEPT.map(([name, Value]) => [name, { Type: 13, Value }])) },
      }),
      [['type', 'EasyNetQ.SystemMessages.Error, EasyNetQ']],
    ),
    { queue: 'orders', error: 'bad', refusal: null },
  ],
  [
    'Symfony Messenger',
    'failed',
    delivery([
      [
        'X-Message-Stamp-Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp',
        '[{"exceptionMessage":"old"},{"exceptionMessage":"new"}]',
      ],
    ]),
    { queue: null, error: 'new' },
  ],
  [
    'Dramatiq',
    'q.XQ',
    delivery(
      [xDeath(['q', 'rejected'])],
      JSON.stringify({
        queue_name: 'q',
        actor_name: 'a',
        options: {
          retries: 20,
          traceback: 'Traceback (most recent call last):\n  File "a.py", line 3, in run\n    x()\nKeyError: sku',
        },
      }),
    ),
    { queue: 'q', attempts: 21, exception: 'KeyError', error: 'sku' },
  ],
]

function rewritten(message: Message, dlq: string, settings = {}) {
  const { reader, masker } = policyFor({ topic: dlq }, settings)
  const { facts } = createExaminer(reader, masker, [])(message)
  return (message.amqp ? deliveryRewrite(facts, 'orders', reader) : recordRewrite(facts))(message, 'job.1')
}

const theirs = ({ headers }: Message) => headers.filter(({ name }) => !String(name).startsWith('x-lagwise-'))

test.each(CASES)(
  '%s in %s is explained, and loses its retry state and nothing else',
  (name, dlq, message, expected) => {
    const explained = explain(message, policyFor({ topic: dlq }).reader)
    expect(explained.conventions[0]?.name).toBe(name)
    expect(explained).toMatchObject(expected)
    const kept = headersOf(KEPT, message.amqp ? 'S' : 'bytes')
    expect(theirs(rewritten({ ...message, headers: [...kept, ...message.headers] }, dlq))).toEqual(kept)
  },
)

test("a team's own headers are read and removed, with those that it denies", () => {
  const settings = { headers: { topic: 'from', error: 'why' }, removeHeaders: ['mirror-*'] }
  const message = record([
    ['from', 'orders'],
    ['why', 'bad'],
    ['mirror-id', '1'],
    ['attempts', '2'],
  ])
  expect(explain(message, policyFor({ topic: 'dlq' }, settings).reader)).toMatchObject({
    topic: 'orders',
    error: 'bad',
  })
  expect(theirs(rewritten(message, 'dlq', settings)).map(({ name }) => String(name))).toEqual(['attempts'])
})

test.each([
  ['milliseconds', '1800000000500'],
  ['seconds', '1800000000'],
  ['seconds with a fraction', '1800000000.500123'],
  ['binary seconds', i64(1_800_000_000n)],
  ['RFC 3339', '2027-01-15T08:00:00Z'],
])("a team's own failure time may be in %s", (_, written) => {
  const { reader } = policyFor({ topic: 'dlq' }, { headers: { failedAt: 'at' } })
  expect(explain(record([['at', written]]), reader).failedAtMs).toBeOneOf([1_800_000_000_000, 1_800_000_000_500])
})

test('a Celery task that was never retried has had one attempt', () => {
  const task = delivery([['argsrepr', '()'], ['retries', '0'], xDeath(['celery', 'rejected'])])
  expect(explain(task, policyFor({ topic: 'dlq' }).reader)).toMatchObject({ queue: 'celery', attempts: 1 })
})

test('of two failures in one record, the later says where it came from', () => {
  const spring: Pairs = [['kafka_dlt-original-topic', 'orders']]
  const connect: Pairs = [['__connect.errors.topic', 'audit']]
  const origin = (pairs: Pairs) => explain(record(pairs), policyFor({ topic: 'dlq' }).reader).topic
  expect([origin([...spring, ...connect]), origin([...connect, ...spring])]).toEqual(['audit', 'orders'])
})

test('our stamp names the queue only of a message that came through our exchange', () => {
  const stamped = (exchange: string) =>
    delivery([
      ['x-lagwise-redriven-to', 'orders'],
      ['x-original-exchange', exchange],
    ])
  const queue = (exchange: string) => explain(stamped(exchange), policyFor({ topic: 'dlq' }).reader).queue
  expect([queue('lagwise.to.orders'), queue('downstream')]).toEqual(['orders', null])
})

test('a second re-drive counts on, and stamps nothing twice', () => {
  const twice = rewritten(rewritten(delivery([]), 'dlq'), 'dlq')
  expect(twice.headers).toEqual(
    headersOf(
      [
        ['x-lagwise-redrive-id', 'job.1'],
        ['x-lagwise-redrive-count', '2'],
        ['x-lagwise-redriven-to', 'orders'],
        ['x-lagwise-original-exchange', 'dead'],
      ],
      'S',
    ),
  )
})

const bytes = fc.uint8Array({ maxLength: 24 }).map((array) => Buffer.from(array))

test('any other header, key and body goes back byte for byte', async () => {
  const header = fc.record({ name: bytes, type: fc.constant('bytes'), value: fc.option(bytes) })
  const message = fc.record({ key: fc.option(bytes), body: fc.option(bytes), headers: fc.array(header) })
  const property = fc.property(message, ({ key, body, headers }) => {
    const sent = rewritten(
      { key, body, headers: [...headers, textHeader('kafka_dlt-original-topic', 'a', 'bytes')], timestampMs: 1 },
      'dlq',
    )
    expect([sent.key, sent.body, theirs(sent)]).toEqual([key, body, headers])
  })
  await fc.assert(property, { seed: 1 })
})

test('no value in a known header makes reading throw', async () => {
  const names = CONVENTIONS.flatMap(({ marks, fields }) => [...marks, ...Object.values(fields).flat()])
  const header = fc.record({
    name: fc.constantFrom(...names).map((name) => Buffer.from(name)),
    type: fc.constantFrom('bytes', 'S', 'A', 'F', 'T', 'l', 'd'),
    value: fc.option(
      fc.oneof(
        bytes,
        fc.json().map((text) => Buffer.from(text)),
      ),
    ),
  })
  const property = fc.property(fc.array(header, { maxLength: 30, size: 'max' }), fc.boolean(), (headers, amqp) => {
    const message = { ...(amqp ? delivery([]) : record([])), headers }
    expect(rewritten(message, 'dlq').body).toBe(message.body)
    expect(new Date(explain(message, policyFor({ topic: 'dlq' }).reader).failedAtMs ?? 0).toISOString()).toHaveLength(
      24,
    )
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})
