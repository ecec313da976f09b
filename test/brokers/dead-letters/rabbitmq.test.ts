import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { dlqDriver, rabbitStage, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

let stage: Awaited<ReturnType<typeof rabbitStage>>
let lagwise: Awaited<ReturnType<typeof startInProcess>>

beforeAll(async () => {
  stage = await rabbitStage()
  lagwise = await startInProcess({ config: { sources: [stage.source()] } })
})
afterAll(async () => {
  await lagwise.stop()
  await stage.close()
})

const body = (n: number) => `{"order":"n-${n}-"}`

async function filled(type: 'classic' | 'quorum', bodies: string[]) {
  const names = await stage.queueWithDlq(type)
  await stage.reject(names, bodies, { headers: { tenant: 'acme' }, contentType: 'application/json' })
  return { names, queue: names.queue, dlq: dlqDriver(lagwise.api, names.dlq) }
}

describe.each(['classic', 'quorum'] as const)('a %s DLQ', (type) => {
  const allowRotation = type === 'quorum'
  const all = { select: { all: true }, allowRotation }

  test('is scanned without loss, and re-driven to the one queue with its routing key', async () => {
    const { names, queue, dlq } = await filled(type, [...times(20, body), 'twin', 'twin'])
    const sibling = `${queue}-sibling`
    await stage.channel.assertQueue(sibling)
    await stage.channel.bindQueue(sibling, 'shop', `${queue}.#`)
    await dlq.opens(22)
    expect(await dlq.scan(allowRotation)).toMatchObject({ state: 'done', counts: { succeeded: 22 } })
    const before = await dlq.messages()
    await dlq.scan(allowRotation)
    expect(await dlq.messages()).toEqual(before)
    expect(await dlq.causes()).toMatchObject([{ count: 22, message: 'Rejected by its consumer (rejected)' }])

    const [twin] = (await dlq.messages({ q: 'twin' })).items
    expect((await dlq.redrive({ select: { ids: [twin!.id] }, allowRotation })).counts.succeeded).toBe(1)
    expect((await dlq.redrive({ select: { q: 'n-7-' }, allowRotation })).counts.succeeded).toBe(1)
    const sent = await stage.drain(queue)
    expect(sent.map(({ content }) => String(content))).toEqual(['twin', body(7)])
    expect(sent[1]).toMatchObject({
      fields: { routingKey: `${queue}.created` },
      properties: { contentType: 'application/json' },
    })
    expect(sent[1]!.properties.headers).toEqual({
      tenant: 'acme',
      'x-lagwise-redrive-id': expect.any(String),
      'x-lagwise-redrive-count': '1',
      'x-lagwise-redriven-to': queue,
      'x-lagwise-original-exchange': 'shop',
    })
    await dlq.opens(20)
    expect(await dlq.redrive(all)).toMatchObject({ state: 'done', counts: { total: 20, succeeded: 20 } })
    await dlq.opens(0)
    expect(await Promise.all([queue, names.dlq, sibling].map(stage.depth))).toEqual([20, 0, 0])
  })

  test('"all" is what is there now, and two jobs send it once', async () => {
    const { names, queue, dlq } = await filled(type, times(5, body))
    const stale = await dlq.preview(all)
    await stage.channel.purgeQueue(names.dlq)
    await stage.reject(names, times(5, body, 5))
    const jobs = [await dlq.preview(all), await dlq.preview(all)]
    await Promise.all(jobs.map(({ id }) => dlq.run(id)))
    expect((await stage.drain(queue)).map(({ content }) => String(content))).toEqual(times(5, body, 5))
    expect(await dlq.run(stale.id)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('no longer in the DLQ'),
    })
  })

  test('gives up what is discarded only to the archive, from which it comes back whole', async () => {
    const { names, queue, dlq } = await filled(type, times(6, body))
    const discard = await dlq.discard({ select: { q: 'n-2-' }, reason: 'A test order', allowRotation })
    expect(discard).toMatchObject({ state: 'done', counts: { succeeded: 1 } })
    await until(async () => (await stage.depth(names.dlq)) === 5)
    expect((await dlq.restore(discard.id)).counts.succeeded).toBe(1)
    await dlq.redrive(all)
    const sent = await stage.drain(queue)
    expect(sent.map(({ content }) => String(content)).sort()).toEqual(times(6, body))
    expect(sent.map(({ properties }) => properties.headers!.tenant)).toEqual(times(6, () => 'acme'))
  })

  test('stops a re-drive whose messages come back', async () => {
    const { names, queue, dlq } = await filled(type, times(600, body))
    const { consumerTag } = await stage.channel.consume(
      queue,
      (message) => message && stage.channel.reject(message, false),
    )
    const job = await dlq.redrive({ ...all, ratePerSecond: 10 })
    expect(job).toMatchObject({ state: 'paused', reason: expect.stringContaining('came back') })
    await until(async () => (await stage.depth(names.dlq)) === 600)
    await stage.channel.cancel(consumerTag)
  })
})

test('a default quorum DLQ is not touched without consent', async () => {
  const { dlq } = await filled('quorum', times(3, body))
  expect((await lagwise.api('GET /dlqs/{id}', { id: await dlq.id() })).access.mode).toBe('rotation')
  await expect(dlq.scan()).rejects.toThrow('allowRotation')
  await expect(dlq.preview({ select: { all: true } })).rejects.toThrow('allowRotation')
  expect((await dlq.opens(3)).copy).toBeNull()
})

test("a canary's return ends its watch", async () => {
  const { queue, dlq } = await filled('classic', times(5, body))
  const { consumerTag } = await stage.channel.consume(
    queue,
    (message) => message && stage.channel.reject(message, false),
  )
  const job = await dlq.redrive({ select: { all: true }, canary: 1, watchSeconds: 3600 })
  expect(job).toMatchObject({ state: 'paused', counts: { succeeded: 1, cameBack: 1 } })
  await stage.channel.cancel(consumerTag)
})

test('new failures during a re-drive neither stop it nor join it', async () => {
  const { names, queue, dlq } = await filled('classic', times(40, body))
  const { id } = await dlq.preview({ select: { all: true }, ratePerSecond: 8 })
  await dlq.start(id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded > 0)
  for (const text of times(30, body, 40)) stage.channel.sendToQueue(names.dlq, Buffer.from(text))
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 40, cameBack: 0 } })
  expect([await stage.depth(queue), await stage.depth(names.dlq)]).toEqual([40, 30])
})

test("Spring AMQP's exchange and key lead to a queue only through the bindings", async () => {
  const { names, queue, dlq } = await filled('classic', [])
  for (const routingKey of [`${queue}.paid`, 'bound.to.nothing']) {
    const headers = {
      'x-original-exchange': 'shop',
      'x-original-routingKey': routingKey,
      'x-exception-message': 'Connection refused',
      'x-exception-stacktrace': 'java.net.ConnectException: Connection refused\n\tat com.shop.Mail.send(Mail.java:9)',
    }
    stage.channel.publish('dead', names.dlq, Buffer.from(routingKey), { headers })
  }
  await stage.channel.waitForConfirms()
  const preview = await dlq.preview({ select: { all: true } })
  expect(preview.preview).toMatchObject({ targets: [{ name: queue, count: 1 }], withoutTarget: 1, blocker: null })
  expect(await dlq.causes()).toMatchObject([{ exception: 'java.net.ConnectException', count: 2 }])
  expect(await dlq.run(preview.id)).toMatchObject({ state: 'done', counts: { succeeded: 1, failed: 1 } })
  expect(await stage.drain(queue)).toMatchObject([{ fields: { routingKey: `${queue}.paid` } }])
  expect(await stage.depth(names.dlq)).toBe(1)
})

test('a target that has gone loses nothing', async () => {
  const { names, queue, dlq } = await filled('classic', times(3, body))
  const { id } = await dlq.preview({ select: { all: true } })
  await stage.channel.deleteQueue(queue)
  expect(await dlq.run(id)).toMatchObject({ state: 'failed', counts: { succeeded: 0, failed: 3 } })
  await until(async () => (await stage.depth(names.dlq)) === 3)
})

test('a target that goes during a job is named, and the rest stay', async () => {
  const { names, queue, dlq } = await filled('classic', times(20, body))
  const { id } = await dlq.preview({ select: { all: true }, ratePerSecond: 5 })
  const ended = dlq.run(id)
  await until(async () => (await stage.depth(queue)) > 0)
  await stage.channel.deleteQueue(queue)
  const { reason, counts } = await ended
  expect(reason).toContain(`The queue ${queue} is gone.`)
  await until(async () => (await stage.depth(names.dlq)) === counts.failed)
})

test('a person can add any queue as a DLQ, dismiss one, and undo either', async () => {
  const { names, dlq } = await filled('classic', times(1, body))
  const mark = (name: string, isDlq: boolean) =>
    lagwise.api('POST /dlq-marks', { source: 'tasks', vhost: stage.vhost, name, isDlq })
  await expect(mark('nowhere', true)).rejects.toThrow('no queue called nowhere')
  await stage.channel.assertQueue('rejects')
  await mark('rejects', true)
  await dlqDriver(lagwise.api, 'rejects').id()
  const { id } = await mark(names.dlq, false)
  await until(async () => !(await dlq.find()))
  await lagwise.api('DELETE /dlq-marks/{id}', { id })
  await dlq.opens(1)
})
