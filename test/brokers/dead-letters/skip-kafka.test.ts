import { randomBytes } from 'node:crypto'
import { gzipSync } from 'node:zlib'
import type { Message } from 'kafkajs'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import type { RouteInput } from '../../../lib/api/published.ts'
import { holding, statusOf } from '../../support/access.ts'
import { uniqueName } from '../../support/brokers.ts'
import { dlqDriver, kafkaStage, killable, times } from '../../support/dead-letters.ts'
import { type Api, startInProcess } from '../../support/lagwise.ts'

const RECORDS = 'GET /flows/{id}/partitions/{partition}/records'
const stage = await kafkaStage()
const lagwise = await startInProcess({ config: { sources: [stage.source()] } })
afterAll(async () => {
  await lagwise.stop()
  await stage.close()
})

const order = (n: number): Message => ({
  key: `key-${n}`,
  value: `{"n":${n},"password":"hunter2"}`,
  headers: { trace: `trace-${n}` },
})
const POISON = Buffer.from('{"n":4,"password":"hunter2","name":"\xff', 'latin1')
const ORDERS = times(8, order).with(4, { ...order(4), value: POISON })

/** A group that stands at offset 2 of partition 1. */
async function stalled({ api = lagwise.api, on = stage, withDlq = true, records = ORDERS } = {}) {
  const made = await on.topicWithDlq()
  const topic = withDlq ? made.topic : await on.createTopic(uniqueName(made.topic), 2)
  const group = `${topic}-billing`
  await on.send(
    topic,
    records.map((record) => ({ ...record, partition: 1 })),
  )
  await on.commit(group, topic, [0, 2])
  const flow = () => until(async () => (await api('GET /flows', { q: group })).items[0])
  const { id } = await flow()
  if (withDlq) await until(async () => (await api('GET /flows/{id}', { id })).chain.some(({ step }) => step === 'dlq'))
  return {
    id,
    topic,
    group,
    dlq: made.dlq,
    jobs: dlqDriver(api, made.dlq),
    preview: (input: Partial<RouteInput<'POST /flows/{id}/skips'>> = {}, as: Api = api) =>
      as('POST /flows/{id}/skips', { id, partition: 1, through: '4', ...input }),
    async commits() {
      const [found] = await on.admin.fetchOffsets({ groupId: group, topics: [topic] })
      return found!.partitions.toSorted((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset))
    },
  }
}

const contents = (records: Pick<Message, 'key' | 'value'>[]) =>
  records.map(({ key, value }) => [String(key), value && Buffer.from(value).toString('hex')])

test('the records from the commit onward are masked, flagged and audited, and nothing moves', async () => {
  const odd = [{ value: '{"n":' }, { value: null }, { value: 'hello' }, { value: gzipSync('{"n":1}').subarray(0, 14) }]
  const { id, topic, dlq, commits } = await stalled({ records: [...ORDERS, ...odd, { value: gzipSync('{"n":1}') }] })
  const found = await lagwise.api(RECORDS, { id, partition: 1 })

  expect(found).toMatchObject({ committed: '2', members: 0, dlqs: [dlq], atEnd: true, damage: null })
  expect(found.items.map(({ offset }) => Number(offset))).toEqual(times(11, (n) => n, 2))
  expect(found.items.flatMap(({ offset, suspect }) => (suspect ? [`${offset} ${suspect}`] : []))).toEqual([
    '4 Not valid UTF-8',
    expect.stringMatching(/^8 Not valid JSON/),
    '9 Its body is null, and most others are JSON',
    '10 Its body is plain text, and most others are JSON',
    expect.stringMatching(/^11 Not decompressed from gzip/),
  ])
  expect(JSON.stringify(found)).not.toMatch(new RegExp(`hunter2|${Buffer.from('hunter2').toString('hex')}`))
  expect(await lagwise.api(RECORDS, { id, partition: 1, limit: 2 })).toMatchObject({ items: [{}, {}], atEnd: false })
  const audit = await lagwise.api('GET /audit', {})
  expect(audit.items.filter(({ subject }) => subject.includes(topic))).toMatchObject([{ action: 'flow.view-records' }])
  expect(await commits()).toEqual([0, 2])
  expect(await statusOf(lagwise.api(RECORDS, { id, partition: 2 }))).toBe(404)
})

test('a skip waits for the members to leave, copies, moves the commit, and its copies can be re-driven', async () => {
  const { topic, group, dlq, jobs, preview, commits } = await stalled()
  const member = await stage.join(group, [topic])
  const [job, twin] = [await preview(), await preview()]
  expect(job).toMatchObject({ state: 'preview', counts: { total: 3 }, skip: { from: '2', through: '4', dlq } })
  expect(job.preview?.warnings[0]?.message).toMatch(/only while its group has no members/)

  await Promise.all([jobs.start(job.id), jobs.start(job.id)])
  await jobs.reaches(job.id, ({ reason }) => /Stop the consumers.*1 member/.test(reason ?? ''))
  await jobs.start(twin.id)
  expect(await stage.admin.fetchTopicOffsets(dlq)).toMatchObject([{ high: '0' }, { high: '0' }])
  expect(await commits()).toEqual([0, 2])
  await member.leave()

  expect(await jobs.ended(job.id)).toMatchObject({ state: 'done', counts: { succeeded: 3 } })
  expect(await jobs.ended(twin.id)).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/moved from 2 to 5/),
  })
  expect(await commits()).toEqual([0, 5])
  await jobs.scan()
  expect((await jobs.causes()).map(({ count }) => count).sort()).toEqual([1, 2])
  expect(await jobs.redrive({ select: { all: true } })).toMatchObject({ state: 'done', counts: { succeeded: 3 } })
  const again = (await stage.read(topic)).slice(ORDERS.length)
  expect(contents(again)).toEqual(contents(ORDERS.slice(2, 5)))
  expect(again.map(({ partition }) => partition)).toEqual([1, 1, 1])
  expect(Object.keys(again[0]!.headers!).filter((name) => /trace|skipped/.test(name))).toEqual(['trace'])
})

test('a skip gives up when the members stay, and can then be resumed', async () => {
  const { topic, group, jobs, preview, commits } = await stalled()
  const member = await stage.join(group, [topic])
  const job = await jobs.run((await preview({ waitSeconds: 1 })).id)
  expect(job.state).toBe('failed')
  expect(job.reason).toMatch(/still had members/)
  expect(await commits()).toEqual([0, 2])
  await member.leave()
  await lagwise.api('POST /jobs/{id}/resume', { id: job.id })
  expect((await jobs.ended(job.id)).state).toBe('done')
  expect(await commits()).toEqual([0, 5])
})

test.each([1, 3, 7])('a skip aborts, and copies nothing, when the commit has moved to %i', async (moved) => {
  const { topic, group, dlq, jobs, preview, commits } = await stalled()
  const { id } = await preview()
  await stage.commit(group, topic, [0, moved])
  const reason = `The commit has moved from 2 to ${moved}, so nothing was skipped.`
  expect(await jobs.run(id)).toMatchObject({ state: 'failed', reason })
  expect(await commits()).toEqual([0, moved])
  expect(await stage.admin.fetchTopicOffsets(dlq)).toMatchObject([{ high: '0' }, { high: '0' }])
})

test('with no DLQ the records are archived, and a restore puts them back in their partition', async () => {
  const { topic, jobs, preview, commits } = await stalled({ withDlq: false })
  const job = await jobs.run((await preview()).id)
  expect(job).toMatchObject({ state: 'done', skip: { dlq: null } })
  expect(await commits()).toEqual([0, 5])
  expect(await jobs.restore(job.id)).toMatchObject({ state: 'done', counts: { succeeded: 3 } })
  const again = (await stage.read(topic)).slice(ORDERS.length)
  expect(contents(again)).toEqual(contents(ORDERS.slice(2, 5)))
  expect(again.map(({ partition, headers }) => `${partition} ${headers?.trace}`)).toEqual(
    times(3, (n) => `1 trace-${n}`, 2),
  )
})

test('nothing is passed over that the DLQ would not keep', async () => {
  const records = ORDERS.with(3, { value: randomBytes(50_000) })
  const { dlq, jobs, preview, commits } = await stalled({ records })
  const configure = (name: string, value: string) =>
    stage.admin.alterConfigs({
      validateOnly: false,
      resources: [{ type: 2, name: dlq, configEntries: [{ name, value }] }],
    })
  await configure('cleanup.policy', 'compact')
  expect(await until(async () => (await preview()).preview?.blocker)).toMatch(/is compacted/)
  await configure('max.message.bytes', '10000')
  await until(async () => !(await preview()).preview?.blocker)
  const job = await jobs.run((await preview()).id)
  expect(job.state).toBe('failed')
  expect(job.reason).toMatch(/over max.message.bytes/)
  expect(await commits()).toEqual([0, 2])
  expect((await jobs.run((await preview({ dlq: null })).id)).state).toBe('done')
})

test('only a record in reach can be chosen, and only a DLQ of the flow', async () => {
  const { topic, preview } = await stalled({ records: times(1100, order) })
  await expect(preview({ through: '1' })).rejects.toThrow(/already past/)
  await expect(preview({ through: '1050' })).rejects.toThrow(/at most 1,000 records.* 1001/)
  await expect(preview({ partition: 0 })).rejects.toThrow(/no committed record/)
  await expect(preview({ dlq: topic })).rejects.toThrow(/not a DLQ/)
})

test('a skip keeps to grants, and a read-only source refuses it', async () => {
  const { id, group, dlq, jobs, preview } = await stalled()
  const stranger = await holding(lagwise, { role: 'operator', match: { group: 'other' } })
  const owner = await holding(lagwise, { role: 'operator', match: { group } })
  expect(await statusOf(stranger(RECORDS, { id, partition: 1 }))).toBe(404)
  expect(await statusOf(preview({}, stranger))).toBe(404)
  expect(await statusOf(preview({ dlq }, owner))).toBe(403)
  const job = await preview({ dlq: null }, owner)
  expect(await statusOf(stranger('POST /jobs/{id}/start', { id: job.id }))).toBe(404)
  await owner('POST /jobs/{id}/start', { id: job.id })
  expect((await jobs.ended(job.id)).state).toBe('done')
  expect(await statusOf(owner('POST /jobs/{id}/restores', { id: job.id }))).toBe(403)

  const watcher = await startInProcess({ config: { sources: [{ ...stage.source(), readOnly: true }] } })
  onTestFinished(() => watcher.stop())
  await until(() => watcher.api(RECORDS, { id, partition: 1 }))
  await expect(preview({ through: '5', dlq: null }, watcher.api)).rejects.toThrow(/read-only/)
})

test('after kill -9 in mid-copy a skip goes on, and after one past the commit it only finishes', async () => {
  const on = await kafkaStage()
  const { api, store, crash } = await killable(on)
  const records = times(300, (n) => ({ key: `key-${n}`, value: randomBytes(100_000) }))
  const inBatches = {
    ...on,
    send: async (topic: string, sent: Message[]) => {
      for (let from = 0; from < sent.length; from += 5) await on.send(topic, sent.slice(from, from + 5))
    },
  }
  const { dlq, jobs, preview, commits } = await stalled({ api, on: inBatches, records })
  const { id } = await preview({ through: '299' })
  await jobs.start(id)
  const results = async () => (await store.db.jobPage.findFirstOrThrow({ where: { jobId: id } })).results
  await vi.waitUntil(async () => (await results()).includes('c'), { interval: 2, timeout: 90_000 })
  await crash({
    async meanwhile() {
      expect(await results()).toContain('.')
      expect(await commits()).toEqual([0, 2])
    },
  })
  expect(await jobs.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 298 } })
  expect(await commits()).toEqual([0, 300])
  const copied = await on.admin.fetchTopicOffsets(dlq)

  await crash({
    async meanwhile() {
      // The store as it is when the worker dies between Kafka's answer and its own note of it.
      await store.db.jobPage.updateMany({ where: { jobId: id }, data: { results: 'c'.repeat(298) } })
      await store.db.job.update({ where: { id }, data: { state: 'running', succeeded: 0 } })
    },
  })
  expect(await jobs.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 298 } })
  expect(await on.admin.fetchTopicOffsets(dlq)).toEqual(copied)
  const copies = new Map((await on.read(dlq)).map(({ key, value }) => [String(key), value]))
  expect(records.slice(2).filter(({ key, value }) => !copies.get(key)?.equals(value))).toHaveLength(0)
})
