import { afterAll, expect, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { dlqDriver, kafkaStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

const stage = await kafkaStage()
const lagwise = await startInProcess({ config: { sources: [stage.source()] } })
afterAll(async () => {
  await lagwise.stop()
  await stage.close()
})

const all = { select: { all: true } }
const numbers = async (topic: string) => (await stage.read(topic)).map(({ value }) => JSON.parse(String(value)).n)

test('a DLQ that was trimmed or created again is taken as it is now, and not as the last poll saw it', async () => {
  const { topic, dlq: name } = await stage.topicWithDlq()
  const dlq = dlqDriver(lagwise.api, name)
  await stage.send(
    name,
    times(6, (n) => springRecord(topic, n)),
  )
  const discard = await dlq.discard({ select: { key: 'key-1' }, reason: 'A test order' })
  await stage.admin.deleteTopicRecords({ topic: name, partitions: [{ partition: 0, offset: '2' }] })
  expect((await dlq.scan()).counts.total).toBe(3)

  await stage.deleteTopic(name)
  await stage.createTopic(name, 1)
  await stage.send(
    name,
    times(8, (n) => ({ ...springRecord(topic, n), partition: 0 }), 10),
  )
  expect(await dlq.redrive(all)).toMatchObject({ state: 'done', counts: { total: 8, succeeded: 8 } })
  await dlq.opens(0)
  expect((await dlq.restore(discard.id)).counts.succeeded).toBe(1)
  await dlq.redrive(all)
  expect((await numbers(topic)).sort((a, b) => a - b)).toEqual([1, ...times(8, (n) => n, 10)])
})

test("a key that is in two of the DLQ's partitions goes back in the order that it failed in", async () => {
  const { topic, dlq: name } = await stage.topicWithDlq()
  const timestamp = (n: number) => String(Date.now() - 60_000 + n * 1000)
  await stage.send(
    name,
    [1, 1, 0, 1, 0].map((partition, n) => ({
      ...springRecord(topic, 2 * n),
      key: 'one',
      partition,
      timestamp: timestamp(n),
    })),
  )
  await dlqDriver(lagwise.api, name).redrive(all)
  expect(await numbers(topic)).toEqual([0, 2, 4, 6, 8])
})

test('a topic that has lost a recorded partition takes its records by key, once it is named as the target', async () => {
  const { topic, dlq: name } = await stage.topicWithDlq(1)
  const dlq = dlqDriver(lagwise.api, name)
  await stage.send(name, [{ ...springRecord(topic, 1), partition: 0 }])
  const unnamed = await dlq.redrive(all)
  expect(unnamed.counts.failed).toBe(1)
  expect(unnamed.preview!.warnings).toContainEqual({
    code: 'no-partition',
    message: expect.stringContaining('name it as the target'),
  })
  await dlq.redrive({ ...all, target: topic })
  expect(await numbers(topic)).toEqual([1])
})

test("a canary's return ends its watch, and those that follow it back do not stop the job again", async () => {
  const { topic, dlq: name } = await stage.topicWithDlq()
  const dlq = dlqDriver(lagwise.api, name)
  await stage.send(
    name,
    times(20, (n) => springRecord(topic, n)),
  )
  const { id } = await dlq.start((await dlq.preview({ ...all, canary: 5, watchSeconds: 3600 })).id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded === 5)
  const returns = (await stage.read(topic)).map(({ headers }) => springRecord(topic, 0, { headers }))
  await stage.send(name, returns.slice(0, 1))
  expect(await dlq.ended(id)).toMatchObject({ state: 'paused', counts: { succeeded: 5, cameBack: 1 } })
  await stage.send(name, returns.slice(1))
  await lagwise.api('POST /jobs/{id}/resume', { id, canary: 5, watchSeconds: 0 })
  await until(async () => (await dlq.job(id)).counts.succeeded > 5)
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 20, cameBack: 5 } })
})

test("a share group's dead letter with no copy sends the record that it points at, and only to that topic", async () => {
  const { topic, dlq: name } = await stage.topicWithDlq()
  const dlq = dlqDriver(lagwise.api, name)
  await stage.send(
    topic,
    times(3, (n) => ({ key: `key-${n}`, value: `{"n":${n}}`, partition: 1, headers: { tenant: 'acme' } })),
  )
  await stage.admin.deleteTopicRecords({ topic, partitions: [{ partition: 1, offset: '1' }] })
  const pointer = (offset: string, timestamp?: string) => ({
    value: null,
    timestamp,
    headers: { '__dlq.errors.topic': topic, '__dlq.errors.partition': '1', '__dlq.errors.offset': offset },
  })
  const olderThanItsRecord = pointer('2', String(Date.now() - 3_600_000))
  await stage.send(name, [pointer('0'), pointer('1'), pointer('99'), olderThanItsRecord])

  expect((await dlq.preview({ ...all, target: 'elsewhere' })).preview!.blocker).toContain('only to its own topic')
  expect((await dlq.redrive(all)).counts).toMatchObject({ succeeded: 1, failed: 3 })
  const records = await stage.read(topic)
  expect(records.map(({ key }) => String(key))).toEqual(['key-1', 'key-2', 'key-1'])
  expect(records[2]).toMatchObject({ partition: 1, value: records[0]!.value, headers: records[0]!.headers })
})
