import { expect, test } from 'vitest'
import { at, queue, total, value, watch } from './drive.ts'

test('backlog is ready plus unacked', () => {
  expect(value(watch().see(queue(0, 30, 0, 0, { unacked: 12 })), 'backlog')).toBe(42)
})

test('200 a second against one 50 ms consumer', () => {
  const poll = watch().run(0, 100, (t) => queue(t, 180 * t, 200 * t, 20 * t), 5)
  expect(value(poll, 'arrivalsPerSecond')).toBe(200)
  expect(value(poll, 'drainPerSecond')).toBe(20)
  expect(value(poll, 'waitingSeconds')).toBeCloseTo(90, 1)
  expect(poll.reading.figures.waitingSeconds).toMatchObject({ method: 'queue-counters' })
  expect(poll.reading.diagnosis.nextStep).toBe('Scale from 1 to 15 consumers.')
})

test.each([60, 63, 67, 71])('catch-up follows consumers that are added at second %d', (scaledAt) => {
  const done = total([0, 20], [scaledAt, 300])
  const stale = (t: number) => 5 * Math.floor(t / 5)
  const sample = (t: number) => queue(t, 200 * stale(t) - done(stale(t)), 200 * stale(t), done(stale(t)))
  const flow = watch()
  flow.run(0, scaledAt + 70, sample, 1)
  for (const poll of flow.polls.slice(scaledAt + 40)) {
    const left = value(poll, 'backlog')! / 100
    expect(Math.abs(value(poll, 'catchUpSeconds')! / left - 1)).toBeLessThan(0.15)
  }
})

test('counters that repeat between polls give steady rates', () => {
  const flow = watch({ slaSeconds: 30 })
  const stale = (t: number) => 5 * Math.floor(t / 5)
  flow.run(0, 120, (t) => queue(t, 3, 100 * stale(t) + 3, 100 * stale(t)), 1)
  for (const poll of flow.polls.slice(30)) {
    expect([value(poll, 'arrivalsPerSecond'), value(poll, 'drainPerSecond')]).toEqual([100, 100])
  }
})

test('counters that are staler than the depth invent no traffic, and hide no stop', () => {
  const done = total([0, 100], [200, 0])
  const flow = watch()
  const poll = flow.run(10, 400, (t) => queue(t, 100 * t - done(t), 100 * (t - (t % 20 ? 9 : 0)), done(t - 7)))
  expect(value(poll, 'arrivalsPerSecond')).toBe(100)
  expect(Math.abs(value(poll, 'waitingSeconds')! - 200)).toBeLessThan(10)
  expect(flow.firstPage()).toBeLessThanOrEqual(330)
})

test.each([0.5, 1])('messages that are rejected (a share of %d) have left the queue', (share) => {
  const flow = watch({ slaSeconds: 120 })
  const poll = flow.run(0, 900, (t) => queue(t, 3000, 3000 + 100 * t, 100 * t * (1 - share)))
  expect(value(poll, 'waitingSeconds')).toBeCloseTo(30, 0)
  expect(value(poll, 'drainPerSecond')).toBeCloseTo(100)
  expect(flow.everFired()).toEqual([])
})

test('with a count of deliveries, rejects show in the rates at once', () => {
  const poll = watch().run(0, 40, (t) => queue(t, 20 * t, 30 * t, 0, { delivered: 10 * t }), 5)
  expect([value(poll, 'arrivalsPerSecond'), value(poll, 'drainPerSecond')]).toEqual([30, 10])
})

test('a queue with messages and no consumer is never healthy', () => {
  const flow = watch()
  flow.see(queue(0, 0, null, null, { consumers: 0 }))
  flow.run(1, 60, (t) => queue(t, 20 * t, 20 * t, 0, { consumers: 0 }), 1)
  expect(new Set(flow.polls.slice(1).map(({ reading }) => reading.diagnosis.code))).toEqual(new Set(['no-consumers']))
  expect(flow.polls.at(-1)!.reading.figures.waitingSeconds).toMatchObject({ low: 49, high: 70 })
})

test('expiry into a dead-letter exchange does not pass for a consumer at work', () => {
  const limits = { messageTtlMs: 60_000, deadLetters: true }
  const poll = watch().run(0, 600, (t) => queue(t, 10 * Math.min(t, 60), 10 * t, 0, limits))
  expect(value(poll, 'drainPerSecond')).toBe(0)
  expect(poll.firing).toContain('stalled')
  expect(poll.firing).not.toContain('data-loss')
})

test('a backlog that clears before its acknowledgements show is not counted as arrivals', () => {
  const poll = watch().run(0, 120, (t) => queue(t, t < 100 ? 5000 : 0, 5000, t < 105 ? 0 : 5000), 5)
  expect(value(poll, 'arrivalsPerSecond')).toBe(0)
})

test('a purge ends the wait at once, and is not capacity', () => {
  const flow = watch()
  flow.run(0, 600, (t) => queue(t, 90 * t, 100 * t, 10 * t))
  const poll = flow.see(queue(610, 300, 61_000, 6100))
  expect(value(poll, 'waitingSeconds')).toBeCloseTo(3, 0)
  const later = flow.run(620, 700, (t) => queue(t, 300 + 90 * (t - 610), 100 * t, 10 * t))
  expect(value(later, 'capacityPerSecond')).toBe(10)
  expect(flow.everFired()).not.toContain('data-loss')
})

test('messages that arrive by dead-lettering are counted, though no counter shows them', () => {
  const poll = watch().run(0, 200, (t) => queue(t, 5 * t, null, null, { consumers: 0 }))
  expect(value(poll, 'arrivalsPerSecond')).toBe(5)
  expect(value(poll, 'waitingSeconds')).toBeCloseTo(200, 0)

  const worked = watch().run(0, 200, (t) => queue(t, 5 * t, 0, 5 * t))
  expect(value(worked, 'arrivalsPerSecond')).toBe(10)
  expect(value(worked, 'waitingSeconds')).toBeCloseTo(100, 0)
})

test('counters that restart keep the wait, and give no wild rate', () => {
  const flow = watch()
  flow.run(0, 200, (t) => queue(t, 50 * t, 100 * t, 50 * t))
  const poll = flow.run(210, 300, (t) => queue(t, 50 * t, 100 * (t - 205), 50 * (t - 205)))
  expect(Math.abs(value(poll, 'waitingSeconds')! - 150)).toBeLessThanOrEqual(10)
  for (const each of flow.polls) expect(value(each, 'drainPerSecond') ?? 0).toBeLessThanOrEqual(50)
  expect(flow.polls.filter(({ second, paged }) => second > flow.firstPage()! && !paged)).toEqual([])
})

test('without counters, a steady depth is not a stall', () => {
  const flow = watch()
  const poll = flow.run(0, 900, (t) => queue(t, 5, null, null))
  expect(value(poll, 'backlog')).toBe(5)
  expect(poll.reading.figures.waitingSeconds.state).toBe('unknown')
  expect(flow.everFired()).toEqual([])
})

test('a queue that is down is unknown, not empty', () => {
  const poll = watch().see({ ...queue(0, 0, null, null), ready: null, unacked: null })
  expect(poll.reading.figures.backlog.state).toBe('unknown')
})

test('the first poll can tell the wait from the head timestamp, or from the back-fill', () => {
  const stamped = watch().see(queue(0, 500, 500, 0, { headTimestampMs: at(-7200) }))
  expect(value(stamped, 'waitingSeconds')).toBe(7200)

  const backfill = Array.from({ length: 60 }, (_, i) => ({
    atMs: at(5 * i - 300),
    depth: 250 * i,
    published: 500 * i,
    completed: 250 * i,
  }))
  const filled = watch().see(queue(0, 15_000, 30_000, 15_000, { backfill }))
  expect(value(filled, 'waitingSeconds')).toBeCloseTo(150, 0)
  expect(value(filled, 'drainPerSecond')).toBe(50)
})

test('a wait queue is not late while it holds messages for their delay', () => {
  const flow = watch({ slaSeconds: 60, holdSeconds: 300 })
  const tier = { consumers: 0, messageTtlMs: 300_000, deadLetters: true }
  const poll = flow.run(0, 1800, (t) => queue(t, 10 * Math.min(t, 300), 10 * t, 0, tier))
  expect(value(poll, 'waitingSeconds')).toBeLessThan(5)
  expect(poll.reading.status).toBe('healthy')
  expect(flow.everFired()).toEqual([])
})

test('a TTL with no dead-letter exchange is a loss ahead, and then a loss', () => {
  const flow = watch({ slaSeconds: null })
  const sample = (t: number) => queue(t, 10 * Math.min(t, 600), 10 * t, 0, { consumers: 0, messageTtlMs: 600_000 })
  const ahead = flow.run(0, 400, sample)
  expect(value(ahead, 'lossInSeconds')).toBeCloseTo(200, 0)
  expect(ahead.reading.diagnosis.code).toBe('loss-ahead')
  expect(ahead.firing).toContain('data-loss')
  const lost = flow.run(410, 1200, sample)
  expect(lost.reading.diagnosis.code).toBe('loss-suffered')
  expect(lost.firing).toEqual(['data-loss', 'no-consumers'])
})

test('a length limit is a loss ahead, and then a loss', () => {
  const flow = watch({ slaSeconds: null })
  const sample = (t: number) => queue(t, Math.min(50 * t, 30_000), 100 * t, 50 * t, { dropHeadLength: 30_000 })
  const ahead = flow.run(0, 400, sample)
  expect(value(ahead, 'lossInSeconds')).toBe(200)
  expect(ahead.firing).toContain('data-loss')
  const lost = flow.run(410, 900, sample)
  expect(lost.reading.diagnosis.summary).toMatch(/length limit destroyed/)
  expect(value(lost, 'drainPerSecond')).toBe(50)
})

test.each([
  { calmSeconds: 6, summary: /^Consumers are not keeping up: / },
  { calmSeconds: 300, summary: /because arrivals rose and they slowed down/ },
])('after $calmSeconds s of calm, a flood on slower consumers calls for more of them', ({ calmSeconds, summary }) => {
  const [published, completed] = [total([0, 40], [calmSeconds, 200]), total([0, 40], [calmSeconds, 20])]
  const sampleAt = (second: number) =>
    queue(second, published(second) - completed(second), published(second), completed(second))
  expect(watch({ slaSeconds: 120 }).run(0, calmSeconds + 90, sampleAt, 2).reading.diagnosis).toMatchObject({
    summary: expect.stringMatching(summary),
    nextStep: expect.stringMatching(/^Scale from 1 to /),
  })
})

test("slow acknowledgements do not excuse a quiet queue's next message for longer than its SLA", () => {
  const flow = watch({ slaSeconds: 20 })
  const sampleAt = (second: number) => {
    const [published, completed] = [second < 400 ? 2 : 3, Math.min(2, Math.floor(second / 40))]
    return queue(second, published - completed, published, completed)
  }
  expect(flow.run(0, 395, sampleAt, 5).paged).toBe(false)
  expect(flow.run(400, 420, sampleAt, 5).paged).toBe(true)
})

/** The broker refreshes a queue's depth and each channel's counters every 5 s, each at a moment of its own. */
const refreshed = (t: number, phase: number) => Math.max(5 * Math.floor((t - phase) / 5) + phase, 0)

test.for([
  [2, 1],
  [2, 4],
  [10, 1],
  [10, 4],
] as const)('a fast recovery invents no arrivals, and no stall after it (poll %i s, depth at %i)', ([every, phase]) => {
  const done = (t: number) => Math.max(Math.min(10 * t - 4, 1000 + 500 * Math.max(t - 400, 0)), 0)
  const depth = (t: number) => 10 * t - done(t)
  const flow = watch({ slaSeconds: 120 })
  const sample = (t: number) =>
    queue(t, depth(refreshed(t, phase)), 10 * refreshed(t, 2), done(refreshed(t, 5 - phase)))
  flow.run(10, 700, sample, every)
  const after = flow.polls.filter(({ second }) => second >= 420)
  const arrivals = after.map((poll) => value(poll, 'arrivalsPerSecond')!)
  expect(Math.min(...arrivals)).toBeGreaterThan(8)
  expect(Math.max(...arrivals)).toBeLessThan(12)
  expect(Math.max(...after.map((poll) => value(poll, 'waitingSeconds')!))).toBeLessThan(15)
  expect(after.at(-1)!.firing).toEqual([])
})

test.for([2, 10])('a purge of under a minute of traffic is neither drain nor a wait (poll %i s)', (every) => {
  const depth = (t: number) => 5 * (t < 100 ? t : t - 100)
  const flow = watch({ slaSeconds: 60 })
  flow.run(0, 160, (t) => queue(t, depth(refreshed(t, 3)), 10 * refreshed(t, 1), 5 * refreshed(t, 2)), every)
  for (const poll of flow.polls.filter(({ second }) => second > 104)) {
    expect(value(poll, 'drainPerSecond') ?? 0).toBeLessThan(8)
    expect(Math.abs(value(poll, 'waitingSeconds')! - (poll.second - 100) / 2)).toBeLessThan(7)
  }
})

test.for([60, 85])('a job that empties a queue every %i s, before its acks show, is no purge each time', (every) => {
  const done = (t: number) => Math.max(5 * (t - (t % every)) - 2, 0)
  const depth = (t: number) => 5 * t - done(t)
  const flow = watch({ slaSeconds: 150 })
  flow.run(10, 900, (t) => queue(t, depth(refreshed(t, 1)), 5 * refreshed(t, 0), done(refreshed(t, 3))), 2)
  const settled = flow.polls.filter(({ second }) => second > 500)
  expect(settled.filter(({ paged, reading }) => paged || reading.signals.sla === 'unknown').length).toBe(0)
})

test('a redelivery loop is named at every poll, though its counter moves only every 5 s', () => {
  const flow = watch({ slaSeconds: 50 })
  const sample = (t: number) => queue(t, 5 * t, 5 * t, 0, { redelivered: 20 * t })
  flow.run(0, 200, (t) => ({ ...sample(refreshed(t, 0)), atMs: at(t) }), 2)
  const codes = flow.polls.filter(({ second }) => second > 40).map(({ reading }) => reading.diagnosis.code)
  expect(new Set(codes)).toEqual(new Set(['redelivery-loop']))
})
