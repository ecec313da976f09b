import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { rabbitmq } from '../../support/brokers.ts'
import { dlqDriver, rabbitStage } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'
import { bytes, long, short, wireClient } from '../../support/rabbitmq-wire.ts'
import { takeWithJava } from '../../support/rabbitmq-witness.ts'

const some = (minLength: number, maxLength = minLength) =>
  fc.uint8Array({ minLength, maxLength, size: 'max' }).map((array) => Buffer.from(array))
// The broker cannot parse a NaN or an infinity, whose exponent bits are all set.
const finite = (length: number) => some(length).filter(([first]) => (first! & 0x7f) !== 0x7f)
const name = fc
  .string({ unit: 'grapheme', minLength: 1, maxLength: 8 })
  .filter((text) => !/^(?:x-|B?CC$|n$)/.test(text))

const SCALARS = {
  ...{ b: some(1), B: some(1), s: some(2), u: some(2), I: some(4), i: some(4), l: some(8), T: some(8), D: some(5) },
  ...{ f: finite(4), d: finite(8), V: some(0), S: some(0, 40).map(long), x: some(0, 40).map(long) },
  t: fc.nat(1).map((bit) => Buffer.of(bit)),
}

const { fields } = fc.letrec<{ value: Buffer; fields: Buffer[] }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    ...Object.entries(SCALARS).map(([type, value]) => value.map((encoded) => bytes(type, encoded))),
    fc.array(tie('value'), { maxLength: 3 }).map((items) => bytes('A', long(bytes(...items)))),
    tie('fields').map((inner) => bytes('F', long(bytes(...inner)))),
  ),
  fields: fc
    .uniqueArray(fc.tuple(name, tie('value')), { selector: ([key]) => key, maxLength: 8 })
    .map((pairs) => pairs.map(([key, value]) => bytes(short(key), value))),
}))

const text = fc.option(some(0, 30).map(short))
const octet = (min: number, max: number) => fc.option(fc.integer({ min, max }).map((value) => Buffer.of(value)))
const message = fc.record({
  body: fc.oneof(some(0, 3), some(0, 3000)),
  headers: fields,
  // In wire order, around the headers. Dead-lettering removes an expiration, and the user-id has to be the publisher's.
  before: fc.tuple(text, text),
  after: fc.tuple(
    ...[octet(1, 2), octet(0, 255), text, text, fc.constant(null), text, fc.option(some(8)), text],
    ...[fc.option(fc.constant(short(rabbitmq().username))), text, text],
  ),
})

const MESSAGES = (await fc.sample(message, { seed: 1, numRuns: 200 })).map(({ body, headers, before, after }, n) => {
  const all = [...before, long(bytes(short('n'), 'S', long(String(n)), ...headers)), ...after]
  const flags = all.reduce((set, value, at) => (value ? set | (0x8000 >> at) : set), 0)
  const parts = all.filter((value) => value !== null)
  const unchanged = [
    ...headers,
    bytes(...before.filter((value) => value !== null)),
    bytes(...after.filter((value) => value !== null)),
  ]
  return { body, unchanged, properties: bytes(Buffer.of(flags >> 8, flags & 0xff), ...parts) }
})

test("any message is rejected, scanned, discarded, restored and re-driven byte for byte, says RabbitMQ's Java client", async () => {
  const stage = await rabbitStage()
  const lagwise = await startInProcess({ config: { sources: [stage.source()] } })
  onTestFinished(() => lagwise.stop().then(stage.close))
  const wire = await wireClient(rabbitmq(), stage.vhost)
  const pairs = [await stage.queueWithDlq('classic'), await stage.queueWithDlq('quorum')]
  const queues = [(await stage.channel.assertQueue('untouched')).queue, ...pairs.map(({ queue }) => queue)]
  for (const { properties, body } of MESSAGES) for (const queue of queues) await wire.publish(queue, properties, body)

  const everything = { select: { all: true }, allowRotation: true }
  for (const { queue, dlq: name } of pairs) {
    for (const _ of MESSAGES) await wire.reject(queue)
    await until(async () => (await stage.depth(name)) === MESSAGES.length)
    const dlq = dlqDriver(lagwise.api, name)
    await dlq.restore((await dlq.discard({ ...everything, reason: 'To be restored' })).id)
    expect((await dlq.redrive(everything)).counts.succeeded).toBe(MESSAGES.length)
  }

  const [untouched, ...redriven] = await takeWithJava(stage.amqpUrl, queues)
  expect(untouched!.map(({ read }) => read.body)).toEqual(MESSAGES.map(({ body }) => body.toString('hex')))
  for (const messages of redriven) {
    expect(messages.map(({ read }) => read)).toEqual(untouched!.map(({ read }) => read))
    expect(messages.filter(({ n, frame }) => !MESSAGES[n]!.unchanged.every((part) => frame.includes(part)))).toEqual([])
  }
})
