import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../dev/until.ts'
import { request } from '../../lib/api/client.ts'
import { updateJob } from '../../lib/store/dead-letters/jobs.ts'
import { holding, statusOf } from '../support/access.ts'
import { dlqDriver, kafkaStage, rabbitStage, springRecord, times } from '../support/dead-letters.ts'
import { startInProcess } from '../support/lagwise.ts'

const ALL = { select: { all: true } }

/** The source is entered through the API, so that a test can make it read-only. */
async function watching<Source extends { name: string }>(source: Source, closeStage: () => Promise<unknown>) {
  const lagwise = await startInProcess()
  onTestFinished(async () => {
    await lagwise.stop()
    await closeStage()
  })
  await lagwise.api('POST /sources', source)
  return { ...lagwise, setReadOnly: (readOnly: boolean) => lagwise.api('PUT /sources/{name}', { ...source, readOnly }) }
}

async function onKafka(count = 3) {
  const stage = await kafkaStage()
  const names = await stage.topicWithDlq()
  const record = (n: number) =>
    springRecord(names.topic, n, { error: 'Card declined', value: `{"password":"hunter2","n":${n}}` })
  await stage.send(names.dlq, times(count, record))
  const lagwise = await watching(stage.source(), () => stage.close())
  const dlq = dlqDriver(lagwise.api, names.dlq)
  await dlq.scan()
  return { stage, names, lagwise, dlq, id: await dlq.id(), record }
}

test('a viewer learns nothing that is drawn from a payload, and unmasking is a right of its own', async () => {
  const { stage, names, lagwise, dlq, id } = await onKafka()
  await stage.send(names.dlq, [springRecord(names.topic, 9, { error: 'Card declined twice over' })])
  await until(async () => JSON.stringify(await lagwise.api('GET /alerts', {})).includes('Card declined'))
  const job = await dlq.preview({ select: { q: 'Card declined' } })
  const viewer = await holding(lagwise, { role: 'viewer' }, { role: 'operator', match: { topic: 'another' } })
  const seen = JSON.stringify([
    await viewer('GET /alerts', {}),
    await viewer('POST /silence-previews', { match: { kind: 'dlq' } }),
    await viewer('GET /dlqs/{id}', { id }),
    await viewer('GET /dlqs/{id}/jobs', { id }),
    await viewer('GET /jobs/{id}', { id: job.id }),
    await viewer('GET /dead-letters', { q: 'Card declined' }),
  ])
  expect(seen).toContain('There is a new cause.')
  expect(seen).not.toMatch(/Card declined|PaymentException|kafka_dlt/)
  expect(await statusOf(viewer('GET /dlqs/{id}/messages', { id }))).toBe(403)
  expect(await statusOf(viewer('POST /jobs/{id}/start', { id: job.id }))).toBe(403)

  const messageId = (await dlq.messages({ q: 'password' })).items[0]!.id
  const elsewhere = { role: 'operator', unmask: true, match: { topic: 'another' } } as const
  const admin = await holding(lagwise, { role: 'admin' }, elsewhere)
  expect(await statusOf(admin('POST /dlqs/{id}/messages/{messageId}/unmask', { id, messageId }))).toBe(403)
  expect(await statusOf(admin('GET /dlqs/{id}/export', { id, unmask: 'true' }))).toBe(403)
  const trusted = await holding(lagwise, { ...elsewhere, match: { topic: names.dlq } })
  expect((await trusted('POST /dlqs/{id}/messages/{messageId}/unmask', { id, messageId })).body.text).toContain(
    'hunter2',
  )
})

test("a limited operator re-drives to a message's origin, or to a target within their grant", async () => {
  const { stage, names, lagwise, dlq } = await onKafka()
  const other = await stage.topicWithDlq()
  const bystander = `${names.topic}-reports`
  await stage.admin.setOffsets({ groupId: bystander, topic: names.topic, partitions: [{ partition: 0, offset: '0' }] })
  await until(async () => (await lagwise.api('GET /flows', { q: bystander })).total)
  const api = await holding(lagwise, { role: 'operator', match: { topic: `${names.dlq}*` } })
  const own = dlqDriver(api, names.dlq)
  await expect(own.preview({ ...ALL, target: other.topic })).rejects.toThrow(`does not cover the target ${other.topic}`)
  expect(await statusOf(own.preview({ ...ALL, target: `${names.dlq}-retry` }))).toBe(200)
  expect(await statusOf(own.start((await dlq.preview({ ...ALL, target: other.topic })).id))).toBe(403)

  const job = await own.preview(ALL)
  expect(job.preview?.targets).toMatchObject([{ name: names.topic, otherGroups: [bystander] }])
  const outsider = await holding(lagwise, { role: 'operator', match: { topic: other.dlq } })
  for (const route of ['GET /jobs/{id}', 'GET /jobs/{id}/outcomes', 'POST /jobs/{id}/cancel'] as const)
    expect(await statusOf(outsider(route, { id: job.id }))).toBe(404)
  expect((await own.run(job.id)).counts.succeeded).toBe(3)
})

test('each thing done to dead letters leaves one readable row, however often a page polls', async () => {
  const { names, lagwise, id } = await onKafka()
  const api = await holding(lagwise, { role: 'operator', unmask: true })
  const dlq = dlqDriver(api, names.dlq)
  const [first, second] = (await dlq.messages()).items.map((message) => message.id) as [string, string]
  for (const q of ['Card', 'Card d', 'Card declined']) {
    await dlq.messages({ q })
    await dlq.causes()
    await api('GET /dlqs/{id}/messages/{messageId}', { id, messageId: first })
    await api('GET /dead-letters', { q })
  }
  await api('POST /dlqs/{id}/messages/{messageId}/unmask', { id, messageId: first })
  await (await request('GET /dlqs/{id}/export', { id }, { baseUrl: lagwise.url, token: api.token })).text()
  await dlq.redrive({ select: { ids: [first] }, edit: { body: '{"password":"hunter3"}' } })
  await dlq.discard({ select: { ids: [second] }, reason: 'A test order' })
  await dlq.redrive({ select: { q: 'Card declined' } })

  const { items } = await lagwise.api('GET /audit', { actor: api.actor })
  const name = `${names.dlq} (events)`
  const message = expect.stringMatching(new RegExp(`^Partition \\d, offset 0 of ${names.dlq} `))
  const rows = items.reverse().filter(({ action }) => action !== 'dlq.scan')
  expect(rows.map(({ action, subject }) => [action, subject])).toEqual([
    ['dlq.view', name],
    ['dlq.view-causes', name],
    ['dlq.view-message', message],
    ['dlq.unmask', message],
    ['dlq.export', name],
    ...['edit', 'discard', 'redrive'].flatMap((kind) => [
      [`${kind}.preview`, name],
      [`${kind}.start`, name],
    ]),
  ])
  expect(JSON.stringify(await lagwise.api('GET /audit', {}))).not.toMatch(/hunter|Card/)
})

test('a read-only source is refused at the preview and at the start, and stops a job that is running', async () => {
  const { stage, names, lagwise, dlq } = await onKafka(200)
  const { id } = await dlq.preview({ ...ALL, ratePerSecond: 2 })
  await lagwise.setReadOnly(true)
  await expect(dlq.preview(ALL)).rejects.toThrow('is read-only')
  await expect(dlq.start(id)).rejects.toThrow('is read-only')

  await lagwise.setReadOnly(false)
  await dlq.start(id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded > 0)
  await lagwise.setReadOnly(true)
  const { state, reason, counts } = await dlq.ended(id)
  expect([state, reason]).toEqual(['failed', expect.stringContaining('is read-only')])
  expect(await stage.read(names.topic)).toHaveLength(counts.succeeded)
  await expect(lagwise.api('POST /jobs/{id}/resume', { id })).rejects.toThrow('is read-only')
  // Neither of these changes anything on Kafka.
  expect((await dlq.scan()).state).toBe('done')
  expect((await dlq.discard({ ...ALL, reason: 'Stale' })).counts.succeeded).toBe(200 - counts.succeeded)
})

test('a read-only RabbitMQ is read in place, never by rotation, and loses nothing to a job already queued', async () => {
  const stage = await rabbitStage()
  const [classic, quorum] = [await stage.queueWithDlq('classic'), await stage.queueWithDlq('quorum')]
  for (const names of [classic, quorum]) await stage.reject(names, ['one', 'two'])
  const lagwise = await watching(stage.source(), () => stage.close())
  const [inPlace, rotated] = [dlqDriver(lagwise.api, classic.dlq), dlqDriver(lagwise.api, quorum.dlq)]
  const discard = await lagwise.api('POST /dlqs/{id}/discards', { id: await inPlace.id(), ...ALL, reason: 'Stale' })
  const rotation = await rotated.scan(true)

  await lagwise.setReadOnly(true)
  expect((await inPlace.scan()).counts.succeeded).toBe(2)
  await expect(rotated.scan(true)).rejects.toThrow('is read-only')
  await expect(inPlace.discard({ ...ALL, reason: 'Stale' })).rejects.toThrow('is read-only')
  for (const { id } of [discard, rotation]) {
    await lagwise.store.write((tx) => updateJob(tx, id, { state: 'queued', queuedAtMs: Date.now() }))
    expect(await inPlace.ended(id)).toMatchObject({ state: 'failed', reason: expect.stringContaining('is read-only') })
  }
  expect(await Promise.all([classic.dlq, quorum.dlq].map(stage.depth))).toEqual([2, 2])
})
