import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { until } from '../../../dev/until.ts'
import { flowId } from '../../../lib/ids.ts'
import { readSamples, stretchOf } from '../../../lib/store/history.ts'
import { LeaseLost } from '../../../lib/store/leases.ts'
import { createSnapshots } from '../../../lib/store/snapshots.ts'
import { watchSource } from '../../../lib/worker/poll.ts'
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
  expect(await readSamples(lagwise.store.db, stretchOf(snapshot, flow, 0, Date.now()))).toEqual(
    sent.map(({ sample }) => sample),
  )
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

test("a blind source's flows stay in the order of how they were last seen", async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'one', match: { group: 'at-risk' }, sla: '150s' }] })
  for (const [index, atMs] of polls(12).entries()) {
    const flows = ['at-risk', 'calm'].map((group) =>
      logFlow(group, atMs, 100 * index, group === 'calm' ? 100 * index : 0),
    )
    await lagwise.poll(atMs, { flows })
  }
  await lagwise.poll(Date.now(), REFUSED)
  const { items } = await lagwise.api('GET /flows', {})
  expect(items.map(({ lastKnown }) => lastKnown?.status)).toEqual(['at-risk', 'healthy'])
})

test('a source that nobody polls any more is blind, though its last poll was fine', async () => {
  const lagwise = await scriptedPolls()
  const atMs = Date.now() - 60_000
  await lagwise.poll(atMs, { flows: [logFlow('billing', atMs, 100, 100)] })
  expect((await lagwise.api('GET /sources', {})).items).toMatchObject([{ status: 'blind' }])
  expect(await lagwise.api('GET /flows/{id}', { id })).toMatchObject({ status: 'unknown', backlog: null })
})

test('after a restart the broker is told which flows there were, less those that a person has retired', async () => {
  const lagwise = await scriptedPolls()
  const [first, second, third] = polls(3) as [number, number, number]
  const flows = (atMs: number) => ['billing', 'shipping'].map((group) => logFlow(group, atMs, 150, 100))
  await lagwise.poll(first, { flows: flows(first) })
  await lagwise.api('PUT /flows/{id}/retired', { id })
  await lagwise.poll(second, { flows: flows(second) })
  await lagwise.crash()
  await lagwise.poll(third, REFUSED)
  await lagwise.poll(third, {})
  expect(lagwise.handed.at(-1)!.flows).toMatchObject([{ address: { group: 'shipping' } }])
  expect((await lagwise.api('GET /flows', {})).total).toBe(0)
})

test('a restart resolves nothing for a flow that cannot be read', async () => {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  for (const [index, atMs] of polls(20).entries()) {
    const flow = logFlow('billing', atMs, 100 * index, 0)
    const unseen = { ...flow, sample: { ...flow.sample, logId: '', partitions: [], problem: 'It is denied' } }
    if (index === 14) await lagwise.crash()
    await lagwise.poll(atMs, { flows: [index < 12 ? flow : unseen] })
  }
  expect((await lagwise.api('GET /flows', {})).items).toMatchObject([{ status: 'unknown' }])
  expect((await lagwise.api('GET /alerts', { kind: 'sla-breach' })).items).toMatchObject([{ state: 'firing' }])
})

test('a flow that the engine fails on is unknown for that poll, and stops no other', async () => {
  const lagwise = await scriptedPolls()
  const statuses = []
  for (const [index, atMs] of polls(2).entries()) {
    const [billing, shipping] = ['billing', 'shipping'].map((group) => logFlow(group, atMs, 100, 100))
    const members = index === 0 ? [{ id: 'm', clientId: '', host: '', partitions: null as never }] : []
    await lagwise.poll(atMs, { flows: [{ ...billing!, sample: { ...billing!.sample, members } }, shipping!] })
    statuses.push((await lagwise.api('GET /flows', { status: 'unknown' })).total)
  }
  expect(statuses).toEqual([1, 0])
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
  const times = polls(30)
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const seen: string[] = []
  for (const [index, atMs] of times.entries()) {
    vi.setSystemTime(atMs)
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

describe('a DLQ that three flows share', () => {
  /** Each flow handles 10 messages a second, and the first dead-letters some. Gives their diagnoses. */
  async function diagnoses(
    deadPerPoll: number,
    flowAt: (name: string, atMs: number, done: number, dead: number) => any,
    shares?: number[],
  ) {
    const lagwise = await scriptedPolls()
    for (const [index, atMs] of polls(20).entries()) {
      const flows = ['a', 'b', 'c'].map((name) =>
        flowAt(name, atMs, 100 * index, name === 'a' ? deadPerPoll * index : 0),
      )
      const feeds = flows.map(({ address }) => address)
      await lagwise.poll(atMs, {
        flows,
        dlqs: [{ address: { topic: 'dlq' }, depth: deadPerPoll * index, feeds, evidence: '', shares }],
      })
    }
    return (await lagwise.api('GET /flows', {})).items.map(({ diagnosis }) => diagnosis.summary)
  }
  const group = (name: string, atMs: number, done: number) => logFlow(name, atMs, done, done)
  const rejecting = (queue: string, atMs: number, done: number, dead: number) => ({
    address: { vhost: '/', queue },
    sample: {
      kind: 'queue',
      atMs,
      consumers: 1,
      ready: 0,
      unacked: 0,
      published: done,
      delivered: done,
      completed: done - dead,
      deadLetters: true,
    },
  })
  const onlyTheFirst = (percent: number) => [
    `Consumers are dead-lettering ${percent}% of their messages.`,
    ...Array(2).fill('Consumers are keeping up.'),
  ]

  test.each([9, 60])('is charged to the one that its headers or its counters name, at %i in 100', async (percent) => {
    expect(await diagnoses(percent, group, [1, 0, 0])).toEqual(onlyTheFirst(percent))
    expect(await diagnoses(percent, rejecting)).toEqual(onlyTheFirst(percent))
  })

  test('leaves none green that may be failing, where nothing names one', async () => {
    expect(await diagnoses(9, group)).toEqual(Array(3).fill(expect.stringContaining('may be dead-lettering up to 9%')))
    expect(await diagnoses(3, group)).toEqual(Array(3).fill('Consumers are keeping up.'))
  })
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

test('nor can a worker that takes its lease before it has noticed the removal', async () => {
  const { store, log } = await scriptedPolls({ sources: [] })
  const stop = new AbortController()
  const source = { name: 'removed', kafka: { brokers: [`127.0.0.1:${await freePort()}`] } }
  const watching = watchSource({ store, log, signal: stop.signal }, source, 1000, {})
  const leaseGivenUp = () => store.db.lease.count({ where: { name: 'poll:removed', token: { gt: 0 }, expiresAtMs: 0 } })
  await until(async () => (await leaseGivenUp()) || (await store.db.snapshot.count()))
  stop.abort()
  await watching
  expect([await store.db.snapshot.count(), await store.db.checkpoint.count()]).toEqual([0, 0])
})

test('dead letters that a poll could not store are not charged to their flow again', async () => {
  const lagwise = await scriptedPolls()
  for (const [index, atMs] of polls(20).entries()) {
    const flow = logFlow('billing', atMs, 100 * index, 100 * index)
    const dlq = { address: { topic: 'orders-dlt' }, depth: 2 * index, feeds: [flow.address], evidence: '' }
    if (index >= 5 && index < 19) vi.spyOn(lagwise.store, 'write').mockRejectedValueOnce(new Error('The disk is full'))
    await lagwise.poll(atMs, { flows: [flow], dlqs: [dlq] }).catch((error) => expect(error.message).toMatch(/full/))
  }
  const { snapshot, flow } = (await createSnapshots(lagwise.store).findFlow(id))!
  const samples = await readSamples(lagwise.store.db, stretchOf(snapshot, flow, 0, Date.now()))
  expect([flow.status, samples.at(-1)!.deadLettered]).toEqual(['healthy', 38])
})
