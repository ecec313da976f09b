import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { runKafkaJava } from '../../../dev/brokers/kafka.ts'
import { until } from '../../../dev/until.ts'
import { openKafka as openAdapter } from '../../../lib/brokers/kafka/open.ts'
import { openBroker } from '../../../lib/brokers/open.ts'
import { source } from '../../../lib/config/source.ts'
import { kafkaBrokers, uniqueName } from '../../support/brokers.ts'
import {
  type Applications,
  messages,
  openKafka,
  sampleOf,
  scanAll,
  signal,
  startApplications,
} from '../../support/kafka.ts'

let apps: Applications
beforeAll(async () => {
  apps = await startApplications()
})
afterAll(() => apps.close())

test("offsets and backlog equal ConsumerGroupCommand's", async () => {
  const [topic, group] = [await apps.topic(3), uniqueName('billing')]
  await apps.send(topic, [...messages(120), ...messages(7, { partition: 1 }), ...messages(30, { partition: 2 })])
  await apps.commit(group, topic, [20, 7, 0])

  const { partitions } = sampleOf(await openKafka([topic]).poll(signal), group)
  const table = await runKafkaJava([
    'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand',
    ...['--bootstrap-server', kafkaBrokers().join(','), '--describe', '--group', group, '--timeout', '60000'],
  ])
  const rows = table.split('\n').filter((line) => line.startsWith(group))
  expect(partitions.map(({ id, committed, end }) => `${id} ${committed} ${end} ${end! - committed!}`)).toEqual(
    rows.map((row) => row.split(/\s+/).slice(2, 6).join(' ')).sort(),
  )
  expect(rows).toHaveLength(3)
})

test('watching, testing and inspecting change nothing', async () => {
  const [topic, group] = [await apps.topic(), uniqueName('billing')]
  const dlq = await apps.createTopic(`${topic}-dlt`)
  await apps.send(topic, messages(10))
  await apps.send(dlq, messages(3))
  await apps.commit(group, topic, [4])
  const state = async () => ({
    commits: await apps.admin.fetchOffsets({ groupId: group }),
    group: await apps.admin.describeGroups([group]),
    logs: [await apps.admin.fetchTopicOffsets(topic), await apps.admin.fetchTopicOffsets(dlq)],
    topics: (await apps.admin.listTopics())
      .filter((name) => name.includes(topic) || name.includes('lagwise-rights'))
      .sort(),
    groups: (await apps.admin.listGroups()).groups.filter(({ groupId }) =>
      /^lagwise-(rights|redrive-(pre|scan))/.test(groupId),
    ),
  })
  const before = await state()

  const broker = openKafka([topic, dlq])
  for (let poll = 0; poll < 3; poll++) await broker.poll(signal)
  await broker.test(signal)
  await broker.deadLetters.survey({ topic: dlq }, signal)
  await broker.deadLetters.describeTarget({ topic: `${topic}-missing`, partition: null }, signal)
  expect((await scanAll(broker, dlq)).letters).toHaveLength(3)
  expect(await state()).toEqual(before)
})

test('a new group, topic and DLQ are found, and deleted ones go', async () => {
  const [topic, group] = [uniqueName('orders'), uniqueName('billing')]
  const dlq = `${topic}.DLT`
  const broker = openKafka([topic, dlq])
  expect(await broker.poll(signal)).toMatchObject({ flows: [], dlqs: [] })

  await apps.createTopic(topic, 1, { 'retention.ms': '86400000' })
  await apps.createTopic(dlq, 2)
  await apps.send(dlq, messages(5, { partition: 1 }))
  await apps.admin.deleteTopicRecords({ topic: dlq, partitions: [{ partition: 1, offset: '2' }] })
  await apps.commit(group, topic, [0])
  expect(sampleOf(await broker.poll(signal), group)).toMatchObject({
    consumers: 0,
    groupState: 'Empty',
    retentionMs: 86_400_000,
    compacted: false,
  })
  const partitions = [
    { id: 0, start: 0n, end: 0n },
    { id: 1, start: 2n, end: 5n },
  ]
  await expect
    .poll(async () => (await broker.poll(signal)).dlqs)
    .toMatchObject([{ address: { topic: dlq }, depth: 3, feeds: [{ group, topic }], log: { partitions } }])

  await apps.admin.deleteGroups([group])
  await apps.deleteTopic(dlq)
  expect(await broker.poll(signal)).toMatchObject({ flows: [], dlqs: [] })
})

test('a DLQ that is named after a group is fed by that group alone, and so is a retry tier', async () => {
  const topic = await apps.topic()
  const [billing, audit] = [uniqueName('billing'), uniqueName('audit')]
  const dlq = await apps.createTopic(`${topic}.${billing}.dlq`)
  const tier = await apps.createTopic(`${topic}-retry-60000`)
  await Promise.all([apps.commit(billing, topic, [0]), apps.commit(audit, topic, [0])])
  await apps.commit(`${billing}-retry-60000`, tier, [0])

  const { flows, dlqs } = await openKafka([topic, dlq, tier]).poll(signal)
  expect(dlqs.map((each) => each.feeds)).toEqual([[{ group: billing, topic }]])
  expect(flows.filter((flow) => flow.tier)).toMatchObject([
    { address: { topic: tier }, tier: { holdSeconds: 60, feeds: [{ group: billing, topic }] } },
  ])
})

test("a person's word on what is a DLQ overrules the name", async ({ onTestFinished }) => {
  const added = await apps.topic()
  const dismissed = await apps.createTopic(`${added}-dlt`)
  const broker = openAdapter(
    { brokers: kafkaBrokers() },
    {
      admits: (address) => 'topic' in address && address.topic.startsWith(added),
      isDlq: (address) => 'topic' in address && address.topic !== dismissed,
    },
  )
  onTestFinished(() => broker.close())
  expect((await broker.poll(signal)).dlqs).toMatchObject([{ address: { topic: added }, evidence: 'Added by a person' }])
})

test('classic members are listed with their hosts and partitions, idle ones too, before any commit', async () => {
  const [topic, other, group] = [await apps.topic(2), await apps.topic(), uniqueName('billing')]
  await apps.commit(group, other, [0])
  await Promise.all([1, 2, 3].map(() => apps.join(group, [topic])))
  const broker = openKafka([topic, other])

  await until(async () => {
    const observation = await broker.poll(signal)
    const sample = sampleOf(observation, group, topic)
    expect(sample).toMatchObject({ consumers: 3, groupType: 'classic', groupState: 'Stable' })
    expect(sample.partitions.map((partition) => partition.committed)).toEqual([null, null])
    expect(sample.members?.map((member) => member.partitions.join()).sort()).toEqual(['', '0', '1'])
    expect(sample.members?.[0]).toMatchObject({ host: '127.0.0.1', clientId: 'lagwise-test' })
    // The topic that the live group no longer reads is still shown.
    expect(sampleOf(observation, group, other).consumers).toBe(0)
    return true
  })
})

test('a consumer that picks its own partitions is not charged with the others', async () => {
  const [topic, group] = [await apps.topic(3), uniqueName('shard')]
  await apps.commit(group, topic, [null, 0, null])
  const { partitions } = sampleOf(await openKafka([topic]).poll(signal), group)
  expect(partitions.map((partition) => partition.id)).toEqual([1])
})

test('requests do not grow with groups', async () => {
  const topic = await apps.topic(4)
  const groups = Array.from({ length: 60 }, () => uniqueName('reader'))
  await apps.send(topic, messages(10))
  await Promise.all(groups.map((group) => apps.commit(group, topic, [5, 0, 0, 0])))
  const broker = openKafka([topic])
  await until(async () => {
    const { flows, requests } = await broker.poll(signal)
    expect(flows).toHaveLength(60)
    expect(requests).toBeLessThanOrEqual(10 * kafkaBrokers().length)
    return true
  })
  await apps.admin.deleteGroups(groups)
})

test('a poll that is given up on fails as a timeout, and the next one works', async () => {
  const [topic, group] = [await apps.topic(), uniqueName('billing')]
  await apps.commit(group, topic, [0])
  const broker = openKafka([topic])
  const controller = new AbortController()
  const abandoned = broker.poll(controller.signal)
  setImmediate(() => controller.abort())
  await expect(abandoned).rejects.toMatchObject({ problem: { code: 'timeout' } })
  expect((await broker.poll(signal)).flows).toHaveLength(1)
})

test('an include of groups takes in only the DLQs that they feed, and a shared one is traced by its headers', async () => {
  const [topic, prefix] = [await apps.topic(), uniqueName('shop')]
  const [dlq] = await Promise.all([apps.createTopic(`${topic}-dlt`), apps.createTopic(`${uniqueName('other')}-dlt`)])
  const groups = [`${prefix}-billing`, `${prefix}-billing-eu`, `${prefix}-shipping`]
  for (const group of groups) await apps.commit(group, topic, [0])
  const settings = { name: 'events', kafka: { brokers: kafkaBrokers() }, include: [{ group: `${prefix}-*` }] }
  const broker = await openBroker(source.parse(settings))
  onTestFinished(() => broker.close())
  expect((await broker.poll(signal)).dlqs).toMatchObject([{ address: { topic: dlq }, shares: [0, 0, 0] }])

  const from = (group: string, count: number) =>
    messages(count, { headers: { 'kafka_dlt-original-topic': topic, 'kafka_dlt-original-consumer-group': group } })
  await apps.send(dlq, [...from(`${groups[1]}-retry-1000`, 6), ...from(groups[2]!, 3), ...messages(1)])
  await until(async () => {
    const [{ feeds, shares }] = (await broker.poll(signal)).dlqs
    const byGroup = new Map(feeds.map(({ group }, index) => [group, shares[index]]))
    expect(groups.map((group) => byGroup.get(group))).toEqual([0, 0.6, 0.3])
    return true
  })
})
