import { afterAll, beforeAll, expect, test } from 'vitest'
import { runKafkaJava } from '../../../dev/brokers/kafka.ts'
import { kafkaBrokers, uniqueName } from '../../support/brokers.ts'
import { type Applications, messages, openKafka, signal, startApplications, watch } from '../../support/kafka.ts'
import { startWitness, type Witness } from '../../support/kafka-witness.ts'

let apps: Applications
let java: Witness
beforeAll(async () => {
  ;[apps, java] = await Promise.all([startApplications(), startWitness()])
})
afterAll(async () => {
  java.stop()
  await apps.close()
})

test.for(['classic', 'consumer'])('a live Java group on the %s protocol has its members', async (protocol) => {
  const [topic, group] = [await apps.topic(2), uniqueName('billing')]
  await apps.send(topic, messages(30, { partition: 1 }))
  await apps.commit(group, topic, [0, 12])
  const lagwise = watch(openKafka([topic]))
  await lagwise.poll(group)
  const members = []
  for (const client of ['a', 'b', 'c']) {
    members.push(await java.join(topic, { 'group.id': group, 'group.protocol': protocol, 'client.id': client }))
  }

  await lagwise.until(group, (seen) => {
    expect(seen).toMatchObject({ consumers: 3, backlog: 18, sample: { groupType: protocol, groupState: 'Stable' } })
    expect(seen.sample.members?.map((member) => member.partitions.join()).sort()).toEqual(['', '0', '1'])
    expect(seen.sample.members?.map((member) => member.clientId).sort()).toEqual(['a', 'b', 'c'])
  })
  for (const member of members) await member.leave()
  await lagwise.until(group, (seen) => expect(seen).toMatchObject({ consumers: 0, backlog: 18 }))
})

test.for(['classic', 'consumer'])('the commit of a %s group moves only while it has no members', async (protocol) => {
  const [topic, group] = [await apps.topic(), uniqueName('billing')]
  await apps.send(topic, messages(30))
  await apps.commit(group, topic, [12])
  const log = openKafka([topic]).deadLetters.log!
  const member = await java.join(topic, { 'group.id': group, 'group.protocol': protocol })
  await expect.poll(async () => await log.commitOf(group, topic, 0, signal)).toEqual({ offset: 12n, members: 1 })
  expect(await log.commit(group, topic, 0, 20n, signal)).toBe('has-members')

  await member.leave()
  await expect.poll(async () => await log.commitOf(group, topic, 0, signal)).toEqual({ offset: 12n, members: 0 })
  expect(await log.commit(group, topic, 0, 20n, signal)).toBe('moved')
  expect(await log.commitOf(group, topic, 0, signal)).toEqual({ offset: 20n, members: 0 })
})

test("a share group's backlog equals ShareGroupCommand's", async () => {
  const [topic, group] = [await apps.topic(), uniqueName('workers')]
  for (let batch = 0; batch < 10; batch++) await apps.send(topic, messages(10))
  const member = await java.share(topic, 35, { 'group.id': group, 'client.id': 'worker' })

  await watch(openKafka([topic])).until(group, (seen) =>
    expect(seen).toMatchObject({
      backlog: 65,
      consumers: 1,
      sample: { groupType: 'share', members: [{ clientId: 'worker', host: '127.0.0.1', partitions: [0] }] },
    }),
  )
  const table = await runKafkaJava([
    'org.apache.kafka.tools.consumer.group.ShareGroupCommand',
    ...['--bootstrap-server', kafkaBrokers().join(','), '--describe', '--group', group, '--timeout', '60000'],
  ])
  expect(table.trim().split(/\s+/).at(-1)).toBe('65')
  await member.leave()
})

test('a streams group has a flow for its source and one for its repartition topic', async () => {
  const [topic, group] = [await apps.topic(2), uniqueName('counter')]
  await apps.send(topic, [...messages(20), ...messages(20, { partition: 1 })])
  const application = await java.stream(topic, {
    'application.id': group,
    'group.protocol': 'streams',
    'application.server': 'localhost:7070',
    'commit.interval.ms': 200,
  })
  const repartition = `${group}-counts-repartition`
  const lagwise = watch(openKafka([topic, repartition]))
  const caughtUp = { backlog: 0, consumers: 1, sample: { groupType: 'streams', members: [{ partitions: [0, 1] }] } }

  for (const each of [topic, repartition]) {
    await lagwise.until(
      group,
      (seen) => {
        expect(seen).toMatchObject(caughtUp)
        expect(seen.sample.partitions.reduce((sum, { committed }) => sum + (committed ?? 0n), 0n)).toBe(40n)
      },
      each,
    )
  }
  await application.leave()
  await apps.send(topic, messages(9))
  await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(9), topic)
  await apps.admin.deleteTopics({ topics: [repartition, `${group}-counts-changelog`] })
})
