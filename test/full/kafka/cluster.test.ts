import { afterAll, beforeAll, expect, test } from 'vitest'
import { type KafkaCluster, startKafka } from '../../../dev/brokers/kafka.ts'
import { until } from '../../../dev/until.ts'
import { BrokerError } from '../../../lib/brokers/broker.ts'
import {
  type Applications,
  messages,
  openKafka,
  redriveJob,
  scanAll,
  signal,
  startApplications,
  watch,
} from '../../support/kafka.ts'

let cluster: KafkaCluster
let apps: Applications
beforeAll(async () => {
  cluster = await startKafka({ nodes: 3, heapMb: 300, properties: { 'broker.session.timeout.ms': '6000' } })
  apps = await startApplications(cluster.brokers)
})
afterAll(async () => {
  await apps?.close().catch(() => {})
  await cluster?.stop()
})

test('a dead broker makes only its own partitions unknown, and no flow ever vanishes or reads low', async () => {
  const alone = await apps.topic([[1], [2], [3]])
  const elsewhere = await apps.topic([[2], [3]])
  const replicated = await apps.topic([[1, 2, 3]])
  // Enough groups that every broker coordinates some.
  const groups = Array.from({ length: 12 }, (_, index) => `reader-${index}`)
  await apps.send(
    alone,
    [0, 1, 2].flatMap((partition) => messages(10, { partition })),
  )
  await apps.send(elsewhere, messages(7))
  await apps.send(replicated, messages(20))
  await apps.commit('alone', alone, [0, 0, 0])
  await apps.commit('elsewhere', elsewhere, [0, 0])
  // The newest commits are those that a new coordinator is slowest to show.
  for (const offset of [1, 5]) for (const group of groups) await apps.commit(group, replicated, [offset])
  await apps.commit('newest', replicated, [5])
  groups.push('newest')
  const broker = openKafka(null, { brokers: cluster.brokers[0] })
  const lagwise = watch(broker)
  await lagwise.until('alone', ({ backlog }) => expect(backlog).toBe(30))

  await cluster.nodes[0]!.kill()
  expect(await lagwise.poll('alone')).toMatchObject({ backlog: 'unknown', waiting: 'unknown' })
  expect(lagwise.warnings()).toMatchObject([{ message: expect.stringContaining(cluster.brokers[0]!) }])
  const backlogs = new Set()
  await until(async () => {
    const seen = []
    for (const group of groups) seen.push((await lagwise.poll(group).catch(() => ({ backlog: 'vanished' }))).backlog)
    for (const backlog of seen) backlogs.add(backlog)
    expect(seen).toEqual(groups.map(() => 15))
    return true
  })
  expect(backlogs).toEqual(new Set(['unknown', 15]))
  await lagwise.until('elsewhere', ({ backlog }) => expect(backlog).toBe(7))
  await lagwise.until('alone', ({ partitions, sample }) => {
    expect(partitions.map((partition) => partition.backlog)).toEqual([null, 10, 10])
    expect(sample.partitions[0]!.problem).toMatch(/no leader for partition 0/)
  })
  expect(await scanAll(broker, alone)).toMatchObject({
    letters: { length: 20 },
    partial: expect.stringMatching(/no leader/),
  })

  await cluster.nodes[0]!.start()
  await lagwise.until('alone', ({ backlog }) => expect(backlog).toBe(30))
  expect((await broker.poll(signal)).warnings).toEqual([])
})

test('a broker that goes silent fails no poll, and the others are still read', async ({ onTestFinished }) => {
  const [silent, live] = [await apps.topic([[2]]), await apps.topic([[3, 1]])]
  await apps.send(live, messages(9))
  await apps.commit('on-silent', silent, [0])
  await apps.commit('on-live', live, [0])
  const broker = openKafka([silent, live], { brokers: cluster.brokers[1] })
  const lagwise = watch(broker)
  await lagwise.until('on-silent', ({ backlog }) => expect(backlog).toBe(0))

  const pid = cluster.nodes[1]!.pid()!
  process.kill(pid, 'SIGSTOP')
  onTestFinished(() => void process.kill(pid, 'SIGCONT'))
  expect((await broker.poll(signal)).flows).toHaveLength(2)
  await lagwise.until('on-live', ({ backlog }) => expect(backlog).toBe(9))
  expect(await lagwise.poll('on-silent')).toMatchObject({ backlog: 'unknown' })

  process.kill(pid, 'SIGCONT')
  await lagwise.until('on-silent', ({ backlog }) => expect(backlog).toBe(0))
})

test('a re-drive sends each letter once while every broker in turn crashes', async () => {
  const layout = [
    [1, 2, 3],
    [2, 3, 1],
    [3, 1, 2],
  ]
  const [dlq, target] = [await apps.topic(layout), await apps.topic(layout)]
  await apps.send(
    dlq,
    Array.from({ length: 3000 }, (_, index) => ({ value: `${index}`, partition: index % 3 })),
  )
  const broker = openKafka([], { brokers: cluster.brokers })
  const { letters } = await scanAll(broker, dlq)
  const job = redriveJob(broker, dlq, letters, target)
  const inSync = async () => {
    const { topics } = await apps.admin.fetchTopicMetadata()
    expect(
      topics.flatMap((topic) => topic.partitions).filter(({ isr, replicas }) => isr.length < replicas.length),
    ).toEqual([])
    return true
  }

  for (const node of cluster.nodes) {
    await until(inSync)
    const goal = job.outcomes.size + 1000
    let crash: Promise<void> | undefined
    const allowance = async () => {
      if (job.outcomes.size >= goal - 700) crash ??= node.kill()
      return Math.max(0, Math.min(100, goal - job.outcomes.size))
    }
    // A pass that runs out of patience is tried again, as the worker would.
    while (job.outcomes.size < goal)
      await job.run({ allowance }).catch((error) => expect(error).toBeInstanceOf(BrokerError))
    await crash
    await node.start()
  }

  expect(new Set(job.results())).toEqual(new Set(['sent']))
  const bodies = (found: typeof letters) => found.map(({ message }) => String(message.body))
  await expect.poll(async () => bodies((await scanAll(broker, target)).letters)).toEqual(bodies(letters))
})
