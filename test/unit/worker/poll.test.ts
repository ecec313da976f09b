import { expect, test } from 'vitest'
import { flowId } from '../../../lib/ids.ts'
import { readSamples } from '../../../lib/store/history.ts'
import { LeaseLost } from '../../../lib/store/leases.ts'
import { createSnapshots } from '../../../lib/store/snapshots.ts'
import { tidyHistoryOnce } from '../../../lib/worker/tidy.ts'
import { logFlow, scriptedPolls } from '../../support/polling.ts'

const id = flowId('events', { group: 'billing', topic: 'orders' })
const REFUSED = { code: 'refused' as const, message: 'Nothing is listening.', fix: 'Start it.' }
const HOUR_MS = 3_600_000

/** The times of `count` polls, ten seconds apart, the last of them at `lastMs`. */
const polls = (count: number, lastMs = Date.now()) =>
  Array.from({ length: count }, (_, index) => lastMs - (count - 1 - index) * 10_000)

test('every poll is in the history once, across chunks and a crash', async () => {
  const lagwise = await scriptedPolls()
  const times = polls(100)
  const sent = times.map((atMs, index) => logFlow('billing', atMs, 1000 + index * 100, 1000 + index * 90))
  for (const [index, flow] of sent.entries()) {
    if (index === 47) await lagwise.crash()
    await lagwise.poll(flow.sample.atMs, { flows: [flow] })
  }

  const { points } = await lagwise.api('GET /flows/{id}/history', { id })
  expect(points.map(({ at, backlog }) => [Date.parse(at), backlog?.[0]])).toEqual(
    times.map((atMs, index) => [atMs, index * 10]),
  )
  const { snapshot, flow } = (await createSnapshots(lagwise.store).findFlow(id))!
  expect(await readSamples(lagwise.store.db, snapshot, flow, 0, Date.now())).toEqual(sent.map(({ sample }) => sample))
})

test('a backlog keeps its age across a crash', async () => {
  const lagwise = await scriptedPolls()
  for (const [index, atMs] of polls(61).entries()) {
    if (index === 58) await lagwise.crash()
    await lagwise.poll(atMs, { flows: [logFlow('billing', atMs, 1000 + index * 100, 1000)] })
  }
  const { waitingSeconds } = await lagwise.api('GET /flows/{id}', { id })
  expect(Math.abs(waitingSeconds! - 600)).toBeLessThanOrEqual(10)
})

test('after a day, polls are folded into five-minute extremes, and after 90 they go', async () => {
  const lagwise = await scriptedPolls()
  const startMs = Math.floor(Date.now() / HOUR_MS) * HOUR_MS - 30 * HOUR_MS
  for (const [index, atMs] of polls(90, startMs + 890_000).entries()) {
    await lagwise.poll(atMs, {
      flows: [logFlow('billing', atMs, 10_000 + index * 1000, 10_000 + index * 1000 - (index === 40 ? 900 : 7))],
    })
  }
  await lagwise.crash()
  await lagwise.poll(Date.now(), { flows: [logFlow('billing', Date.now(), 200_000, 200_000)] })
  const backlogs = async () => {
    const { points } = await lagwise.api('GET /flows/{id}/history', { id, from: 'now-2d', to: 'now-1h' })
    return points.map(({ backlog }) => backlog)
  }

  await tidyHistoryOnce(lagwise.worker(), Date.now())
  expect(await backlogs()).toEqual([
    [7, 7],
    [7, expect.closeTo(900, -1.6)],
    [7, 7],
  ])
  expect(await lagwise.store.db.historyChunk.count()).toBe(0)
  await tidyHistoryOnce(lagwise.worker(), Date.now() + 91 * 24 * HOUR_MS)
  expect(await backlogs()).toEqual([])
})

test('a blind source shows unknown figures beside the last known ones and their age', async () => {
  const lagwise = await scriptedPolls()
  const [seenMs, blindMs] = polls(2) as [number, number]
  await lagwise.poll(seenMs, { flows: [logFlow('billing', seenMs, 150, 100)] })
  await lagwise.poll(blindMs, REFUSED)

  const seenAt = new Date(seenMs).toISOString()
  expect((await lagwise.api('GET /sources', {})).items).toMatchObject([
    { status: 'blind', problem: REFUSED, lastSeenAt: seenAt },
  ])
  expect((await lagwise.api('GET /flows', {})).items).toMatchObject([
    {
      status: 'unknown',
      backlog: null,
      figures: { backlog: { state: 'unknown' } },
      lastKnown: { backlog: 50 },
      sampledAt: seenAt,
    },
  ])
  expect((await lagwise.api('GET /summary', {})).flows).toMatchObject({ unknown: 1, healthy: 0 })
})

test('a source that nobody polls any more is blind, though its last poll was fine', async () => {
  const lagwise = await scriptedPolls()
  const atMs = Date.now() - 60_000
  await lagwise.poll(atMs, { flows: [logFlow('billing', atMs, 100, 100)] })
  expect((await lagwise.api('GET /sources', {})).items).toMatchObject([{ status: 'blind' }])
  expect(await lagwise.api('GET /flows/{id}', { id })).toMatchObject({ status: 'unknown', backlog: null })
})

test('a flow that goes missing as a warning appears is unknown until the warning clears, and only then gone', async () => {
  const lagwise = await scriptedPolls()
  const [first, second, third, fourth] = polls(4) as [number, number, number, number]
  const statuses = async () => (await lagwise.api('GET /flows', {})).items.map(({ status }) => status)
  await lagwise.poll(first, { flows: [logFlow('billing', first, 150, 100)] })
  await lagwise.poll(second, { warnings: [REFUSED] })
  await lagwise.crash()
  await lagwise.poll(third, { warnings: [REFUSED] })
  expect(await statuses()).toEqual(['unknown'])
  await lagwise.poll(fourth, {})
  expect(await statuses()).toEqual([])
})

test('a restart resolves nothing for a flow that could not be read, and that the new connection cannot find', async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  for (const [index, atMs] of polls(16).entries()) {
    const flow = logFlow('billing', atMs, 100 * index, 0)
    const unreadable = { ...flow, sample: { ...flow.sample, problem: 'Its coordinator is down' } }
    if (index === 14) await lagwise.crash()
    if (index < 12) await lagwise.poll(atMs, { flows: [flow] })
    else await lagwise.poll(atMs, { flows: index < 14 ? [unreadable] : [], warnings: [REFUSED] })
  }
  expect((await lagwise.api('GET /flows', {})).items).toMatchObject([{ status: 'unknown' }])
  expect((await lagwise.api('GET /alerts', { kind: 'sla-breach' })).items).toMatchObject([{ state: 'firing' }])
})

test('an unknown flow that has been excluded goes, though the warning stands', async () => {
  const lagwise = await scriptedPolls()
  const [first, second, third] = polls(3) as [number, number, number]
  await lagwise.poll(first, { flows: [logFlow('billing', first, 150, 100)] })
  await lagwise.poll(second, { warnings: [REFUSED] })
  await lagwise.crash(() => false)
  await lagwise.poll(third, { warnings: [REFUSED] })
  expect((await lagwise.api('GET /flows', {})).total).toBe(0)
})

test('a flow that a lost right has hidden stays unknown across restarts, until a person retires it', async () => {
  const lagwise = await scriptedPolls()
  const times = polls(6)
  const statuses = async () => (await lagwise.api('GET /flows', {})).items.map(({ status }) => status)
  await lagwise.poll(times[0]!, { flows: [logFlow('billing', times[0]!, 150, 100)] })
  await lagwise.poll(times[1]!, { warnings: [{ ...REFUSED, code: 'permission' }] })
  for (const atMs of times.slice(2, 5)) {
    if (atMs !== times[3]) await lagwise.crash()
    await lagwise.poll(atMs, {})
    expect(await statuses()).toEqual(['unknown'])
  }
  await lagwise.api('PUT /flows/{id}/retired', { id })
  await lagwise.poll(times[5]!, {})
  await expect(lagwise.api('GET /flows/{id}', { id })).rejects.toThrow('no such flow')
})

test('a retired flow leaves the list, and comes back by itself when it is consumed again', async () => {
  const lagwise = await scriptedPolls()
  const listed = async (retired: boolean) => (await lagwise.api('GET /flows', { retired })).total
  for (const [index, atMs] of polls(20).entries()) {
    await lagwise.poll(atMs, { flows: [logFlow('billing', atMs, 9000, 100 * Math.max(10, index))] })
    if (index === 5) await lagwise.api('PUT /flows/{id}/retired', { id })
    if (index === 5 || index === 9) expect([await listed(false), await listed(true)]).toEqual([0, 1])
  }
  expect([await listed(false), await listed(true)]).toEqual([1, 0])
  await expect(lagwise.api('PUT /flows/{id}/retired', { id })).rejects.toThrow('still being consumed')
})

test('a flow says since when it has been in trouble, across a crash, until it recovers', async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  const flow = async () => (await lagwise.api('GET /flows', {})).items[0]!
  const times = polls(30, Date.now() + 290_000)
  const seen: string[] = []
  for (const [index, atMs] of times.entries()) {
    if (index === 12) await lagwise.crash()
    await lagwise.poll(atMs, { flows: [logFlow('stuck', atMs, 100 * index, index < 15 ? 0 : 100 * index)] })
    const { status, troubledSince, sampledAt } = await flow()
    if (status !== 'late' && status !== 'at-risk') continue
    seen.push(sampledAt)
    expect(troubledSince).toBe(seen[0])
  }
  expect(seen).toContain(new Date(times[14]!).toISOString())
  expect(await flow()).toMatchObject({ status: 'healthy', troubledSince: null })
})

test('a walk through the flows gives each once, though a poll ranks them afresh on the way', async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  const groups = ['a', 'b', 'c', 'd', 'e']
  const walked: (string | undefined)[] = []
  let cursor: string | undefined
  for (const [index, atMs] of polls(12).entries()) {
    const end = 100 * index
    await lagwise.poll(atMs, { flows: groups.map((group) => logFlow(group, atMs, end, group === 'e' ? 0 : end)) })
    if (index !== 0 && index < 10) continue
    const page = await lagwise.api('GET /flows', { limit: 2, cursor })
    walked.push(...page.items.map(({ group }) => group))
    cursor = page.nextCursor ?? undefined
  }
  expect((await lagwise.api('GET /flows', {})).items[0]).toMatchObject({ group: 'e', status: 'late' })
  expect([walked, cursor]).toEqual([groups, undefined])
})

test('flows are listed worst first, and can be filtered and paged', async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  for (const [index, atMs] of polls(12).entries()) {
    const end = 100 * index
    const calm = Array.from({ length: 150 }, (_, number) =>
      logFlow(`calm-${String(number).padStart(3, '0')}`, atMs, end, end),
    )
    await lagwise.poll(atMs, { flows: [...calm, logFlow('stuck', atMs, end, 0)] })
  }
  const first = await lagwise.api('GET /flows', { limit: 100 })
  const second = await lagwise.api('GET /flows', { cursor: first.nextCursor! })
  expect(first.items.slice(0, 2)).toMatchObject([
    { group: 'stuck', status: 'late', rule: 'all' },
    { group: 'calm-000' },
  ])
  expect([first.total, second.items.length, second.items.at(-1)!.group, second.nextCursor]).toEqual([
    151,
    51,
    'calm-149',
    null,
  ])
  expect((await lagwise.api('GET /flows', { q: 'ORDERS calm-14' })).total).toBe(10)
  expect((await lagwise.api('GET /flows', { status: 'late,at-risk' })).total).toBe(1)
  expect((await lagwise.api('GET /flows', { source: 'another' })).total).toBe(0)
})

test('a flow with no lag that dead-letters half of its messages is failing', async () => {
  const lagwise = await scriptedPolls()
  for (const [index, atMs] of polls(20).entries()) {
    const flow = logFlow('billing', atMs, 100 * index, 100 * index)
    const log = { id: 'dlt', partitions: [{ id: 0, start: 0n, end: BigInt(50 * index) }] }
    const dlq = { address: { topic: 'orders-dlt' }, depth: 50 * index, feeds: [flow.address], evidence: '', log }
    await lagwise.poll(atMs, { flows: [flow], dlqs: [dlq] })
  }
  expect(await lagwise.api('GET /flows/{id}', { id })).toMatchObject({
    status: 'failing',
    chain: [
      { step: 'flow', arrivalsPerSecond: 10 },
      { step: 'dlq', name: 'orders-dlt', arrivalsPerSecond: 5 },
    ],
  })
})

test('flows that share a DLQ are not each said to be the one that fails', async () => {
  const lagwise = await scriptedPolls()
  for (const [index, atMs] of polls(20).entries()) {
    const flows = ['billing', 'shipping'].map((group) => logFlow(group, atMs, 100 * index, 100 * index))
    const dlq = {
      address: { topic: 'orders-dlt' },
      depth: 50 * index,
      feeds: flows.map(({ address }) => address),
      evidence: '',
    }
    await lagwise.poll(atMs, { flows, dlqs: [dlq] })
  }
  expect((await lagwise.api('GET /flows/{id}', { id })).diagnosis.summary).toMatch(/^This flow or another .* 25% /)
})

test('a failing flow neither turns green nor resolves while its DLQ cannot be counted', async () => {
  const lagwise = await scriptedPolls()
  for (const [index, atMs] of polls(45).entries()) {
    const flow = logFlow('billing', atMs, 100 * index, 100 * index)
    const depth = index < 22 ? 50 * index : null
    const dlq = { address: { topic: 'orders-dlt' }, depth, feeds: [flow.address], evidence: '' }
    await lagwise.poll(atMs, { flows: [flow], dlqs: [dlq] })
  }
  expect(await lagwise.api('GET /flows/{id}', { id })).toMatchObject({
    status: 'unknown',
    diagnosis: { summary: 'Consumers were dead-lettering 50% of their messages when the DLQ was last counted.' },
  })
  expect((await lagwise.api('GET /alerts', { kind: 'failing' })).items).toMatchObject([{ state: 'firing' }])
})

test('a poll under way cannot bring back a source that has been removed', async () => {
  const lagwise = await scriptedPolls({ sources: [] })
  await lagwise.api('POST /sources', { name: 'events', kafka: { brokers: ['127.0.0.1:1'] } })
  await lagwise.api('DELETE /sources/{name}', { name: 'events' })
  await expect(lagwise.poll(Date.now(), { flows: [logFlow('billing', Date.now(), 1, 1)] })).rejects.toThrow(LeaseLost)
  expect((await lagwise.api('GET /flows', {})).total).toBe(0)
})
