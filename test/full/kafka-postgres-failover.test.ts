import { expect, onTestFinished, test } from 'vitest'
import { startPostgres } from '../../dev/brokers/postgres.ts'
import { until } from '../../dev/until.ts'
import { kafkaBrokers, uniqueName } from '../support/brokers.ts'
import { messages, startApplications } from '../support/kafka.ts'
import { startLagwise } from '../support/lagwise.ts'
import { runSql } from '../support/postgres.ts'
import { startReceiver } from '../support/receivers.ts'

async function startTeam() {
  const postgres = await startPostgres()
  const kafka = await startApplications()
  const receiver = await startReceiver()
  const topic = await kafka.topic()
  const config = {
    publicUrl: 'https://lagwise.example.com',
    sources: [{ name: 'events', kafka: { brokers: kafkaBrokers() }, include: [{ topic: `${topic}*` }] }],
    rules: [{ name: 'all', match: { topic }, sla: '5s', notify: { critical: ['on-call'] } }],
    channels: [{ name: 'on-call', webhook: { url: receiver.url } }],
  }
  const env = { LAGWISE_DATABASE_URL: postgres.url, LAGWISE_SECRET_KEY: 'shared-by-every-process' }
  const started: Awaited<ReturnType<typeof startLagwise>>[] = []
  onTestFinished(async () => {
    await Promise.all(started.map((lagwise) => lagwise.kill()))
    await Promise.all([kafka.close(), postgres.stop()])
  })
  const start = async (role: string) => {
    const lagwise = await startLagwise({ config, env, args: ['--role', role] })
    started.push(lagwise)
    return lagwise
  }
  const [web, otherWeb, first] = await Promise.all([start('web'), start('web'), start('worker')])
  const polledSince = (sinceMs: number, timeoutMs?: number) =>
    until(async () => Date.parse((await web.api('GET /sources', {})).items[0]!.lastPoll!.at) > sinceMs, timeoutMs)
  await polledSince(0)
  const holders = async () =>
    (await runSql(postgres.url, 'SELECT DISTINCT "holder" FROM "Lease" WHERE "expiresAtMs" > 0')).map(
      ({ holder }) => holder,
    )
  return { postgres, kafka, topic, receiver, web, otherWeb, first, second: await start('worker'), polledSince, holders }
}

test('an alert is paged once and resolved once, through a frozen worker, a database crash and a killed worker', async () => {
  const { postgres, kafka, topic, receiver, web, otherWeb, first, second, polledSince, holders } = await startTeam()
  const group = uniqueName('billing')
  const told = () => receiver.taken().map(({ status }) => status)
  const pages = async (from = web) =>
    (await from.api('GET /alerts', { state: 'firing' })).items.filter(({ severity }) => severity === 'critical')
  await kafka.commit(group, topic, [0])
  await kafka.send(topic, messages(100))
  await until(async () => (await pages())[0]?.kind === 'sla-breach' && told().length > 0)
  const [page] = await pages()
  const [frozenHolder] = await holders()

  process.kill(first.pid(), 'SIGSTOP')
  await polledSince(Date.now() + 1000, 30_000)
  await until(async () => !(await holders()).includes(frozenHolder))
  process.kill(first.pid(), 'SIGCONT')
  await until(() => first.output().includes('Another worker has taken over poll:events'))
  expect(await pages(otherWeb)).toMatchObject([{ id: page!.id }])

  await postgres.kill()
  await until(async () => (await fetch(`${web.url}/readyz`)).status === 503)
  expect((await fetch(`${web.url}/healthz`)).status).toBe(200)
  await postgres.start()
  await polledSince(Date.now())

  await second.kill()
  await polledSince(Date.now() + 1000, 30_000)
  expect(await pages()).toMatchObject([{ id: page!.id }])

  await kafka.commit(group, topic, [100])
  await until(() => told().includes('resolved'))
  expect(told()).toEqual(['firing', 'resolved'])
})

test('a re-drive goes on without its frozen worker, which sends nothing more when it thaws', async () => {
  const { kafka, topic, web, first, second } = await startTeam()
  const count = 600
  await kafka.send(
    await kafka.createTopic(`${topic}-dlt`),
    messages(count, { headers: { 'kafka_dlt-original-topic': topic } }),
  )
  const { id } = await until(async () => (await web.api('GET /dlqs', {})).items[0])
  const finished = (job: { id: string }) => until(async () => (await web.api('GET /jobs/{id}', job)).state === 'done')
  await finished({ id: (await web.api('POST /dlqs/{id}/scans', { id })).id })

  // Only the first worker can take the job.
  await second.kill()
  const job = {
    id: (await web.api('POST /dlqs/{id}/redrives', { id, select: { all: true }, ratePerSecond: 40, canary: 0 })).id,
  }
  await web.api('POST /jobs/{id}/start', job)
  await until(async () => (await web.api('GET /jobs/{id}', job)).counts.succeeded > 50)
  process.kill(first.pid(), 'SIGSTOP')
  await second.restart()
  await finished(job)
  process.kill(first.pid(), 'SIGCONT')
  await until(() => first.output().includes('Another worker has taken over'))
  await first.stop()

  const seen: string[] = []
  const consumer = kafka.client.consumer({ groupId: uniqueName('witness'), maxWaitTimeInMs: 100 })
  await kafka.send(topic, [{ value: 'end' }])
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) })
  await until(() => seen.includes('end'))
  await consumer.disconnect()
  expect(seen).toEqual([...messages(count).map(({ value }) => value), 'end'])
  expect((await web.api('GET /jobs/{id}', job)).counts).toMatchObject({ total: count, succeeded: count, failed: 0 })
})
