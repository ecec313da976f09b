import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Directory } from '../../../lib/brokers/kafka/watch/directory.ts'
import { uniqueName } from '../../support/brokers.ts'
import { type Applications, messages, openKafka, stamped, startApplications, watch } from '../../support/kafka.ts'

const HOUR = 3600

let apps: Applications
beforeAll(async () => {
  apps = await startApplications()
})
afterAll(() => apps.close())

async function setUp(partitions = 1, config: Record<string, string> = {}, slaSeconds = 300) {
  const topic = await apps.topic(partitions, config)
  return { topic, group: uniqueName('billing'), lagwise: watch(openKafka([topic]), slaSeconds) }
}

/** Messages at even intervals from `seconds` ago until now, and the true age of each. */
async function sendHistory(topic: string, count: number, seconds: number) {
  const sent = messages(count).map((message, index) => ({ ...message, ...stamped(seconds * (1 - index / count)) }))
  for (let from = 0; from < count; from += 100) await apps.send(topic, sent.slice(from, from + 100))
  return (offset: number) => (Date.now() - Number(sent[offset]!.timestamp)) / 1000
}

function expectAbout(seconds: unknown, truth: number) {
  expect(seconds).toBeGreaterThan(truth * 0.95 - 2)
  expect(seconds).toBeLessThan(truth * 1.05 + 2)
}

describe('a backlog from before we looked', () => {
  test('reads its age at once, and stays within 5% as it drains', async () => {
    const { topic, group, lagwise } = await setUp()
    const ageOf = await sendHistory(topic, 3000, 6 * HOUR)
    await apps.commit(group, topic, [1500])
    const first = await lagwise.until(group, ({ sample }) => expect(sample.partitions[0]!.landmarks).toBeDefined())
    expect(first).toMatchObject({ backlog: 1500, status: 'late' })
    expectAbout(first.waiting, 3 * HOUR)

    for (const offset of [1777, 2345, 2900, 2985]) {
      await apps.commit(group, topic, [offset])
      const seen = await lagwise.poll(group)
      expectAbout(seen.waiting, ageOf(offset))
      expect(seen.sample.partitions[0]!.landmarks).toBeUndefined()
    }
  })

  test('a fresh burst behind a long lull is young', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(10, stamped(75 * HOUR)))
    await apps.send(topic, messages(5000, stamped(60)))
    await apps.commit(group, topic, [2000])
    await lagwise.until(group, ({ waiting }) => expectAbout(waiting, 60))
  })

  test('a rewind is named, and reads the age of what it went back to', async () => {
    const { topic, group, lagwise } = await setUp()
    const ageOf = await sendHistory(topic, 1000, 2 * HOUR)
    await apps.commit(group, topic, [1000])
    expect(await lagwise.poll(group)).toMatchObject({ backlog: 0, waiting: 0 })

    await apps.commit(group, topic, [250])
    const seen = await lagwise.until(group, ({ waiting }) => expectAbout(waiting, ageOf(250)))
    expect(seen).toMatchObject({ backlog: 750, code: 'offsets-reset' })
    await apps.commit(group, topic, [600])
    await lagwise.until(group, ({ waiting }) => expectAbout(waiting, ageOf(600)))
  })
})

describe('transactions', () => {
  test('an old marker is no backlog, and a real last message is one', async () => {
    const { topic, group, lagwise } = await setUp()
    await (await apps.transaction(topic, messages(3, stamped(HOUR)))).commit()
    await apps.commit(group, topic, [3])
    const rested = await lagwise.until(group, ({ sample }) => expect(sample.partitions[0]!.probe).toBeDefined())
    expect(rested).toMatchObject({ backlog: 0, waiting: 0 })
    expect(rested.status).not.toBe('late')

    await (await apps.transaction(topic, messages(2))).commit()
    await apps.commit(group, topic, [6])
    await lagwise.until(group, (seen) => expect(seen).toMatchObject({ backlog: 0, waiting: 0 }))

    await apps.commit(group, topic, [7])
    await apps.send(topic, messages(1))
    await lagwise.until(group, (seen) => {
      expect(seen).toMatchObject({ backlog: 1, sample: { partitions: [{ probe: { found: 'record', offset: 7n } }] } })
      expect(seen.waiting).toBeGreaterThan(1)
    })
  })

  test('a message behind a marker waits from its own arrival', async () => {
    const { topic, group, lagwise } = await setUp()
    await (await apps.transaction(topic, messages(3))).commit()
    await apps.commit(group, topic, [3])
    await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(0))
    await apps.send(topic, messages(1))
    await lagwise.until(group, ({ sample, backlog }) => {
      expect(sample.partitions[0]!.probe).toMatchObject({ found: 'record', offset: 4n })
      expect(backlog).toBeGreaterThan(0)
    })
  })

  test('aborted records alone are no backlog, however many batches they fill', async () => {
    const { topic, group, lagwise } = await setUp()
    for (let round = 0; round < 3; round++) {
      await (await apps.transaction(topic, messages(800, { value: 'x'.repeat(1000) }))).abort()
    }
    await apps.commit(group, topic, [0])
    await lagwise.until(group, (seen) =>
      expect(seen).toMatchObject({
        backlog: 0,
        waiting: 0,
        sample: { partitions: [{ probe: { found: 'aborted-only', upTo: 2403n } }] },
      }),
    )
  })

  test('an open transaction is blamed on its producer, and its records count', async () => {
    const { topic, group, lagwise } = await setUp(1, {}, 10)
    await (await apps.transaction(topic, messages(5))).commit()
    await apps.commit(group, topic, [5])
    await apps.join(group, [topic])
    await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(0))

    const open = await apps.transaction(topic, messages(1))
    await apps.send(topic, messages(1000))
    const blocked = await lagwise.until(group, ({ code }) => expect(code).toBe('open-transaction'))
    expect(blocked.sample.partitions).toMatchObject([{ committed: 5n, stable: 6n, end: 1007n }])
    expect(blocked.backlog).toBeGreaterThanOrEqual(1001)

    await open.commit()
    await lagwise.until(group, ({ code }) => expect(code).toBe('stalled-partition'))
  })
})

describe('a log that changes under its group', () => {
  test('retention that overtakes the commit is a loss, and not a backlog', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(1000))
    await apps.commit(group, topic, [100])
    expect(await lagwise.poll(group)).toMatchObject({ backlog: 900 })
    await apps.admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '990' }] })
    const seen = await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(10))
    expect(seen).toMatchObject({ code: 'loss-suffered', diagnosis: { summary: expect.stringContaining('890') } })
  })

  test('a backlog close to its retention says when it will be lost', async () => {
    const { topic, group, lagwise } = await setUp(1, { 'retention.ms': String(HOUR * 1000) }, 10)
    await apps.send(topic, messages(50, stamped(HOUR - 600)))
    await apps.commit(group, topic, [0])
    await lagwise.until(group, ({ figures }) => expectAbout((figures.lossInSeconds as { value: number }).value, 600))
  })

  test('a limit by size is counted in messages', async () => {
    const { topic, group, lagwise } = await setUp(1, { 'retention.bytes': '1000000' }, 10)
    await apps.send(topic, messages(200, { value: 'x'.repeat(990) }))
    await apps.commit(group, topic, [0])
    await lagwise.until(group, ({ sample }) =>
      expect(sample).toMatchObject({ limitedBySize: true, messagesKept: 1000 }),
    )
  })

  test('an application that purges what it has committed, as Kafka Streams does, loses nothing', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(1000))
    await apps.commit(group, topic, [0])
    await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(1000))
    // It commits and purges just after the poll has read the commits.
    const read = Directory.prototype.read
    const spy = vi.spyOn(Directory.prototype, 'read').mockImplementationOnce(async function (poll) {
      await read.call(this, poll)
      await apps.commit(group, topic, [500])
      await apps.admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '500' }] })
    })
    onTestFinished(() => spy.mockRestore())
    expect((await lagwise.poll(group)).signals.loss).not.toBe('suffered')
    expect(await lagwise.poll(group)).toMatchObject({
      backlog: 500,
      signals: { loss: expect.not.stringMatching('suffered') },
    })
  })

  test('a recreated topic starts afresh, even when its new end is higher', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(10, stamped(18 * HOUR)))
    await apps.commit(group, topic, [5])
    const old = await lagwise.until(group, ({ waiting }) => expectAbout(waiting, 18 * HOUR))

    await apps.deleteTopic(topic)
    await apps.createTopic(topic)
    await apps.send(topic, messages(40, stamped(30)))
    await apps.commit(group, topic, [5])
    const fresh = await lagwise.until(group, ({ waiting }) => expectAbout(waiting, 30))
    expect(fresh.backlog).toBe(35)
    expect(fresh.sample.logId).not.toBe(old.sample.logId)
  })

  test('messages in a partition that was added count before any commit there', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.commit(group, topic, [0])
    await lagwise.poll(group)
    await apps.admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] })
    await lagwise.until(group, ({ partitions }) => expect(partitions).toHaveLength(2))
    await apps.send(topic, messages(25, { partition: 1 }))
    await lagwise.until(group, ({ backlog }) => expect(backlog).toBe(25))
  })

  test('a commit beyond the end is named, and the backlog is not negative', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(10))
    await apps.commit(group, topic, [500])
    await lagwise.until(group, (seen) => expect(seen).toMatchObject({ backlog: 0, code: 'offsets-reset' }))
  })
})

describe('clocks', () => {
  test.for([
    ['behind', 5 * HOUR],
    ['ahead', -HOUR / 2],
  ] as const)("a producer's clock that is %s does not change the wait", async ([, agoSeconds]) => {
    const { topic, group, lagwise } = await setUp()
    await apps.commit(group, topic, [0])
    await lagwise.poll(group)
    const sinceMs = Date.now()
    await apps.send(topic, messages(20, stamped(agoSeconds)))
    const seen = await lagwise.until(group, ({ sample }) => expect(sample.partitions[0]!.probe).toBeDefined())
    expect(seen.waiting).toBeGreaterThanOrEqual(0)
    expect(seen.waiting).toBeLessThan((Date.now() - sinceMs) / 1000 + 2)

    // Nor for a group that is first seen later, and is given landmarks from those timestamps.
    await apps.commit(`${group}-late`, topic, [0])
    expect((await lagwise.poll(`${group}-late`)).waiting).toBeLessThan((Date.now() - sinceMs) / 1000 + 2)
  })

  test('at first sight, a backlog stamped in the future reads "at least"', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.send(topic, messages(20, stamped(-HOUR / 2)))
    await apps.commit(group, topic, [0])
    await lagwise.until(group, ({ sample }) => expect(sample.partitions[0]!.probe).toBeDefined())
    const seen = await lagwise.until(group, ({ waiting }) => expect(waiting).toBeGreaterThan(0))
    expect(seen.figures.waitingSeconds).toMatchObject({ high: null })
  })

  test("a topic that stamps records itself is read by the broker's clock", async () => {
    const { topic, group, lagwise } = await setUp(1, { 'message.timestamp.type': 'LogAppendTime' })
    const sinceMs = Date.now()
    await apps.send(topic, messages(20, stamped(5 * HOUR)))
    await apps.commit(group, topic, [3])
    const seen = await lagwise.until(group, ({ sample }) => expect(sample.partitions[0]!.probe).toBeDefined())
    expect(seen.waiting).toBeLessThan((Date.now() - sinceMs) / 1000 + 2)
  })
})

describe('consumers', () => {
  test('a never-committed partition is not a backlog the size of its log', async () => {
    const { topic, group, lagwise } = await setUp(2)
    await apps.send(topic, [...messages(10), ...messages(5000, { partition: 1 })])
    await apps.commit(group, topic, [4, null])
    await (await apps.join(group, [topic])).leave()
    const seen = await lagwise.poll(group)
    expect(seen.partitions).toMatchObject([{ backlog: 6 }, { backlog: null, state: 'never-committed' }])
  })

  test('a group that commits without members is judged by its commits', async () => {
    const { topic, group, lagwise } = await setUp()
    let sent = 0
    for (let round = 0; round < 30; round++) {
      await apps.send(topic, messages(10))
      await apps.commit(group, topic, [sent])
      sent += 10
      const seen = await lagwise.poll(group)
      expect(seen).toMatchObject({ backlog: 10, consumers: 0 })
      if (round > 2) expect(seen.code).not.toBe('no-consumers')
    }
  })

  test('a group whose last member dies stays, and its wait grows', async () => {
    const { topic, group, lagwise } = await setUp(1, {}, 5)
    await apps.commit(group, topic, [0])
    const member = await apps.join(group, [topic])
    await lagwise.until(group, ({ consumers }) => expect(consumers).toBe(1))
    await member.leave()
    await apps.send(topic, messages(10))
    await lagwise.until(group, (seen) =>
      expect(seen).toMatchObject({ code: 'no-consumers', status: 'late', backlog: 10 }),
    )
  })

  test('a commit that races the producer never puts a consumer ahead of its log', async () => {
    const { topic, group, lagwise } = await setUp()
    await apps.commit(group, topic, [0])
    let sent = 0
    const racing = (async () => {
      while (sent < 2000) {
        await apps.send(topic, messages(10))
        sent += 10
        await apps.commit(group, topic, [sent])
      }
    })()
    while (sent < 2000) {
      const [{ committed, end }] = (await lagwise.poll(group)).sample.partitions as [{ committed: bigint; end: bigint }]
      expect(committed).toBeLessThanOrEqual(end)
    }
    await racing
  })

  test('a retry tier counts only the time past its delay', async () => {
    const group = uniqueName('billing')
    const tier = await apps.createTopic(`${uniqueName('orders')}-retry-10m`)
    await apps.send(tier, [...messages(5, stamped(700)), ...messages(5, stamped(400))])
    await apps.commit(group, tier, [0])
    const lagwise = watch(openKafka([tier]))
    await lagwise.until(group, ({ waiting }) => expectAbout(waiting, 100))
    await apps.commit(group, tier, [5])
    await lagwise.until(group, ({ waiting }) => expect(waiting).toBe(0))
  })
})

test('a member that has never committed does not make a waiting backlog read as none', async () => {
  const { topic, group, lagwise } = await setUp()
  await apps.send(topic, messages(1000, stamped(HOUR)))
  await apps.join(group, [topic])
  const seen = await lagwise.until(group, ({ sample }) => expect(sample.members?.[0]?.partitions).toEqual([0]))
  expect(seen).toMatchObject({ backlog: 'unknown', status: 'unknown' })

  await apps.send(topic, messages(7))
  expect(await lagwise.poll(group)).toMatchObject({ backlog: 7 })
})
