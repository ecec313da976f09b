import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { joinTable } from '../../lib/dead-letters/amqp-table.ts'
import { CONVENTIONS } from '../../lib/dead-letters/conventions/index.ts'
import { type Message, textHeader } from '../../lib/dead-letters/message.ts'

const captured: Message[] = Object.values(
  JSON.parse(readFileSync(join(import.meta.dirname, '../fixtures/dead-letters/captured.json'), 'utf8'), (_, value) =>
    typeof value === 'string' && value.startsWith('base64:') ? Buffer.from(value.slice(7), 'base64') : value,
  ),
)

export const STACKS = [
  'a.Wrapper: id 7f3a-11 at 2027-01-01T00:00:00Z\n\tat a.B.run(B.java:1)\nCaused by: java.io.IOException: HTTP 503 for a@b.co\n\tat a.C.call(C.java:7)',
  'Traceback (most recent call last):\n  File "/app/pay.py", line 3, in charge\nKeyError: 4711',
  'TypeError: x is not a function\n    at pay (/app/pay.js:3:9)',
]
export const BODIES = [
  '{"order":{"id":9007199254740993,"items":[{"sku":"a\\u00e9"}]},"password":"hunter22","inner":"{\\"token\\":\\"abcd1234\\"}"}',
  '<a><secret>abcd</secret></a> pwd=[1,{"a":"b"}]&apiKey=12345 Bearer abcDEF123456789 amqp://user:pass@host',
  'eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.c2ln -----BEGIN RSA PRIVATE KEY-----\nMIIB',
]

const REPORT = JSON.stringify({
  Queue: 'orders',
  Exception: STACKS[0],
  DateTime: '2027-01-01T00:00:00Z',
  Message: '{}',
  BasicProperties: {
    DeliveryMode: 2,
    Timestamp: 1_800_000_000,
    Expiration: '00:01:00',
    Headers: { list: { Type: 15, Value: [{ Type: 8, Value: 7 }] }, name: { Type: 13, Value: 'a' } },
  },
})
const VALUES: Record<string, string> = { stack: STACKS[0]!, partition: '1', offset: '7', attempts: '3' }

function letter(amqp: boolean, headers: string[][], body: string | Buffer, properties: string[][] = []): Message {
  const typed = (pairs: string[][]) => pairs.map(([name, text]) => textHeader(name!, text!, amqp ? 'S' : 'bytes'))
  const message = { key: Buffer.from('k'), body: Buffer.from(body), headers: typed(headers), timestampMs: 1000 }
  return amqp ? { ...message, amqp: { exchange: 'dead', routingKey: 'key', properties: typed(properties) } } : message
}

/** So a new convention is fuzzed without a word here. */
const ofEachConvention = CONVENTIONS.map(({ broker, marks, fields }, index) => {
  const named = Object.entries(fields).map(([field, names]) => [[names].flat()[0]!, VALUES[field] ?? 'orders'])
  const marked = marks.map((mark) => [mark, '[{"exceptionClass":"A","exceptionMessage":"b"}]'])
  return letter(broker === 'amqp', [...marked, ...named], BODIES[index % BODIES.length]!)
})

const field = (name: string, type: string, value: Buffer) => ({ name: Buffer.from(name), type, value })
const death = joinTable([
  textHeader('queue', 'orders.retry.5m', 'S'),
  textHeader('reason', 'expired', 'S'),
  field('time', 'T', Buffer.from('000000006b49d200', 'hex')),
  field('routing-keys', 'A', Buffer.from('S\0\0\0\x03key')),
])

/** Dead letters as the real frameworks wrote them, and one of every other kind. */
export const LETTERS: Message[] = [
  ...captured,
  ...ofEachConvention,
  { ...letter(true, [], '{}'), headers: [field('x-death', 'A', joinTable([field('', 'F', death)]).subarray(1))] },
  letter(true, [], REPORT, [['type', 'EasyNetQ.SystemMessages.Error, EasyNetQ']]),
  letter(
    true,
    [],
    `{"queue_name":"q","actor_name":"a","options":{"retries":3,"traceback":${JSON.stringify(STACKS[1])}}}`,
  ),
  letter(true, [['authorization', 'Basic abcd']], gzipSync(BODIES[0]!), [['message-id', 'm1']]),
  letter(false, [['content-type', 'application/cloudevents+json']], '{"id":"1","source":"/shop","type":"paid"}'),
  letter(
    false,
    [
      ['x-lagwise-redrive-id', 'job.1'],
      ['x-lagwise-redrive-count', '1'],
      ['b3', '0123456789abcdef-1'],
    ],
    '{}',
  ),
]
