import { expect, test } from 'vitest'
import { dlqDriver, kafkaStage, killable, rabbitStage, springRecord, times } from '../../support/dead-letters.ts'

const COUNT = 12_000
const KILLS = 3

test('Kafka: each record arrives once through kill -9, also when another job takes over', async () => {
  const stage = await kafkaStage()
  const { topic, dlq: name } = await stage.topicWithDlq()
  await stage.send(
    name,
    times(COUNT, (n) => springRecord(topic, n)),
  )
  const lagwise = await killable(stage)
  const dlq = dlqDriver(lagwise.api, name)
  const { id } = await dlq.preview({ select: { all: true }, ratePerSecond: 1500 })
  const second = await dlq.preview({ select: { all: true } })
  let job = await dlq.start(id)
  for (let kill = 0; kill < KILLS; kill++) {
    await dlq.reaches(id, ({ counts }) => counts.succeeded > job.counts.succeeded + 200)
    await lagwise.crash({ patient: kill === 0 })
    job = await dlq.job(id)
    expect(job.state).toBe('running')
  }

  // The worst case: Kafka has committed batches that the store never heard of, and that job does not run again.
  const { db } = lagwise.store
  const tables = ['Job', 'JobPage', 'LetterChunk', 'Cause', 'DlqCopy']
  await lagwise.store.write(async (tx) => {
    for (const table of tables) await tx.$executeRawUnsafe(`CREATE TABLE "Old${table}" AS SELECT * FROM "${table}"`)
  })
  job = await dlq.job(id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded > job.counts.succeeded)
  await lagwise.crash({
    async meanwhile() {
      for (const table of tables) {
        await db.$executeRawUnsafe(`DELETE FROM "${table}"`)
        await db.$executeRawUnsafe(`INSERT INTO "${table}" SELECT * FROM "Old${table}"`)
      }
      await db.job.update({ where: { id }, data: { state: 'failed' } })
    },
  })
  expect((await dlq.run(second.id)).state).toBe('done')
  const sent = await Promise.all([id, second.id].map(async (jobId) => (await dlq.job(jobId)).counts.succeeded))
  expect(sent[0]! + sent[1]!).toBe(COUNT)
  const keys = (await stage.read(topic)).map(({ key }) => String(key))
  expect([keys.length, new Set(keys).size]).toEqual([COUNT, COUNT])
  await dlq.opens(0)
})

test.each(['classic', 'quorum'] as const)(
  'RabbitMQ %s: kill -9 loses none, and duplicates share their id',
  async (type) => {
    const stage = await rabbitStage()
    const names = await stage.queueWithDlq(type)
    await stage.reject(names, times(COUNT, String))
    const lagwise = await killable(stage)
    const dlq = dlqDriver(lagwise.api, names.dlq)
    const { id } = await dlq.preview({ select: { all: true }, ratePerSecond: 2000, allowRotation: true })
    let job = await dlq.start(id)
    for (let kill = 0; kill < KILLS; kill++) {
      await dlq.reaches(id, ({ counts }) => counts.succeeded > job.counts.succeeded + 500)
      await lagwise.crash()
      job = await dlq.job(id)
      expect(job.state).toBe('running')
    }
    expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: COUNT, failed: 0 } })
    const sent = await stage.drain(names.queue)
    expect(new Set(sent.map(({ content }) => String(content))).size).toBe(COUNT)
    expect(new Set(sent.map(({ properties }) => properties.headers!['x-lagwise-redrive-id'])).size).toBe(COUNT)
    expect(sent.length).toBeLessThanOrEqual(COUNT + KILLS * 500)
    expect(await stage.depth(names.dlq)).toBe(0)
  },
)

test('RabbitMQ: after three crashes without progress a job waits for a person', async () => {
  const stage = await rabbitStage()
  const names = await stage.queueWithDlq('quorum')
  await stage.reject(names, times(5, String))
  const lagwise = await killable(stage)
  const dlq = dlqDriver(lagwise.api, names.dlq)
  const { id } = await dlq.preview({ select: { all: true }, ratePerSecond: 0.01, allowRotation: true })
  await dlq.start(id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded === 1)
  const { job } = lagwise.store.db
  await lagwise.crash({
    async meanwhile() {
      expect((await job.findUnique({ where: { id } }))?.attempts).toBe(1)
      await job.update({ where: { id }, data: { attempts: 3 } })
    },
  })
  expect(await dlq.ended(id)).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('3 times'),
    counts: { succeeded: 1 },
  })
  await lagwise.api('POST /jobs/{id}/resume', { id, ratePerSecond: null })
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 5 } })
})
