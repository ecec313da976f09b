import { randomBytes } from 'node:crypto'
import avro from 'avsc'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { dlqDriver, kafkaStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'
import { startRegistry } from '../../support/schema-registry.ts'

let stage: Awaited<ReturnType<typeof kafkaStage>>

beforeAll(async () => {
  stage = await kafkaStage()
})
afterAll(() => stage.close())

async function watching(count: number, settings: object, more: (topic: string) => object = () => ({})) {
  const { topic, dlq: name } = await stage.topicWithDlq()
  await stage.send(
    name,
    times(count, (n) => springRecord(topic, n, { value: randomBytes(1000) })),
  )
  const lagwise = await startInProcess({ config: { sources: [stage.source(settings)], ...more(topic) } })
  onTestFinished(() => lagwise.stop())
  return { topic, lagwise, dlq: dlqDriver(lagwise.api, name) }
}

const ORDER: avro.Schema = {
  type: 'record',
  name: 'Order',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'password', type: 'string' },
  ],
}
const all = { select: { all: true } }

test('a copy stops at its limit and says so, and re-driving makes room for the rest', async () => {
  const { topic, dlq } = await watching(300, { maxCopyMegabytes: 0.1 })
  expect((await dlq.scan()).reason).toContain('limit of 0.1 MB')
  expect(await dlq.find()).toMatchObject({ open: 300, copy: { partial: expect.stringContaining('limit') } })
  const first = await dlq.preview(all)
  expect(first.counts.total).toBeLessThan(300)
  expect(first.preview!.warnings).toContainEqual(expect.objectContaining({ code: 'partial-copy' }))
  await until(async () => (await dlq.redrive(all)).counts.total === 0)
  await dlq.opens(0)
  expect(await stage.read(topic)).toHaveLength(300)
})

test('an expired copy leaves no payload, and what was re-driven stays re-driven', async () => {
  const { topic, lagwise, dlq } = await watching(10, {})
  const { db } = lagwise.store
  await dlq.scan()
  const ids = (await dlq.messages()).items.map(({ id }) => id)
  await dlq.redrive({ select: { ids: [ids[0]!, ids[1]!, ids[3]!, ids[9]!] } })
  const waiting = await dlq.preview(all)
  await db.dlqCopy.updateMany({ where: { dlqId: await dlq.id() }, data: { askedAtMs: Date.now() - 8 * 86_400_000 } })
  await until(async () => (await db.letterBlock.count()) === 0 && (await dlq.find())?.copy === null)
  expect(await dlq.job(waiting.id)).toMatchObject({ state: 'cancelled', reason: expect.stringContaining('expired') })
  await dlq.opens(6)
  expect((await dlq.redrive(all)).counts.succeeded).toBe(6)
  expect(new Set((await stage.read(topic)).map(({ key }) => String(key))).size).toBe(10)
})

test('with a schema registry, Avro is shown, searched and masked, and re-driven as it was', async () => {
  const registry = await startRegistry({ 'schemas/ids/1': { schema: JSON.stringify(ORDER) } })
  const { topic, dlq } = await watching(0, { schemaRegistry: registry })
  const value = Buffer.concat([
    Buffer.of(0, 0, 0, 0, 1),
    avro.Type.forSchema(ORDER).toBuffer({ id: 1234567, password: 'sesame' }),
  ])
  await stage.send(`${topic}-dlt`, [springRecord(topic, 0, { value, error: 'Refused sesame' })])
  await dlq.scan()
  expect(await dlq.causes()).toMatchObject([{ message: 'Refused ******' }])
  expect((await dlq.messages({ field: 'id=1234567' })).items).toMatchObject([
    { body: { format: 'json', text: '{"id":1234567,"password":"******"}', bytes: value.length } },
  ])
  await dlq.redrive({ select: { q: '1234567' } })
  expect((await stage.read(topic))[0]!.value).toEqual(value)
})

test('a DLQ that the config follows is copied unasked', async () => {
  const { topic, dlq } = await watching(0, { follow: ['*-dlt'] })
  await stage.send(`${topic}-dlt`, [springRecord(topic, 0)])
  await until(async () => (await dlq.messages()).total === 1)
  expect((await dlq.find())?.copy).toMatchObject({ expiresAt: null })
})

test("a re-drive slows down for its target's SLA, unless told not to", async () => {
  const rules = (topic: string) => ({ rules: [{ name: 'billing', match: { topic }, sla: '20s' }] })
  const { topic, lagwise, dlq } = await watching(1000, {}, rules)
  await stage.commit(`${topic}-billing`, topic, [0, 0])
  await stage.join(`${topic}-billing`, [topic])
  await until(async () => (await lagwise.api('GET /flows', { q: topic })).items[0]?.consumers === 1)
  const { id } = await dlq.start((await dlq.preview(all)).id)
  await dlq.reaches(id, ({ reason }) => Boolean(reason?.includes('inside its SLA')))
  await lagwise.api('POST /jobs/{id}/pause', { id })
  expect((await dlq.ended(id)).counts.succeeded).toBeLessThan(300)
  await lagwise.api('POST /jobs/{id}/resume', { id, protectSla: false })
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 1000 } })
})
