import { randomBytes } from 'node:crypto'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import type { Redrive } from '../../../lib/brokers/dead-letter-access.ts'
import { uniqueName } from '../../support/brokers.ts'
import {
  type Applications,
  messages,
  openKafka,
  redriveJob,
  scanAll,
  signal,
  startApplications,
} from '../../support/kafka.ts'
import { type HexRecord, startWitness, toHex, type Witness } from '../../support/kafka-witness.ts'

let apps: Applications
let java: Witness
beforeAll(async () => {
  ;[apps, java] = await Promise.all([startApplications(), startWitness()])
})
afterAll(async () => {
  java.stop()
  await apps.close()
})

const hex = (text: string) => Buffer.from(text).toString('hex')
const bodies = (records: HexRecord[]) => records.map(({ body }) => Buffer.from(body!, 'hex').toString())
const numbered = (count: number, partitions: number) =>
  Array.from({ length: count }, (_, index) => ({ value: `letter ${index}`, partition: index % partitions }))

const AWKWARD: HexRecord[] = [
  { key: null, body: null, headers: [] },
  { key: '', body: '', headers: [['', '']] },
  { key: '00ff', body: 'c328fffe00', headers: [[hex('null'), null]] },
  {
    key: null,
    body: hex('repeats'),
    headers: ['b', '2', 'a', 'b', '1'].map((name, index) => [hex(name), `0${index}`]),
  },
  { key: null, body: hex('names'), headers: ['__proto__', 'constructor', 'ü😀'].map((name) => [hex(name), 'ff']) },
  { key: 'ab'.repeat(20_000), body: '00'.repeat(300_000), headers: [[hex('long'), 'cd'.repeat(70_000)]] },
]

const bytes = fc.option(fc.uint8Array({ maxLength: 300 }).map((array) => Buffer.from(array).toString('hex')))
const arbitraryRecord = fc.record({
  key: bytes,
  body: bytes,
  headers: fc.array(fc.tuple(fc.string({ unit: 'grapheme' }).map(hex), bytes), { maxLength: 6 }),
})

test.for(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  "bytes compressed with %s are read and re-driven unchanged, as Kafka's Java client judges",
  async (codec) => {
    const [dlq, target] = [await apps.topic(), await apps.topic()]
    const written = [...AWKWARD, ...(await fc.sample(arbitraryRecord, { seed: codec.length, numRuns: 200 }))]
    await java.write(dlq, written, { 'compression.type': codec, 'linger.ms': 50, 'batch.size': 200_000 })
    const broker = openKafka([])

    const { letters, partial } = await scanAll(broker, dlq)
    expect(partial).toBeNull()
    expect(letters.map(({ message }) => toHex(message))).toEqual(written)
    expect(await redriveJob(broker, dlq, letters, target).run()).toEqual({ finished: true, guarantee: 'exactly-once' })
    await expect.poll(() => java.read(target), { timeout: 60_000 }).toMatchObject(written)
  },
)

test('a scan goes on from its cursor, in batches, and its refs sort in log order', async () => {
  const dlq = await apps.topic(12)
  await apps.send(dlq, numbered(240, 12))
  const broker = openKafka([])
  const first = await scanAll(broker, dlq, null, 100)
  expect(first.batches.map((batch) => batch.length)).toEqual([100, 100, 40])
  expect(first.letters.map(({ ref }) => ref)).toEqual([...new Set(first.letters.map(({ ref }) => ref))].sort())

  await apps.send(dlq, [{ value: 'later', partition: 3 }])
  const second = await scanAll(broker, dlq, first.cursor)
  expect(second.letters).toMatchObject([{ position: { partition: 3, offset: 20n } }])
  expect((await scanAll(broker, dlq, second.cursor)).batches).toEqual([])
})

test('a scan leaves out aborted records, and says when an open transaction hides some', async () => {
  const dlq = await apps.topic()
  await (await apps.transaction(dlq, messages(2, { value: 'kept' }))).commit()
  await (await apps.transaction(dlq, messages(3, { value: 'aborted' }))).abort()
  await apps.send(dlq, messages(1, { value: 'plain' }))
  const open = await apps.transaction(dlq, messages(1, { value: 'late' }))
  const broker = openKafka([])

  const first = await scanAll(broker, dlq)
  expect(first.letters.map(({ message }) => String(message.body))).toEqual(['kept', 'kept', 'plain'])
  expect(first.partial).toMatch(/open transaction/)
  await open.commit()
  const second = await scanAll(broker, dlq, first.cursor)
  expect(second.letters.map(({ message }) => String(message.body))).toEqual(['late'])
  expect(second.partial).toBeNull()
})

test('a re-drive that dies before or after each commit resumes with no loss and no duplicate', async () => {
  const [dlq, target] = [await apps.topic(3), await apps.topic(3)]
  await apps.send(dlq, numbered(600, 3))
  const broker = openKafka([])
  const { letters } = await scanAll(broker, dlq)
  const selected = letters.filter((_, index) => index % 7 !== 0)
  const job = redriveJob(broker, dlq, selected, target)
  // A failure in each batch is recorded between its writes and its commit.
  const prepare: Redrive['prepare'] = (letter, each) =>
    each.id % 50 === 0 ? { failure: 'refused' } : job.pass.prepare(letter, each)
  const dieAt = (result: string): Partial<Redrive> => {
    let batches = 0
    return {
      prepare,
      async allowance() {
        batches++
        return 50
      },
      record: (outcomes) =>
        batches === 2 && outcomes[0]?.result === result ? Promise.reject(new Error('died')) : job.pass.record(outcomes),
    }
  }

  for (const result of ['sent', 'failed', 'sent', 'failed'])
    await expect(job.run(dieAt(result))).rejects.toThrow('died')
  expect(await job.run({ prepare })).toMatchObject({ finished: true })

  expect(job.results()).toEqual(selected.map((_, id) => (id % 50 === 0 ? 'failed' : 'sent')))
  const expected = selected.filter((_, id) => id % 50 !== 0).map(({ message }) => String(message.body))
  await expect.poll(async () => bodies(await java.read(target)), { timeout: 60_000 }).toEqual(expected)
  expect((await java.read(target, 'read_uncommitted')).length).toBeGreaterThan(expected.length)
  expect((await openKafka([dlq]).poll(signal)).flows).toEqual([])
})

test('a second worker fences the first, whose open transaction comes to nothing', async () => {
  const [dlq, target] = [await apps.topic(), await apps.topic()]
  await apps.send(dlq, numbered(20, 1))
  const broker = openKafka([])
  const job = redriveJob(broker, dlq, (await scanAll(broker, dlq)).letters, target)
  const prepare: Redrive['prepare'] = (letter, each) =>
    each.id === 0 ? { failure: 'no' } : job.pass.prepare(letter, each)

  const stalled = job.run({ prepare, record: async () => void (await job.run({ prepare })) })
  await expect(stalled).rejects.toMatchObject({ problem: { message: expect.stringMatching(/another worker/) } })
  await expect.poll(() => java.read(target), { timeout: 60_000 }).toHaveLength(19)
})

test('the allowance bounds each batch, and 0 ends the pass', async () => {
  const [dlq, target] = [await apps.topic(), await apps.topic()]
  await apps.send(
    dlq,
    numbered(30, 1).map((message) => ({ ...message, timestamp: String(Date.now() - 3_600_000) })),
  )
  const broker = openKafka([])
  const job = redriveJob(broker, dlq, (await scanAll(broker, dlq)).letters, target)
  const [allowances, startedMs] = [[10, 3, 0], Date.now()]

  expect(await job.run({ allowance: async () => allowances.shift()! })).toMatchObject({ finished: false })
  expect(job.outcomes.size).toBe(13)
  await expect.poll(() => java.read(target), { timeout: 60_000 }).toHaveLength(13)
  expect((await java.read(target))[0]!.timestampMs).toBeGreaterThanOrEqual(startedMs)
})

test('a letter that cannot be sent fails alone, with its reason', async () => {
  const dlq = await apps.topic()
  const small = await apps.topic(2, { 'max.message.bytes': '5000' })
  const compacted = await apps.topic(1, { 'cleanup.policy': 'compact' })
  const absent = uniqueName('absent')
  const cases = [
    { value: 'deleted', topic: small, partition: 0, expected: 'missing' },
    { value: randomBytes(6000), topic: small, partition: 0, expected: /over max.message.bytes/ },
    { value: 'x'.repeat(50_000), topic: small, partition: 0, expected: 'sent' },
    { value: 'range', topic: small, partition: 2, expected: /no partition 2: it has 2/ },
    { value: 'negative', topic: small, partition: -1, expected: /no partition -1/ },
    { value: 'nowhere', topic: absent, partition: 0, expected: /no topic absent/ },
    { value: 'misnamed', topic: 'a b/c', partition: 0, expected: /not a valid topic name/ },
    { value: 'internal', topic: '__consumer_offsets', partition: 0, expected: /internal/ },
    { value: 'keyless', topic: compacted, partition: 0, expected: /compacted/ },
    ...Array.from({ length: 20 }, () => ({ value: randomBytes(1500), topic: small, partition: 1, expected: 'sent' })),
  ]
  await apps.send(
    dlq,
    cases.map(({ value }) => ({ value })),
  )
  const broker = openKafka([])
  const job = redriveJob(broker, dlq, (await scanAll(broker, dlq)).letters, small)
  await apps.admin.deleteTopicRecords({ topic: dlq, partitions: [{ partition: 0, offset: '1' }] })

  await job.run({ prepare: ({ message }, { id }) => ({ message, target: cases[id]! }) })
  expect(cases.map((_, id) => job.outcomes.get(id))).toMatchObject(
    cases.map(({ expected }) =>
      typeof expected === 'string'
        ? { result: expected }
        : { result: 'failed', reason: expect.stringMatching(expected) },
    ),
  )
  await expect.poll(() => java.read(small), { timeout: 60_000 }).toHaveLength(21)
  expect(await apps.admin.listTopics()).not.toContain(absent)
})

test("with no partition given, a key goes where Kafka's Java client puts it", async () => {
  const [dlq, target] = [await apps.topic(7), await apps.topic(7)]
  const keys = await fc.sample(fc.uint8Array({ maxLength: 40 }), { seed: 1, numRuns: 300 })
  await java.write(
    dlq,
    keys.map((key) => ({ key: Buffer.from(key).toString('hex'), body: '', headers: [] })),
  )
  const broker = openKafka([])
  const job = redriveJob(broker, dlq, (await scanAll(broker, dlq)).letters, target)
  await job.run({ prepare: ({ message }) => ({ message, target: { topic: target, partition: null } }) })

  const placed = async (topic: string) => (await java.read(topic)).map(({ key, partition }) => `${key} ${partition}`)
  await expect.poll(() => placed(target), { timeout: 60_000 }).toEqual(await placed(dlq))
})

test('a recreated DLQ is scanned afresh, and its records are not taken for the old ones', async () => {
  const [dlq, target] = [await apps.topic(), await apps.topic()]
  await apps.send(dlq, messages(3))
  const broker = openKafka([])
  const old = await scanAll(broker, dlq)
  await apps.deleteTopic(dlq)
  await apps.createTopic(dlq)
  await apps.send(dlq, messages(4))

  const job = redriveJob(broker, dlq, old.letters, target)
  await job.run()
  expect(job.results()).toEqual(['missing', 'missing', 'missing'])
  expect((await scanAll(broker, dlq, old.cursor)).letters).toHaveLength(4)
})

test('a preview gets the depth, the guarantee and the facts of a target', async () => {
  const topic = await apps.topic(2, { 'cleanup.policy': 'compact' })
  await apps.send(topic, messages(5, { key: 'a' }))
  const { deadLetters } = openKafka([])
  expect(await deadLetters.survey({ topic }, signal)).toMatchObject({
    mode: 'in-place',
    depth: 5,
    guarantee: 'exactly-once',
  })
  expect(await deadLetters.describeTarget({ topic, partition: 0 }, signal)).toMatchObject({
    partitions: 2,
    compacted: true,
  })
  expect(await deadLetters.describeTarget({ topic: `${topic}-no`, partition: 0 }, signal)).toEqual({ exists: false })
})

test('messages that are in no DLQ can be sent, and a bad target sends none of them', async () => {
  const topic = await apps.topic(2)
  const { deadLetters } = openKafka([])
  const to = (partition: number) => ({
    target: { topic, partition },
    message: { key: null, body: Buffer.from(`to ${partition}`), headers: [], timestampMs: null },
  })
  await expect(deadLetters.send?.([to(0), to(2)], signal)).rejects.toThrow('no partition 2')
  await deadLetters.send?.([to(0), to(1)], signal)
  expect(bodies(await java.read(topic))).toEqual(['to 0', 'to 1'])
})
