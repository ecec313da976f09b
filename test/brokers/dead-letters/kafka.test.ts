import { gzipSync } from 'node:zlib'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { readDlqFacts } from '../../../lib/store/dead-letters/dlqs.ts'
import { createSnapshots } from '../../../lib/store/snapshots.ts'
import { dlqDriver, kafkaStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

let stage: Awaited<ReturnType<typeof kafkaStage>>
let lagwise: Awaited<ReturnType<typeof startInProcess>>

beforeAll(async () => {
  stage = await kafkaStage()
  lagwise = await startInProcess({
    config: { sources: [stage.source({ mask: ['email'], traceUrl: 'https://traces.example/{traceId}' })] },
  })
})
afterAll(async () => {
  await lagwise.stop()
  await stage.close()
})

async function filled(count: number, make = springRecord) {
  const { topic, dlq } = await stage.topicWithDlq()
  await stage.send(
    dlq,
    times(count, (n) => make(topic, n)),
  )
  return { topic, name: dlq, dlq: dlqDriver(lagwise.api, dlq) }
}

const all = { select: { all: true } }

test('scan, read, re-drive by cause, id and search, and only then are none open', async () => {
  const { topic, dlq } = await filled(30, (origin, n) =>
    springRecord(
      origin,
      n,
      n % 3 === 0
        ? { error: `Cannot deserialize value at column ${n}`, value: `{"n":${n},"id":73314510714175488}` }
        : {},
    ),
  )
  const groups = [`${topic}-billing`, `${topic}-audit`]
  for (const groupId of groups) await stage.commit(groupId, topic, [0, 0])
  await until(async () => (await lagwise.api('GET /flows', { q: topic })).total === 2)
  const { id, copy } = await dlq.opens(30)
  expect(copy).toBeNull()
  expect(await dlq.messages()).toMatchObject({ items: [], scanned: false })
  expect((await lagwise.api('GET /dlqs/{id}', { id })).access.mode).toBe('in-place')
  expect(await lagwise.store.db.letterChunk.count({ where: { dlqId: id } })).toBe(0)

  expect(await dlq.scan()).toMatchObject({ state: 'done', counts: { total: 30, succeeded: 30 } })
  const causes = await dlq.causes()
  expect(causes).toMatchObject([
    {
      count: 20,
      message: 'Timed out after # ms charging order ORD-#',
      topFrame: 'com.shop.Billing.charge',
      hint: { kind: 'transient' },
    },
    { count: 10, exception: 'com.shop.PaymentException', hint: { kind: 'permanent' } },
  ])
  const found = await dlq.messages({ q: '73314510714175488', limit: 4 })
  expect(found).toMatchObject({ total: 10, totalIsExact: true })
  expect(await dlq.messages({ q: '73314510714175488', cursor: found.nextCursor! })).toMatchObject({
    total: 10,
    items: { length: 6 },
  })
  const whole = await lagwise.api('GET /dlqs/{id}/messages/{messageId}', { id, messageId: found.items[1]!.id })
  expect(whole).toMatchObject({
    origin: topic,
    originDetail: { partition: 0, offset: '6' },
    convention: 'Spring Kafka',
  })
  expect(whole.body.text).toBe('{\n  "n": 6,\n  "id": 73314510714175488\n}')

  const preview = await dlq.preview({ select: { cause: causes[0]!.id } })
  expect(preview).toMatchObject({ state: 'preview', guarantee: 'exactly-once', counts: { total: 20 } })
  expect(preview.preview!.targets).toMatchObject([{ name: topic, count: 20, otherGroups: [groups[1]] }])
  expect(preview.preview!.headersRemoved).toContainEqual({ name: 'kafka_dlt-original-topic', count: 20 })
  expect(await dlq.run(preview.id)).toMatchObject({ state: 'done', counts: { succeeded: 20, failed: 0 } })
  await dlq.opens(10)
  expect((await dlq.redrive({ select: { ids: [whole.id] } })).counts.succeeded).toBe(1)
  expect((await dlq.redrive({ select: { q: 'DESERIALIZE' } })).counts.succeeded).toBe(9)
  await dlq.scan()
  await dlq.opens(0)
  expect(await dlq.causes()).toEqual([])
  expect((await dlq.preview(all)).preview!.warnings).toMatchObject([{ code: 'nothing-selected' }])

  const records = await stage.read(topic)
  expect(records.map(({ key }) => String(key)).sort()).toEqual(times(30, (n) => `key-${n}`).sort())
  const seventh = records.find(({ key }) => String(key) === 'key-7')!
  expect([seventh.partition, String(seventh.value)]).toEqual([1, '{"n":7}'])
  expect(Object.keys(seventh.headers!)).toEqual([
    'trace',
    'x-lagwise-redrive-id',
    'x-lagwise-redrive-count',
    'x-lagwise-previous-timestamp',
  ])
  const outcomes = await lagwise.api('GET /jobs/{id}/outcomes', { id: preview.id, result: 'succeeded', limit: 1 })
  expect(outcomes).toMatchObject({ total: 20, items: [{ partition: 0, offset: '1', result: 'succeeded' }] })
  const audit = await lagwise.store.db.auditEntry.findMany({ where: { detail: { contains: preview.id } } })
  expect(audit.map(({ action }) => action)).toEqual(['redrive.preview', 'redrive.start', 'redrive.done'])
})

test('markers and aborted records are never open, and retention closes what it deletes', async () => {
  const { topic, name, dlq } = await filled(0)
  async function write(from: number, end: 'commit' | 'abort') {
    const transaction = await stage.transaction(
      name,
      times(3, (n) => springRecord(topic, 2 * n), from),
    )
    await transaction[end]()
  }
  const deleteBelow = (offset: string) =>
    stage.admin.deleteTopicRecords({ topic: name, partitions: [{ partition: 0, offset }] })
  await write(0, 'commit')
  await write(3, 'abort')
  await write(6, 'commit')
  await dlq.opens(6)
  await deleteBelow('1')
  expect((await dlq.opens(5)).copy).toBeNull()
  await dlq.scan()
  await write(9, 'commit')
  await dlq.opens(8)
  await dlq.redrive({ select: { key: 'key-2' } })
  await dlq.redrive({ select: { key: 'key-18' } })
  await deleteBelow('9')
  await dlq.opens(4)
  expect((await dlq.messages()).items.map(({ key }) => key.text)).toEqual(['key-14', 'key-16', 'key-20', 'key-22'])
})

test('"all" needs no scan, covers what has just arrived, and nothing after its preview', async () => {
  const { topic, name, dlq } = await filled(5)
  expect((await dlq.redrive(all)).counts).toMatchObject({ total: 5, succeeded: 5 })
  await stage.send(
    name,
    times(3, (n) => springRecord(topic, n), 5),
  )
  const preview = await dlq.preview(all)
  await stage.send(name, [springRecord(topic, 8)])
  expect((await dlq.run(preview.id)).counts).toMatchObject({ total: 3, succeeded: 3 })
  await dlq.opens(1)
  expect(await stage.read(topic)).toHaveLength(8)
})

test('two jobs, each started twice, send every record once and in order', async () => {
  const { topic, dlq } = await filled(4500)
  const jobs = [await dlq.preview(all), await dlq.preview(all)]
  await Promise.all([...jobs, ...jobs].map(({ id }) => dlq.start(id)))
  const ended = await Promise.all(jobs.map(({ id }) => dlq.ended(id)))
  expect(ended.map(({ state, counts }) => [state, counts.succeeded, counts.skipped]).sort()).toEqual([
    ['done', 0, 4500],
    ['done', 4500, 0],
  ])
  const keys = (await stage.read(topic)).filter(({ partition }) => partition === 1).map(({ key }) => String(key))
  expect(keys).toEqual(times(2250, (n) => `key-${2 * n + 1}`))
})

test('a rate limit holds; a job pauses, resumes and cancels with nothing lost', async () => {
  const { topic, dlq } = await filled(2000)
  const { id } = await dlq.preview({ ...all, ratePerSecond: 20 })
  const startedMs = Date.now()
  await dlq.start(id)
  await dlq.reaches(id, ({ counts }) => counts.succeeded >= 10)
  await lagwise.api('POST /jobs/{id}/pause', { id })
  const paused = await dlq.ended(id)
  expect(paused.state).toBe('paused')
  expect(paused.counts.succeeded).toBeLessThanOrEqual(1 + (20 * (Date.now() - startedMs)) / 1000)
  await lagwise.api('POST /jobs/{id}/resume', { id })
  await dlq.reaches(id, ({ counts }) => counts.succeeded > paused.counts.succeeded)
  await lagwise.api('POST /jobs/{id}/cancel', { id })
  const { state, counts } = await dlq.ended(id)
  expect(state).toBe('cancelled')
  await expect(lagwise.api('POST /jobs/{id}/resume', { id })).rejects.toThrow('is cancelled')
  expect(await stage.read(topic)).toHaveLength(counts.succeeded)
  await dlq.opens(2000 - counts.succeeded)
})

test('an unknown origin asks for a target, and null stays null', async () => {
  const { topic, name, dlq } = await filled(0)
  await stage.send(name, [
    { key: null, value: '', partition: 0 },
    { key: '', value: null, partition: 0 },
  ])
  const blocked = await dlq.preview(all)
  expect(blocked.preview).toMatchObject({ withoutTarget: 2, targets: [] })
  await expect(dlq.start(blocked.id)).rejects.toThrow('Choose a target')
  expect((await dlq.messages()).items.map(({ key, body }) => [key.format, body.format])).toEqual([
    ['null', 'empty'],
    ['empty', 'null'],
  ])
  expect(await dlq.redrive({ ...all, target: `${topic}-nowhere` })).toMatchObject({
    state: 'failed',
    counts: { failed: 2 },
  })
  await expect(dlq.redrive({ ...all, target: name })).rejects.toThrow('The target is the DLQ itself')
  await dlq.redrive({ ...all, target: topic })
  const sent = (await stage.read(topic)).map(({ key, value }) => [key?.length, value?.length])
  expect(sent).toEqual(
    expect.arrayContaining([
      [undefined, 0],
      [0, undefined],
    ]),
  )
  expect((await lagwise.api('GET /dlqs/{id}', { id: await dlq.id() })).rememberedTarget).toBe(topic)
})

test('a filter with no name is refused, and does not select everything', async () => {
  const { dlq } = await filled(1)
  for (const select of [{ header: '=acme' }, { field: ' ' }])
    await expect(dlq.preview({ select })).rejects.toThrow('Give a name')
})

test('a mistaken selection is refused in words', async () => {
  const { dlq } = await filled(1)
  await expect(dlq.preview({ select: {} })).rejects.toThrow('Choose `all`')
  await expect(dlq.preview({ select: { all: false } })).rejects.toThrow('Choose `all`')
  await expect(dlq.preview({ select: { ids: ['999999999'] } })).rejects.toThrow('no dead letter 999999999')
  await expect(dlq.preview({ select: { cause: 'nope' } })).rejects.toThrow('no cause nope')
  await expect(lagwise.api('GET /jobs/{id}', { id: 'nope' })).rejects.toThrow('no such job')
})

test('secrets are hidden from view, causes and search, and re-driven as they were', async () => {
  const value = gzipSync('{"user":{"email":"kim at home","password":"hunter2x"},"sku":"teapot"}')
  const { topic, dlq } = await filled(1, (origin, n) =>
    springRecord(origin, n, { value, error: 'Bad address kim at home', headers: { Authorization: 'opensesame' } }),
  )
  await dlq.scan()
  const { items } = await dlq.messages({ field: 'sku=teapot' })
  const target = { id: await dlq.id(), messageId: items[0]!.id }
  const whole = await lagwise.api('GET /dlqs/{id}/messages/{messageId}', target)
  expect(whole).toMatchObject({ masked: true, body: { format: 'json', note: 'Decompressed from gzip' } })
  expect(JSON.stringify([items, whole, await dlq.causes()])).not.toMatch(/kim at|hunter|opensesame/)
  for (const query of [
    { q: 'hunter' },
    { q: 'kim at' },
    { header: 'authorization=open' },
    { field: 'user.password=hunter2x' },
  ]) {
    expect((await dlq.messages(query)).total).toBe(0)
  }
  expect((await lagwise.api('POST /dlqs/{id}/messages/{messageId}/unmask', target)).body.text).toContain('hunter2x')
  expect(
    await lagwise.store.db.auditEntry.count({ where: { action: 'dlq.unmask', detail: { contains: target.id } } }),
  ).toBe(1)
  await dlq.redrive(all)
  expect((await stage.read(topic))[0]!.value).toEqual(value)
})

test('a cause that appears after the first scan is news for alerts', async () => {
  const { topic, name, dlq } = await filled(2)
  await dlq.scan()
  const facts = async () => {
    const found = await createSnapshots(lagwise.store).findDlq(await dlq.id())
    return (await readDlqFacts(lagwise.store.db, [found!.dlq])).get(found!.dlq.id)
  }
  expect(await facts()).toEqual({ open: 2, newestCause: null })
  await stage.send(name, [springRecord(topic, 2, { error: 'Unknown currency' })])
  await dlq.opens(3)
  expect((await facts())?.newestCause?.title).toBe('com.shop.PaymentException: Unknown currency')
})

test('a canary that comes back stops the job, and one that does not lets it go on', async () => {
  const { topic, name, dlq } = await filled(50)
  const { id } = await dlq.preview({ ...all, canary: 3, watchSeconds: 600 })
  await dlq.start(id)
  const watching = await dlq.reaches(id, ({ reason }) => Boolean(reason?.includes('Watching')))
  expect(watching.counts.succeeded).toBe(3)
  await lagwise.api('POST /jobs/{id}/pause', { id })
  await dlq.ended(id)
  const [canary] = await stage.read(topic)
  await stage.send(name, [springRecord(topic, 0, { headers: canary!.headers })])
  await lagwise.api('POST /jobs/{id}/resume', { id, watchSeconds: 0 })
  expect(await dlq.ended(id)).toMatchObject({
    state: 'paused',
    reason: expect.stringContaining('came back'),
    counts: { succeeded: 3, cameBack: 1 },
  })
  await lagwise.api('POST /jobs/{id}/resume', { id, canary: 5 })
  expect(await dlq.ended(id)).toMatchObject({ state: 'done', counts: { succeeded: 50 } })
  expect((await dlq.preview(all)).preview!.warnings).toContainEqual(
    expect.objectContaining({ code: 'redriven-before' }),
  )
})

async function download(id: string, query: string) {
  const headers = { authorization: `Bearer ${lagwise.token}` }
  return (await fetch(`${lagwise.url}/api/v1/dlqs/${id}/export?${query}`, { headers })).text()
}

test('exports keep every byte or escape formulas, and an id is found across DLQs', async () => {
  const trace = '4bf92f3577b34da6a3ce929d0e0e4736'
  const values = [Buffer.of(0xff, 0, 1), '=1+1,"x"', '{"password":"hunter2x"}']
  const { topic, dlq } = await filled(3, (origin, n) =>
    springRecord(origin, 2 * n, {
      value: values[n],
      headers: n === 1 ? { traceparent: `00-${trace}-00f067aa0ba902b7-01` } : {},
    }),
  )
  await dlq.scan()
  const id = await dlq.id()
  const lines = async (query: string) =>
    (await download(id, query))
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
  expect(await lines('')).toMatchObject([
    { offset: '0', origin: topic, key: { text: 'key-0' }, body: { base64: '/wAB' }, masked: false },
    { body: { text: values[1] }, masked: false },
    { body: { text: '{"password":"******"}' }, masked: true },
  ])
  expect(await lines('unmask=true&key=key-4')).toMatchObject([{ body: { text: values[2] } }])
  const csv = await download(id, 'format=csv')
  expect(csv).toContain(`"key-2","'=1+1,""x""","text"`)
  expect(csv).not.toContain('hunter')

  const { items } = await lagwise.api('GET /dead-letters', { q: trace })
  expect(items).toMatchObject([{ dlqId: id, offset: '1' }])
  const whole = await lagwise.api('GET /dlqs/{id}/messages/{messageId}', { id, messageId: items[0]!.id })
  expect(whole.traceUrl).toBe(`https://traces.example/${trace}`)
})

test('an edit is checked, shown before and after, and sent in place of the original', async () => {
  const { topic, dlq } = await filled(2, (origin, n) => springRecord(origin, n, { value: '{"n":1,' }))
  await dlq.scan()
  const select = { ids: [(await dlq.messages()).items[0]!.id] }
  await expect(dlq.preview({ ...all, edit: { body: '{}' } })).rejects.toThrow('exactly one id')
  await expect(dlq.preview({ select, edit: { body: '{"n":' } })).rejects.toThrow('has to be JSON')
  await expect(dlq.preview({ select, edit: { body: '{"pwd":"******"}' } })).rejects.toThrow('in place of a secret')
  const { id } = await dlq.redrive({ select, edit: { body: '{"n":1}', headers: { trace: null, mended: 'yes' } } })
  expect(await lagwise.api('GET /jobs/{id}/edit', { id })).toMatchObject({
    before: { body: { text: '{"n":1,' } },
    after: { body: { format: 'json' } },
  })
  const [sent] = await stage.read(topic)
  expect([String(sent!.value), sent!.headers!.trace, String(sent!.headers!.mended)]).toEqual([
    '{"n":1}',
    undefined,
    'yes',
  ])
})

test('duplicates are counted and can be left out; what is discarded can be restored once', async () => {
  const { dlq } = await filled(6, (origin, n) =>
    springRecord(origin, n, { headers: { ce_id: String(n % 4), ce_source: 'shop' } }),
  )
  expect((await dlq.preview(all)).preview!.warnings).toContainEqual({
    code: 'duplicates',
    message: expect.stringContaining('2 dead letters'),
  })
  expect((await dlq.redrive({ ...all, skipDuplicates: true })).counts.succeeded).toBe(4)
  const discard = await dlq.discard({ ...all, reason: 'Duplicates' })
  expect(discard).toMatchObject({ state: 'done', note: 'Duplicates', counts: { succeeded: 2 } })
  await dlq.opens(0)
  const restore = await dlq.restore(discard.id)
  expect((await dlq.restore(discard.id)).id).toBe(restore.id)
  await dlq.opens(2)
  expect((await dlq.messages()).items.map(({ key }) => key.text).sort()).toEqual(['key-4', 'key-5'])
})

test('a record whose key has been written since is counted, and can be left out', async () => {
  const { topic, dlq } = await filled(3, (origin, n) => springRecord(origin, 2 * n))
  const keys = ['key-0', 'key-4', 'key-2', 'other', 'key-4', 'key-0']
  await stage.send(
    topic,
    keys.map((key) => ({ key, value: 'live', partition: 0 })),
  )
  expect((await dlq.preview(all)).preview!.warnings).toContainEqual({
    code: 'superseded',
    message: expect.stringContaining('1 dead letter '),
  })
  expect((await dlq.redrive({ ...all, skipSuperseded: true })).counts.succeeded).toBe(2)
  expect((await dlq.messages()).items.map(({ key }) => key.text)).toEqual(['key-0'])
})

test('any topic can be added as a DLQ', async () => {
  const { topic } = await filled(0)
  await stage.send(topic, [{ value: 'failed' }])
  await lagwise.api('POST /dlq-marks', { source: 'events', name: topic, isDlq: true })
  await dlqDriver(lagwise.api, topic).opens(1)
})
