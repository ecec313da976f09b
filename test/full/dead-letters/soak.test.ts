import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { kafkaVariables, rabbitmqVariables } from '../../../dev/brokers/environment.ts'
import { startKafka } from '../../../dev/brokers/kafka.ts'
import { startRabbitmq } from '../../../dev/brokers/rabbitmq.ts'
import { until } from '../../../dev/until.ts'
import { dlqDriver, kafkaStage, killable, rabbitStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

const JOBS = Number(process.env.LAGWISE_SOAK_JOBS ?? 100)
const PER_JOB = 1500
// Slow enough for a job to last about a second, with a batch in flight for much of it.
const RATE = 1500

afterEach(() => vi.unstubAllEnvs())

/** Starts a job on all that is open, and kills its worker at some point of it. Says whether that was before its end. */
async function killedJob(lagwise: Awaited<ReturnType<typeof killable>>, name: string, round: number) {
  const dlq = dlqDriver(lagwise.api, name)
  const { id } = await dlq.start(
    (await dlq.preview({ select: { all: true }, ratePerSecond: RATE, allowRotation: true })).id,
  )
  await dlq.reaches(id, ({ state }) => state !== 'queued')
  // Steps of the golden ratio spread evenly over the job, however many rounds there are.
  await sleep(((round * 0.618) % 1) * 900)
  await lagwise.crash()
  const cutOff = (await dlq.job(id)).state === 'running'
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: PER_JOB, failed: 0 } })
  return cutOff
}

test(`Kafka: ${JOBS} killed jobs send each record exactly once`, async () => {
  const stage = await kafkaStage()
  const { topic, dlq } = await stage.topicWithDlq()
  const lagwise = await killable(stage)
  let cutOff = 0
  for (let round = 0; round < JOBS; round++) {
    await stage.send(
      dlq,
      times(PER_JOB, (n) => springRecord(topic, n), round * PER_JOB),
    )
    if (await killedJob(lagwise, dlq, round)) cutOff++
  }
  const keys = (await stage.read(topic)).map(({ key }) => String(key))
  expect([keys.length, new Set(keys).size]).toEqual([JOBS * PER_JOB, JOBS * PER_JOB])
  expect(cutOff).toBeGreaterThan(JOBS / 2)
})

test(`RabbitMQ: ${JOBS} killed jobs lose nothing, and each repeats at most one batch`, async () => {
  const stage = await rabbitStage()
  const queues = [await stage.queueWithDlq('classic'), await stage.queueWithDlq('quorum')]
  const lagwise = await killable(stage)
  let cutOff = 0
  for (let round = 0; round < JOBS; round++) {
    const names = queues[round % 2]!
    await stage.reject(names, times(PER_JOB, String, round * PER_JOB))
    if (await killedJob(lagwise, names.dlq, round)) cutOff++
    const sent = await stage.drain(names.queue)
    expect(new Set(sent.map(({ content }) => String(content))).size).toBe(PER_JOB)
    expect(new Set(sent.map(({ properties }) => properties.headers!['x-lagwise-redrive-id'])).size).toBe(PER_JOB)
    expect(sent.length).toBeLessThanOrEqual(PER_JOB + 500)
    await stage.channel.purgeQueue(names.dlq)
  }
  expect(cutOff).toBeGreaterThan(JOBS / 2)
})

async function throughRestart(source: object, name: string, broker: { kill(): Promise<void>; start(): Promise<void> }) {
  const lagwise = await startInProcess({ config: { sources: [source] } })
  onTestFinished(() => lagwise.stop())
  const dlq = dlqDriver(lagwise.api, name)
  const { id } = await dlq.start(
    (await dlq.preview({ select: { all: true }, ratePerSecond: 300, allowRotation: true })).id,
  )
  await dlq.reaches(id, ({ counts }) => counts.succeeded > 100)
  await broker.kill()
  await dlq.reaches(id, ({ reason }) => Boolean(reason?.startsWith('Trying again')))
  await broker.start()
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: PER_JOB, failed: 0 } })
}

test('Kafka: a job waits out a broker that crashes, and still sends each record once', async () => {
  const broker = await startKafka()
  onTestFinished(() => broker.stop())
  for (const [name, value] of Object.entries(kafkaVariables(broker.brokers))) vi.stubEnv(name, value)
  const stage = await kafkaStage()
  onTestFinished(() => stage.close())
  const { topic, dlq } = await stage.topicWithDlq()
  await stage.send(
    dlq,
    times(PER_JOB, (n) => springRecord(topic, n)),
  )
  await throughRestart(stage.source(), dlq, broker.nodes[0]!)
  const keys = (await stage.read(topic)).map(({ key }) => String(key))
  expect([keys.length, new Set(keys).size]).toEqual([PER_JOB, PER_JOB])
})

test('RabbitMQ: a job waits out a broker that crashes, and loses nothing', async () => {
  const broker = await startRabbitmq()
  onTestFinished(() => broker.stop())
  for (const [name, value] of Object.entries(rabbitmqVariables(broker))) vi.stubEnv(name, value)
  const stage = await rabbitStage()
  const names = await stage.queueWithDlq('quorum')
  await stage.reject(names, times(PER_JOB, String))
  await throughRestart(stage.source(), names.dlq, broker)
  await until(() => stage.reconnect().then(() => true))
  expect(new Set((await stage.drain(names.queue)).map(({ content }) => String(content))).size).toBe(PER_JOB)
  await stage.close()
})
