import { describe, expect, test, vi } from 'vitest'
import { jobEntry } from '../../../lib/access/audit-entries.ts'
import { newOrder } from '../../../lib/dead-letters/job.ts'
import { dlqId, flowId } from '../../../lib/ids.ts'
import { asText } from '../../../lib/services/incidents/markdown.ts'
import { writeAudit } from '../../../lib/store/audit.ts'
import { changeCauses } from '../../../lib/store/dead-letters/causes.ts'
import { createJob, updateJob } from '../../../lib/store/dead-letters/jobs.ts'
import { readKeptBytes } from '../../../lib/store/history-kept.ts'
import { pruneAlertsOnce } from '../../../lib/worker/alerts.ts'
import { tidyHistoryOnce } from '../../../lib/worker/tidy.ts'
import { holding, statusOf } from '../../support/access.ts'
import { alertTimeline, CHECKOUT, PUBLIC_URL, REFUSED } from '../../support/alerting.ts'

const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
const MINUTE_POLLS = { pollInterval: '1m', rules: [CHECKOUT] }

// Each test turns the clock through a hundred polls or so.
vi.setConfig({ testTimeout: 120_000 })

type Timeline = Awaited<ReturnType<typeof alertTimeline>>

const idOf = (group: string) => flowId('events', { group, topic: 'orders' })
const minutes = (t: Timeline, count: number) => t.run(count * 60, 60_000)

async function incidentOf(t: Timeline, group = 'checkout') {
  const [alert] = await t.alerts({ flowId: idOf(group), kind: 'sla-breach' })
  return t.api('GET /incidents/{id}', { id: alert!.threadId! })
}

/** Polls again after a restart, this much later, and tidies. */
async function later(t: Timeline, byMs: number, keptBytes?: number) {
  vi.setSystemTime(Date.now() + byMs)
  await t.crash()
  await minutes(t, 1)
  await tidyHistoryOnce(t.worker(), Date.now(), keptBytes)
  await pruneAlertsOnce(t.worker(), Date.now())
}

/** `checkout` stops for 20 minutes, under an SLA of five. */
async function stall(t: Timeline, meanwhile = async () => {}) {
  t.capacity(0, 'checkout')
  await minutes(t, 10)
  await meanwhile()
  await minutes(t, 10)
  t.capacity(1e6, 'checkout')
  await minutes(t, 6)
}

test('weeks later, an incident has every poll from an hour either side, and its pages; after 90 days it goes', async () => {
  const t = await alertTimeline(MINUTE_POLLS)
  t.capacity(1e6, 'checkout', 'search')
  await t.run(200 * 60, 300_000)
  await stall(t)
  await t.run(70 * 60, 120_000)
  const fresh = await incidentOf(t)
  const { from, to } = fresh.window
  const seen = async (id: string) => ({
    history: (await t.api('GET /flows/{id}/history', { id, from, to })).points,
    changes: await t.api('GET /flows/{id}/changes', { id, from, to }),
    exported: await (
      await fetch(`${t.url}/api/v1/samples?${new URLSearchParams({ ids: id, from, to })}`, {
        headers: { authorization: `Bearer ${t.token}` },
      })
    ).text(),
  })
  const then = await seen(idOf('checkout'))
  expect([Date.parse(fresh.since) - Date.parse(from), Date.parse(to) - Date.parse(fresh.resolvedAt!)]).toEqual([
    HOUR_MS,
    HOUR_MS,
  ])
  expect(then.history.length).toBeGreaterThan(60)
  expect(then.exported.trim().split('\n')).toHaveLength(then.history.filter(({ backlog }) => backlog).length)
  expect(fresh.overSla).toEqual({ seconds: 15 * 60, unknownSeconds: 0, approximate: false })
  expect(fresh.peak).toEqual({ waitingSeconds: expect.closeTo(1200, -1), backlog: 120_000 })

  await later(t, 89 * DAY_MS)
  expect(await incidentOf(t)).toEqual(fresh)
  expect(await seen(idOf('checkout'))).toEqual(then)
  expect((await seen(idOf('search'))).exported).toBe('')
  expect(await t.store.db.keptChunk.count({ where: { toMs: { lt: Date.parse(from) } } })).toBe(0)

  t.groups.delete('checkout')
  await t.run(3600, 600_000)
  expect(await incidentOf(t)).toMatchObject({ gone: true, overSla: fresh.overSla })
  expect((await t.api('GET /incidents/{id}/history', { id: fresh.id })).points).toEqual(then.history)

  await later(t, 3 * DAY_MS)
  expect(await statusOf(t.api('GET /incidents/{id}', { id: fresh.id }))).toBe(404)
  expect(await t.store.db.keptChunk.count()).toBe(0)
})

test('the timeline says what happened and who did what, and nothing of other flows', async () => {
  const t = await alertTimeline(MINUTE_POLLS)
  t.capacity(1e6, 'checkout', 'search')
  await minutes(t, 10)
  t.capacity(0, 'search')
  const skip = async (group: string) => {
    const moved = { group, topic: 'orders', partition: 0, from: '1', through: '4', dlq: null }
    const order = newOrder({ source: 'events', address: { topic: 'orders' }, allowRotation: false, skip: moved as any })
    const atMs = Date.now()
    await t.store.write(async (tx) => {
      const job = await createJob(tx, { dlqId: idOf(group), kind: 'skip', order, createdBy: 'a', createdAtMs: atMs })
      await writeAudit(tx, 'on call', atMs, jobEntry(job, 'start'))
      await updateJob(tx, job.id, { state: 'done', total: 4, succeeded: 4, queuedAtMs: atMs, finishedAtMs: atMs + 9 })
    })
  }
  await stall(t, async () => {
    for (const group of ['checkout', 'search']) {
      const [alert] = await t.alerts({ flowId: idOf(group) })
      await t.api('PUT /alerts/{id}/acknowledged', { id: alert!.id })
      await minutes(t, 1)
      const match = { flowId: idOf(group) }
      const { id } = await t.api('POST /silences', { match, duration: '2h', reason: `Mending ${group}` })
      await minutes(t, 1)
      await t.api('DELETE /silences/{id}', { id })
      await skip(group)
    }
  })

  const { events, markdown, id } = await incidentOf(t)
  expect(events.map(({ summary }) => summary)).toEqual([
    'config file created the rule checkout',
    'Critical: checkout on orders will break its SLA',
    'Warning: checkout on orders has stalled',
    'Page sent to hook',
    'Critical: checkout on orders is past its SLA',
    'admin token acknowledged it',
    'admin token silenced it for 1 min',
    'admin token ended the silence',
    'on call started the skip of 4 records on partition 0',
    'The skip of 4 records on partition 0 ended',
    'Resolved: checkout on orders has stalled',
    'Resolved: checkout on orders is past its SLA',
    'All-clear sent to hook',
  ])
  expect(markdown).toContain(`<${PUBLIC_URL}/incidents/${id}>`)
  expect(markdown).not.toContain('search')
})

test('time that a blind source hid is unknown, and a page that did not get through says so', async () => {
  const t = await alertTimeline(MINUTE_POLLS)
  t.capacity(1e6, 'checkout')
  await minutes(t, 10)
  t.hook.answer = () => ({ status: 400 })
  await stall(t, async () => {
    t.world.blind = REFUSED
    await minutes(t, 30)
    t.world.blind = null
  })

  const { overSla, markdown, events } = await incidentOf(t)
  expect(overSla).toEqual({ seconds: 15 * 60, unknownSeconds: 30 * 60, approximate: false })
  expect(markdown).toContain('**Over the SLA of 5 min:** at least 15 min. Waiting is not known for 30 min of it.')
  expect(events).toContainEqual(
    expect.objectContaining({ kind: 'not-notified', summary: 'Page not delivered to hook' }),
  )
  const [blind] = await t.alerts({ kind: 'source-blind' })
  expect(await t.api('GET /incidents/{id}', { id: blind!.threadId! })).toMatchObject({ overSla: null, peak: null })
})

test('only those who may see its flow see an incident', async () => {
  const t = await alertTimeline(MINUTE_POLLS)
  t.capacity(1e6, 'checkout')
  await minutes(t, 5)
  await stall(t)
  const { id } = await incidentOf(t)
  const statuses = async (group: string) => {
    const api = await holding(t, { role: 'viewer', match: { group } })
    return [
      await statusOf(api('GET /incidents/{id}', { id })),
      await statusOf(api('GET /incidents/{id}/history', { id })),
    ]
  }
  expect([await statuses('check*'), await statuses('search')]).toEqual([
    [200, 200],
    [404, 404],
  ])
})

test("a DLQ's new cause skips the digest and is linked to, a viewer is not told it, and the all-clear links here", async () => {
  const t = await alertTimeline(MINUTE_POLLS)
  const dlq = { address: { vhost: '/', queue: 'mail.dlq' }, depth: 7, feeds: [], evidence: 'Its name' }
  const id = dlqId('events', dlq.address)
  const links = () => t.hook.taken().map(({ alerts }) => alerts[0].generatorURL)
  t.world.dlqs = [dlq]
  await minutes(t, 1)
  const text = { exception: 'CardDeclined', rootException: null, topFrame: null, message: 'for a customer' }
  await t.store.write((tx) => changeCauses(tx, id, new Map([['c1', { text, failedAtMs: [null] }]]), 1, Date.now()))
  await minutes(t, 1)
  expect(links()).toEqual([`${PUBLIC_URL}/dlqs/${id}?cause=c1`])

  const incident = { id: (await t.alerts())[0]!.threadId! }
  const viewer = await holding(t, { role: 'viewer' })
  expect((await t.api('GET /incidents/{id}', incident)).markdown).toContain('CardDeclined')
  expect(JSON.stringify(await viewer('GET /incidents/{id}', incident))).not.toContain('CardDeclined')

  t.world.dlqs = [{ ...dlq, depth: 0 }]
  await minutes(t, 3)
  expect(links().at(-1)).toBe(`${PUBLIC_URL}/incidents/${incident.id}`)
})

describe('storage', () => {
  test('an incident that goes on for days keeps its two ends, and its later reminders for a week', async () => {
    const t = await alertTimeline({ pollInterval: '1h', rules: [CHECKOUT] })
    const hours = (count: number) => t.run(count * 3600, HOUR_MS)
    t.capacity(0, 'checkout')
    // A restart closes a chunk, which makes each of them five hours long.
    for (let chunk = 0; chunk < 10; chunk++) await hours(5).then(() => t.crash())
    t.capacity(1e9, 'checkout')
    await hours(3)
    const reminders = async () => (await incidentOf(t)).events.find(({ summary }) => /reminders/.test(summary))?.summary
    expect(await reminders()).toMatch(/^4\d reminders over/)

    await later(t, 8 * DAY_MS)
    const kept = await t.store.db.keptChunk.findMany({ orderBy: { toMs: 'asc' } })
    const holes = kept.slice(1).map(({ fromMs }, index) => (fromMs - kept[index]!.toMs) / HOUR_MS)
    expect(holes.filter((hole) => hole > 1)).toEqual([expect.toSatisfy((hole) => hole > 15)])
    expect(await reminders()).toMatch(/^2\d reminders/)
    expect((await incidentOf(t)).omissions).toHaveLength(2)
  })

  test("past its room, warnings' samples go before pages', and the time over the SLA falls back on extremes", async () => {
    const t = await alertTimeline(MINUTE_POLLS)
    t.capacity(1e6, 'checkout', 'search')
    await minutes(t, 5)
    await stall(t, async () => t.capacity(0, 'search'))
    const owners = async () => (await t.store.db.keptChunk.groupBy({ by: ['flowId'] })).map(({ flowId }) => flowId)
    await later(t, 2 * DAY_MS)
    expect(await owners()).toHaveLength(2)
    const { _sum } = await t.store.db.keptChunk.aggregate({
      where: { flowId: idOf('checkout') },
      _sum: { bytes: true },
    })

    await later(t, 2 * DAY_MS, _sum.bytes!)
    expect([await owners(), await readKeptBytes(t.store.db)]).toEqual([[idOf('checkout')], _sum.bytes])
    await later(t, 2 * DAY_MS, 0)
    expect(await owners()).toEqual([])
    expect((await incidentOf(t)).markdown).toMatch(/Over the SLA of 5 min:\*\* at least 1\d min.*five-minute extremes/)
  })
})

test.each([
  ['billing on orders.v2: 4 min (10%)', 'billing on orders.v2: 4 min (10%)'],
  ['<img src=x> **b** [a](b)', '`<img` `src=x>` `**b**` `[a](b)`'],
  [
    '@team #12 :tada: www.example.com https://example.com',
    '`@team` `#12` `:tada:` `www.example.com` `https://example.com`',
  ],
  ['a``b `', '``` a``b ``` `` ` ``'],
  ['one\n\n# two\\', 'one `#` `two\\`'],
])('%j stays text in Markdown', (text, markdown) => {
  expect(asText(text)).toBe(markdown)
})
