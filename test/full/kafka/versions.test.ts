import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type KafkaCluster, startKafka } from '../../../dev/brokers/kafka.ts'
import { uniqueName } from '../../support/brokers.ts'
import {
  type Applications,
  messages,
  openKafka,
  redriveJob,
  scanAll,
  signal,
  stamped,
  startApplications,
  watch,
} from '../../support/kafka.ts'

describe.for(['3.9.1', '4.0.0', '4.4.0'])('Kafka %s', (version) => {
  let cluster: KafkaCluster
  let apps: Applications
  beforeAll(async () => {
    cluster = await startKafka({ version, properties: { 'log.cleaner.backoff.ms': '200' } })
    apps = await startApplications(cluster.brokers)
  })
  afterAll(async () => {
    await apps?.close()
    await cluster?.stop()
  })
  const open = () => openKafka(null, { brokers: cluster.brokers })

  test('a new cluster passes the test, and a poll creates nothing in it', async () => {
    expect((await open().test(signal)).map((check) => check.result)).toEqual(['passed', 'passed', 'passed'])
    expect(await open().poll(signal)).toMatchObject({ flows: [], dlqs: [], warnings: [] })
    expect(await apps.admin.listTopics()).toEqual([])
  })

  test('a backlog is counted and dated, with its members, and a marker is none', async () => {
    const [topic, group] = [await apps.topic(2), uniqueName('billing')]
    await apps.send(topic, messages(100, stamped(3 * 3600)))
    await (await apps.transaction(topic, messages(3, { partition: 1 }))).commit()
    await apps.commit(group, topic, [40, 3])
    await apps.join(group, [topic])
    await watch(open()).until(group, (seen) => {
      expect(seen).toMatchObject({ backlog: 60, consumers: 1, sample: { retentionMs: 7 * 86_400_000 } })
      expect(seen.waiting).toBeCloseTo(3 * 3600, -2.7)
    })
  })

  test('after compaction, the wait is that of the first record that is left, and nothing counts as lost', async () => {
    const config = { 'cleanup.policy': 'compact', 'segment.ms': '100', 'min.cleanable.dirty.ratio': '0.01' }
    const [topic, group] = [await apps.topic(1, config), uniqueName('billing')]
    await apps.send(topic, messages(100, { key: 'price', ...stamped(5 * 3600) }))
    await apps.send(topic, messages(1, { key: 'price', ...stamped(3600) }))
    // A later timestamp rolls the segment, and only closed segments are compacted.
    await apps.send(topic, messages(1, { key: 'other' }))
    await apps.commit(group, topic, [10])
    await expect.poll(async () => (await scanAll(open(), topic)).letters).toHaveLength(2)

    await watch(open()).until(group, (seen) => {
      expect(seen.sample).toMatchObject({
        compacted: true,
        retentionMs: null,
        partitions: [{ probe: { offset: 100n } }],
      })
      expect(seen.waiting).toBeCloseTo(3600, -2.5)
      expect(seen.code).not.toBe('loss-suffered')
    })
  })

  test('a re-drive that died after a commit sends each letter once', async () => {
    const [dlq, target] = [await apps.topic(), await apps.topic()]
    await apps.send(dlq, messages(50))
    const broker = open()
    const { letters } = await scanAll(broker, dlq)
    const job = redriveJob(broker, dlq, letters, target)
    await expect(
      job.run({ allowance: async () => 20, record: () => Promise.reject(new Error('died')) }),
    ).rejects.toThrow('died')
    expect(await job.run()).toEqual({ finished: true, guarantee: 'exactly-once' })
    const bodies = (found: typeof letters) => found.map(({ message }) => String(message.body))
    await expect.poll(async () => bodies((await scanAll(broker, target)).letters)).toEqual(bodies(letters))
  })
})

test('a lone broker that can have no transaction log re-drives at least once, and says why', async ({
  onTestFinished,
}) => {
  const cluster = await startKafka({ properties: { 'transaction.state.log.replication.factor': '3' } })
  const apps = await startApplications(cluster.brokers)
  onTestFinished(() => apps.close().finally(cluster.stop))
  const [dlq, target] = [await apps.topic(), await apps.topic()]
  await apps.send(dlq, messages(5))
  const broker = openKafka(null, { brokers: cluster.brokers })

  expect(await broker.deadLetters.survey({ topic: dlq }, signal)).toMatchObject({
    guarantee: 'at-least-once',
    warnings: [expect.stringContaining('transaction.state.log.replication.factor')],
  })
  const job = redriveJob(broker, dlq, (await scanAll(broker, dlq)).letters, target)
  expect(await job.run()).toEqual({ finished: true, guarantee: 'at-least-once' })
  expect((await scanAll(broker, target)).letters).toHaveLength(5)
})
