import { expect, test } from 'vitest'
import { createMemory, read } from '../../../lib/lag/engine.ts'
import { valueOrNull } from '../../../lib/lag/figure.ts'
import type { FlowPolicy } from '../../../lib/lag/reading.ts'
import {
  type Advised,
  adviseFlow,
  adviseGroup,
  lookBackSeconds,
  type Moment,
  replicasFor,
} from '../../../lib/lag/scaling.ts'
import { log, queue } from '../lag/drive.ts'

interface World {
  seconds: number
  arrivals(second: number): number
  consumers?: number
  /** None makes it a queue. */
  partitions?: number
  /** What all the consumers together can get done, at 100 a second each. */
  ceiling?: number
  stuckFrom?: number
  crashFrom?: number
  /** Each partition commits this seldom, and the consumers stand still for 10 s whenever their number changes. */
  commitEvery?: number
  policy?: Partial<FlowPolicy>
}

/** An autoscaler with no caution of its own: every 30 s it asks, and 20 s later it has that many consumers. */
function autoscale({ seconds, arrivals, consumers = 4, partitions = 24, ceiling = Infinity, ...world }: World) {
  const memory = createMemory()
  const lanes = Array.from({ length: partitions || 1 }, () => ({ end: 0, done: 0, committed: 0 }))
  const moments: Moment[] = []
  const polls: { second: number; asked: number | null; waiting: number }[] = []
  let asked = consumers
  let scaledAt = -Infinity
  for (let second = 0; second <= seconds; second++) {
    if (second % 30 === 20 && consumers !== asked) [consumers, scaledAt] = [asked, second]
    const paused = world.commitEvery && second < scaledAt + 10
    const running = second >= (world.crashFrom ?? Infinity) ? 0 : consumers
    const share = paused ? 0 : Math.min(ceiling, Math.min(running, partitions || Infinity) * 100) / lanes.length
    for (const [id, lane] of lanes.entries()) {
      lane.end += arrivals(second) / lanes.length
      if (id > 0 || second < (world.stuckFrom ?? Infinity)) lane.done = Math.min(lane.end, lane.done + share)
      if ((second + id) % (world.commitEvery ?? 1) === 0) lane.committed = lane.done
    }
    if (second % 10) continue
    const [end, done] = [Math.floor(lanes[0]!.end), Math.floor(lanes[0]!.done)]
    const sample = partitions
      ? log(
          second,
          lanes.map((lane) => [lane.end, lane.committed]),
          { consumers: running },
        )
      : queue(second, end - done, end, done, { consumers: running })
    const reading = read(memory, 'flow', sample, { slaSeconds: 300, ...world.policy })
    const { arrivalsPerSecond, backlog, waitingSeconds } = reading.figures
    const { atMs } = sample
    moments.push({
      atMs,
      consumers: running,
      arrivalsPerSecond: valueOrNull(arrivalsPerSecond),
      backlog: valueOrNull(backlog),
    })
    const advice = adviseFlow(
      reading,
      moments.filter((moment) => moment.atMs >= atMs - lookBackSeconds(10) * 1000),
    )
    if (second % 30 === 0 && advice.state === 'known') asked = advice.consumers
    polls.push({
      second,
      asked: advice.state === 'known' ? advice.consumers : null,
      waiting: valueOrNull(waitingSeconds) ?? 0,
    })
  }
  const known = polls.filter((poll) => poll.asked !== null) as { second: number; asked: number }[]
  return {
    most: Math.max(...known.map((poll) => poll.asked)),
    least: Math.min(...known.map((poll) => poll.asked)),
    last: known.at(-1)!.asked,
    worstWaiting: Math.max(...polls.map((poll) => poll.waiting)),
    changes: known.filter((poll, index) => index > 0 && poll.asked !== known[index - 1]!.asked),
  }
}

const surge =
  (to: number, until = Infinity) =>
  (second: number) =>
    second >= 600 && second < until ? to : 250

test.each([24, 0])('with %i partitions, it is quick up, slow down, and keeps the SLA', (partitions) => {
  const run = autoscale({ seconds: 4800, partitions, arrivals: surge(1000, 2400) })
  const first = run.changes.find(({ asked }) => asked > 4)!
  expect(first.second).toBeGreaterThan(600)
  expect(first.second).toBeLessThanOrEqual(660)
  expect(run.worstWaiting).toBeLessThan(150)
  expect(run.most).toBeGreaterThanOrEqual(15)
  expect(run.most).toBeLessThanOrEqual(20)
  expect(run.changes.find(({ second, asked }) => second > 1200 && asked < 14)!.second).toBeGreaterThan(2700)
  expect(run.changes.filter(({ second }) => second > 1500 && second < 2700)).toEqual([])
  expect(run.last).toBe(4)
})

test('consumers that keep up are left alone', () => {
  expect(autoscale({ seconds: 1800, arrivals: () => 250 })).toMatchObject({ most: 4, least: 4 })
})

test('an idle flow goes down by halves, and never to nothing', () => {
  const { changes } = autoscale({ seconds: 1800, consumers: 8, arrivals: () => 0 })
  expect(changes.map(({ asked }) => asked)).toEqual([4, 2, 1])
  expect(changes[2]!.second - changes[1]!.second).toBeGreaterThanOrEqual(300)
})

test('it stops at the partitions, and at the downstream limit', () => {
  expect(autoscale({ seconds: 1800, partitions: 6, arrivals: surge(2000) }).most).toBe(6)
  expect(autoscale({ seconds: 1800, arrivals: surge(2000), policy: { downstreamLimit: 9 } }).most).toBe(9)
})

test('a poison pill adds no consumer, whether it blocks its partition or crashes them all', () => {
  const steady = { seconds: 2400, arrivals: () => 250, policy: { slaSeconds: 300, processingMs: 10 } }
  expect(autoscale({ ...steady, stuckFrom: 600 })).toMatchObject({ most: 4, least: 4 })
  expect(autoscale({ ...steady, stuckFrom: 600, policy: {} })).toMatchObject({ most: 4, least: 4 })
  expect(autoscale({ ...steady, partitions: 0, stuckFrom: 600 }).most).toBe(4)
  expect(autoscale({ ...steady, crashFrom: 600 }).most).toBe(4)
})

test.each([200, 0])(
  'with %i partitions, a downstream-bound flow is raised once, which is how it is found out',
  (partitions) => {
    const run = autoscale({ seconds: 3600, partitions, ceiling: 400, arrivals: surge(600) })
    expect(run.most).toBeGreaterThan(4)
    expect(run.most).toBeLessThanOrEqual(12)
    expect(run.changes.filter(({ second }) => second > 750)).toEqual([])
  },
)

test('nor is it raised again while its backlog drains', () => {
  const arrivals = (second: number) => (second < 600 ? 250 : second < 1800 ? 600 : 350)
  const run = autoscale({ seconds: 3600, partitions: 200, ceiling: 400, arrivals })
  expect(run.changes.filter(({ second }) => second > 750)).toEqual([])
})

test.each([5, 30, 60])(
  'with commits %i s apart, wavering traffic and a pause at each change, it holds steady',
  (commitEvery) => {
    const waver = (second: number) => 1 + 0.15 * Math.sin(second / 23) + 0.1 * Math.sin(second / 3)
    const steady = { seconds: 3000, commitEvery, arrivals: (second: number) => 250 * waver(second) }
    expect(autoscale(steady)).toMatchObject({ most: 4, least: 4 })
    expect(autoscale({ ...steady, stuckFrom: 600 })).toMatchObject({ most: 4, least: 4 })

    const arrivals = (second: number) => surge(1000)(second) * waver(second)
    const run = autoscale({ ...steady, partitions: 48, arrivals })
    expect(run.worstWaiting).toBeLessThan(300)
    expect(run.most).toBeLessThanOrEqual(24)
    expect(run.changes.filter(({ second }) => second > 1800).length).toBeLessThanOrEqual(2)
    expect(autoscale({ ...steady, partitions: 48, arrivals, ceiling: 400 }).most).toBeLessThanOrEqual(24)
  },
)

const advised = (consumers: number, more: Partial<Advised> = {}): Advised => ({
  state: 'known',
  consumers,
  present: 4,
  reason: 'Because.',
  blocked: false,
  downstreamLimit: Infinity,
  ...more,
})
const unknown = { state: 'unknown', reason: 'Unreadable.' } as const

test.each([
  ['follows its neediest topic', [advised(2), advised(9)], 9],
  ['is not raised while a topic is stuck', [advised(4, { blocked: true }), advised(9)], 4],
  ['is not lowered while a topic is unknown', [advised(2), unknown], 4],
  ['is still raised then', [advised(9), unknown], 9],
  ['keeps to the lowest downstream limit', [advised(2, { downstreamLimit: 6 }), advised(9)], 6],
  ['is unknown when every topic is', [unknown], undefined],
])('a group %s', (_, flows, consumers) => {
  expect((adviseGroup(flows.map((advice) => ({ topic: 'orders', advice }))) as Advised).consumers).toBe(consumers)
})

test('replicas are rounded up, but not past the downstream limit', () => {
  expect(replicasFor(advised(10), 3)).toBe(4)
  expect(replicasFor(advised(10, { downstreamLimit: 10 }), 3)).toBe(3)
  expect(replicasFor(advised(2, { downstreamLimit: 2 }), 3)).toBe(1)
})
