import { describe, expect, test } from 'vitest'
import { createMemory, forget, read } from '../../../lib/lag/engine.ts'
import type { Landmarks } from '../../../lib/lag/sample.ts'
import { at, log, total, value, watch } from './drive.ts'

const HOUR = 3600
const codes = (flow: ReturnType<typeof watch>) => new Set(flow.polls.map(({ reading }) => reading.diagnosis.code))

describe('transactions', () => {
  test.each(['markers-only', 'aborted-only'] as const)('a lag that is %s is no backlog', (found) => {
    const flow = watch()
    const poll = flow.run(0, HOUR, (t) => log(t, [[101, 100, t === 20 ? { probe: { found, upTo: 101n } } : {}]]))
    expect([value(poll, 'backlog'), value(poll, 'waitingSeconds')]).toEqual([0, 0])
    expect(poll.reading.status).toBe('idle')
    expect(poll.reading.diagnosis.evidence[0]).toMatch(found === 'markers-only' ? /markers/ : /aborted/)
    expect(flow.everFired()).toEqual([])
  })

  test('a record after an old marker has waited only since it came', () => {
    const flow = watch()
    flow.run(0, HOUR, (t) => log(t, [[101, 100, { probe: { found: 'markers-only', upTo: 101n } }]]))
    expect(value(flow.see(log(HOUR + 10, [[103, 100]])), 'waitingSeconds')).toBeLessThan(10)
    expect(flow.everFired()).toEqual([])
  })

  test('a motionless lag of one that cannot be read only warns, even when more arrives', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[t + 1, t]]))
    const poll = flow.run(110, HOUR, (t) => log(t, [[101, 100, { probe: { found: 'unreadable', reason: 'denied' } }]]))
    expect(poll.reading).toMatchObject({ status: 'warning', diagnosis: { code: 'possible-marker' } })
    expect(poll.reading.figures.waitingSeconds).toMatchObject({ low: 0, high: null })
    flow.see(log(HOUR + 10, [[103, 100]]))
    expect(flow.see(log(HOUR + 20, [[103, 102]])).reading.status).toBe('healthy')
    expect(flow.everFired()).toEqual([])
  })

  test('one real stuck message pages', () => {
    const probe = { found: 'record', offset: 100n, timestampMs: at(95) } as const
    const flow = watch()
    flow.run(0, 90, (t) => log(t, [[100, 100]]))
    const poll = flow.run(100, 500, (t) => log(t, [[101, 100, t >= 120 ? { probe } : {}]]))
    expect(value(poll, 'waitingSeconds')).toBe(405)
    expect(flow.firstPage()).toBeLessThan(95 + 300 - 30)
  })

  test('an open transaction is not blamed on the consumer', () => {
    const poll = watch().run(0, 300, (t) => log(t, [[10 * t, Math.min(10 * t, 200), t > 20 ? { stable: 200n } : {}]]))
    expect(poll.reading.diagnosis.code).toBe('open-transaction')
    expect(poll.paged).toBe(true)
  })
})

describe('waiting', () => {
  test('idle and caught up is zero', () => {
    const poll = watch().run(0, 100, (t) => log(t, [[500, 500]]))
    for (const name of [
      'backlog',
      'waitingSeconds',
      'projectedDelaySeconds',
      'catchUpSeconds',
      'drainPerSecond',
    ] as const) {
      expect(value(poll, name)).toBe(0)
    }
    expect(poll.reading.status).toBe('idle')
  })

  test('climbs while an hourly batch drains, which pages only if the SLA will be missed', () => {
    const sample = (t: number) => log(t, [[t < 100 ? 0 : 60_000, Math.min(60_000, Math.max(0, 100 * (t - 95)))]])
    const roomy = watch({ slaSeconds: 900 })
    const poll = roomy.run(0, 400, sample)
    expect(poll.reading).toMatchObject({ trend: 'rising', status: 'draining' })
    expect(value(poll, 'catchUpSeconds')).toBe(295)
    roomy.run(410, HOUR, sample)
    expect(roomy.everFired()).toEqual([])

    const tight = watch({ slaSeconds: 400 })
    tight.run(0, HOUR, sample)
    expect(tight.firstPage()).toBeLessThan(200)
    expect(tight.polls.at(-1)!.firing).toEqual([])
  })

  test('a spike on a quiet topic is as old as the spike', () => {
    const flow = watch()
    flow.run(0, HOUR, (t) => log(t, [[t / 100, t / 100]]))
    expect(value(flow.see(log(HOUR + 10, [[1_000_000, 36]])), 'waitingSeconds')).toBeLessThanOrEqual(10)
  })

  test('a backlog older than the history reads "at least"', () => {
    const { reading } = watch().run(0, 60, (t) => log(t, [[1_000_000 + t, 10 * t]]))
    expect(reading.figures.waitingSeconds).toMatchObject({ value: 60, high: null })
  })

  test('a backlog three hours old reads three hours at first sight', () => {
    const landmarks: Landmarks = {
      origin: 'timestamps',
      points: [6, 2, 1].map((hours) => ({ atMs: at(-hours * HOUR), end: BigInt((10 - hours) * HOUR) })),
    }
    const poll = watch().see(log(0, [[10 * HOUR, 7 * HOUR, { landmarks }]]))
    expect(poll.reading.figures.waitingSeconds).toMatchObject({ method: 'broker-timestamps', high: 6 * HOUR })
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(3 * HOUR, -1)
    expect(poll.firing).toEqual(['sla-breach'])
  })

  test('is right to a poll for a day, and to 5% for a week', () => {
    const arrived = (t: number) => 50 * t + 200_000 * Math.sin(t / 5000) + 1000 * Math.sin(t / 100)
    const week = 7 * 24 * HOUR
    const flow = watch()
    flow.run(0, week, (t) => log(t, [[arrived(t), 0]]), 60)
    for (const [step, age] of [6 * 24 * HOUR, 50 * HOUR, 23 * HOUR, HOUR].entries()) {
      const now = week + 60 * (step + 1)
      const waiting = value(flow.see(log(now, [[arrived(now), arrived(now - age)]])), 'waitingSeconds')!
      expect(Math.abs(waiting - age)).toBeLessThan(age > 24 * HOUR ? 0.05 * age : 60)
    }
  })

  test('states its resolution', () => {
    const { figures } = watch().run(0, 100, (t) => log(t, [[1000 * t + 250, 1000 * t]])).reading
    expect(figures.waitingSeconds).toMatchObject({ low: 0, high: 10, method: 'offset-history' })
    expect(figures.waitingSeconds).toHaveProperty('value', expect.closeTo(0.25, 1))
  })

  test.each([HOUR, -HOUR])("goes by arrival when the producer's clock is off by %d s", (skew) => {
    const probe = { found: 'record', offset: 1000n, timestampMs: at(100 + skew) } as const
    const poll = watch().run(0, 200, (t) => log(t, [[10 * t, Math.min(10 * t, 1000), t > 120 ? { probe } : {}]]))
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(100, 0)
    expect(poll.reading.diagnosis.evidence.at(-1)).toMatch(/stamped 1 h/)
  })

  test('counts from the first record that compaction has left', () => {
    const probe = { found: 'record', offset: 3000n, timestampMs: at(300) } as const
    const poll = watch().run(0, 400, (t) => log(t, [[10 * t, Math.min(10 * t, 1000), t > 380 ? { probe } : {}]]))
    expect(value(poll, 'waitingSeconds')).toBe(100)
  })

  test('is exact with offsets near the largest that Kafka allows', () => {
    const base = 2n ** 63n - 1_000_000n
    const poll = watch().run(0, 100, (t) => log(t, [[base + BigInt(3 * t), base + BigInt(Math.min(3 * t, 153))]]))
    expect(value(poll, 'backlog')).toBe(147)
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(49, 0)
  })
})

describe('commit cadence', () => {
  test.each([0, 25, 55])('a consumer that commits every 60 s, at second %d, is healthy', (phase) => {
    const flow = watch({ slaSeconds: 120 })
    const lastCommit = (t: number) => 60 * Math.floor((t + 60 - phase) / 60) + phase
    const poll = flow.run(0, HOUR, (t) => log(t, [[100 * (t + 60), 100 * lastCommit(t)]]))
    expect(value(poll, 'drainPerSecond')).toBe(100)
    expect(new Set(flow.polls.slice(20).map(({ reading }) => reading.status))).toEqual(new Set(['healthy']))
    expect(flow.everFired()).toEqual([])
  })

  test('a lag that goes from 11 to 145 messages is nothing against the SLA', () => {
    const flow = watch()
    const poll = flow.run(0, 670, (t) => log(t, [[100 * t + 11 + t / 5, 100 * t]]))
    expect(poll.reading.status).toBe('healthy')
    expect(flow.everFired()).toEqual([])
  })

  test('a consumer that commits every message may still pause for half a minute', () => {
    const flow = watch()
    flow.run(0, 400, (t) => log(t, [[100 * t, t > 200 && t < 230 ? 20_000 : 100 * t]]), 1)
    expect(flow.everFired()).toEqual([])
  })

  test('a group that commits without members is judged by its progress', () => {
    const flow = watch()
    const sample = (t: number) => log(t, [[100 * t, 3000 * Math.floor(t / 30)]], { consumers: 0, groupState: 'Empty' })
    expect(flow.run(0, HOUR, sample).reading.status).toBe('healthy')
    expect(flow.everFired()).toEqual([])
    expect(codes(flow)).not.toContain('offsets-reset')
  })

  test('a job that wakes every five minutes stops paging once that is its habit, and pages when it fails to wake', () => {
    const done = (t: number) => 3000 * (Math.floor(t / 300) - 1) + Math.min(3000, 60 * (t % 300))
    const flow = watch({ slaSeconds: 900 })
    flow.run(300, 2 * HOUR, (t) => log(t, [[10 * t, done(t)]]))
    expect(flow.polls.filter(({ second, firing }) => second > 1300 && firing.length > 0)).toEqual([])
    expect(flow.run(2 * HOUR + 10, 2 * HOUR + 200, (t) => log(t, [[10 * t, done(2 * HOUR)]])).paged).toBe(true)
  })

  test('the last few messages of a batch are not taken for its pace', () => {
    // It commits on a timer, so one commit a cycle holds only the end of the run.
    const done = (t: number) => 50 * (t - (t % 120)) + (t % 120 < 30 ? -100 : -50)
    const flow = watch()
    flow.run(120, HOUR, (t) => log(t, [[50 * t, done(t)]]))
    const settled = flow.polls.filter(({ second }) => second > 900)
    expect(new Set(settled.map(({ reading, paged }) => paged || reading.status))).toEqual(new Set(['healthy']))
  })

  test('a job that comes and goes between two polls is a habit, and not a reset each time', () => {
    const flow = watch({ slaSeconds: 900 })
    flow.run(0, 2 * HOUR, (t) => log(t, [[10 * t, 10 * (t - (t % 300))]], { consumers: t === 0 ? 1 : 0 }))
    const settled = flow.polls.filter(({ second }) => second > 1300)
    expect(settled.filter(({ paged, reading }) => paged || reading.diagnosis.code === 'offsets-reset')).toEqual([])
  })

  test.each([120, 180])('a job that runs every %i s and then dies is paged before its SLA breaks', (every) => {
    const flow = watch()
    flow.run(0, HOUR + 400, (t) => log(t, [[10 * t, 10 * Math.min(t - (t % every), HOUR)]]))
    const page = flow.polls.find(({ second, paged }) => second > HOUR / 2 && paged)!
    expect(page.second - HOUR).toSatisfy((waited: number) => waited > every && waited <= 270)
  })

  test('a habit does not excuse a job that dies with old messages left', () => {
    const done = (t: number) => 1800 * (Math.floor(t / 180) - 1) + Math.min(1800, 60 * (t % 180))
    const flow = watch()
    flow.run(180, HOUR + 400, (t) => log(t, [[10 * t, done(Math.min(t, HOUR + 10))]]))
    const page = flow.polls.find(({ second, paged }) => second > HOUR / 2 && paged)!
    expect(value(page, 'waitingSeconds')).toSatisfy((waited: number) => waited > 180 && waited <= 270)
  })

  test('commits that are rarer than the SLA are no excuse', () => {
    const flow = watch()
    flow.run(0, 2 * HOUR, (t) => log(t, [[10 * t, 6000 * Math.floor(t / 600)]]))
    expect(flow.polls.at(-2)!.reading.status).toBe('late')
  })
})

describe('offsets that jump', () => {
  test('a commit read after its end offset gives no negative lag, and no alarm', () => {
    const flow = watch()
    expect(
      value(
        flow.run(0, 200, (t) => log(t, [[100 * t, 100 * t + 7]])),
        'backlog',
      ),
    ).toBe(0)
    expect(flow.polls.at(-1)!.reading.status).toBe('healthy')
  })

  test('a commit that stays beyond the end is reported', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[100 * t, 100 * t]]))
    const { diagnosis } = flow.run(110, 150, (t) => log(t, [[9000 + t, 10_000]])).reading
    expect(diagnosis).toMatchObject({ code: 'offsets-reset', summary: expect.stringContaining('past the end') })
  })

  test('a commit beyond the end does not resolve the page of a dead consumer', () => {
    const flow = watch()
    flow.run(0, 600, (t) => log(t, [[100 * t, 100 * Math.min(t, 100)]]))
    const madeAnew = (t: number, commit: number) => log(t, [[t, commit]], { logId: 'anew' })
    expect(flow.run(610, 1200, (t) => madeAnew(t, 10_000)).paged).toBe(true)
    expect(flow.run(1210, 1400, (t) => madeAnew(t, t)).paged).toBe(false)
  })

  test('a rewind is reported, dated from history, and kept out of the rates', () => {
    const flow = watch({ slaSeconds: 2 * HOUR })
    flow.run(0, 2 * HOUR, (t) => log(t, [[100 * t, 100 * t]]))
    const poll = flow.see(log(2 * HOUR + 10, [[100 * (2 * HOUR + 10), 100 * HOUR]]))
    expect(poll.reading.diagnosis.code).toBe('offsets-reset')
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(HOUR + 10, 0)
    expect(value(poll, 'drainPerSecond')).toBeNull()
    const later = flow.run(2 * HOUR + 20, 2 * HOUR + 40, (t) => log(t, [[100 * t, 100 * HOUR + 500 * (t - 2 * HOUR)]]))
    expect(value(later, 'drainPerSecond')).toBe(500)
  })

  test('a reset to the end is not taken for capacity', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[100 * t, 100 * t]]))
    flow.run(110, 600, (t) => log(t, [[100 * t, 10_000]], { consumers: 0 }))
    const poll = flow.see(log(610, [[61_000, 60_900]], { consumers: 0 }))
    expect(poll.reading.diagnosis).toMatchObject({ code: 'offsets-reset', summary: expect.stringContaining('50,900') })
    expect(poll.reading.perConsumerPerSecond).toHaveProperty('value', 100)
  })

  test('resets that leave a backlog, or follow another, are reported and kept out of the rates', () => {
    const flow = watch()
    const left = (t: number, commit: number) => log(t, [[100 * t, commit]], { consumers: 0 })
    flow.run(0, 600, (t) => log(t, [[100 * t, 50 * t]]))
    flow.run(610, 900, (t) => left(t, 30_000))
    const partway = flow.see(left(910, 50_000)).reading.diagnosis
    expect(partway).toMatchObject({ code: 'offsets-reset', summary: expect.stringContaining('20,000') })
    flow.run(920, 950, (t) => left(t, 50_000))
    flow.see(left(960, 96_000))
    flow.run(970, 1100, (t) => log(t, [[100 * t, 96_000 + 50 * (t - 960)]]))
    expect(Math.max(...flow.polls.map((poll) => value(poll, 'capacityPerSecond') ?? 0))).toBeLessThan(70)
  })

  test('what a member commits as it leaves is no reset', () => {
    const flow = watch()
    flow.run(0, 200, (t) => log(t, [[100 * t, 0]]))
    expect(flow.see(log(210, [[21_000, 21_000]], { consumers: 0 })).reading.diagnosis.code).not.toBe('offsets-reset')
  })

  test('a job that ran while Lagwise was stopped is no reset', () => {
    const flow = watch()
    flow.run(0, 200, (t) => log(t, [[100 * t, 0]], { consumers: t === 0 ? 1 : 0 }))
    expect(flow.see(log(900, [[90_000, 80_000]], { consumers: 0 })).reading.diagnosis.code).not.toBe('offsets-reset')
  })

  test('retention that passes the commit shrinks the backlog, and is a loss', () => {
    const flow = watch({ slaSeconds: null })
    const poll = flow.run(0, 900, (t) => log(t, [[10 * t, 0, { start: BigInt(Math.max(0, 10 * (t - 600))) }]]))
    expect(value(poll, 'backlog')).toBe(6000)
    expect(value(poll, 'drainPerSecond')).toBe(0)
    expect(poll.reading.diagnosis.summary).toBe('Retention destroyed up to 3,000 unprocessed messages.')
    expect(poll.firing).toContain('data-loss')
  })

  test('a topic that retention has emptied has no backlog', () => {
    const poll = watch().see(log(0, [[5_000_000, 10, { start: 5_000_000n }]]))
    expect(value(poll, 'backlog')).toBe(0)
    expect(poll.reading.diagnosis.code).toBe('loss-suffered')
  })

  test('retention that removes a last marker is no loss', () => {
    expect(watch().run(0, 50, (t) => log(t, [[101, 100, { start: 101n }]])).reading.status).toBe('idle')
  })

  test('expired offsets do not turn the whole log into backlog', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[900_000, 900_000, { start: 0n }]], { consumers: 0 }))
    const poll = flow.see(log(110, [[900_000, null, { start: 0n }]], { consumers: 0 }))
    expect(value(poll, 'backlog')).toBe(0)
    expect(poll.reading.diagnosis.summary).toMatch(/expired/)
  })

  test.each(['orders', 'orders-again'])('a topic made anew, as %s, keeps nothing of the old one', (logId) => {
    const flow = watch()
    flow.run(0, 1000, (t) => log(t, [[100 * t, 50 * t]]))
    const poll = flow.run(1010, 1100, (t) => log(t, [[10 * (t - 1005), 10 * (t - 1007)]], { logId }))
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(2, 0)
    expect(value(poll, 'arrivalsPerSecond')).toBeCloseTo(10)
    expect(poll.reading.status).toBe('healthy')
  })
})

describe('partitions', () => {
  test('one that was never committed is a bound, not a backlog', () => {
    const poll = watch().run(0, 600, (t) =>
      log(t, [
        [10 * t, 10 * t],
        [900_000, null, { start: 899_000n }],
      ]),
    )
    expect(poll.reading.figures.backlog).toMatchObject({ value: 0, high: 1000 })
    expect(poll.reading.partitions[1]).toMatchObject({ state: 'never-committed', backlog: null })
    expect(poll.firing).toEqual([])
  })

  test('one that is added, and that nobody reads, pages', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[10 * t, 10 * t]]))
    const poll = flow.run(110, 350, (t) =>
      log(t, [
        [10 * t, 10 * t],
        [t - 100, null],
      ]),
    )
    expect(value(poll, 'backlog')).toBe(250)
    expect(poll.paged).toBe(true)
  })

  test('one whose very first record is a poison pill pages', () => {
    const members = [{ id: 'm-1', clientId: 'billing', host: '/10.0.0.7', partitions: [0] }]
    expect(watch().run(0, 280, (t) => log(t, [[t, null, { start: 0n }]], { members })).paged).toBe(true)
  })

  test('one that cannot be read makes the totals unknown, and leaves the others known', () => {
    const poll = watch().run(0, 100, (t) =>
      log(t, [
        [10 * t, 10 * t],
        [null, 5, { problem: 'No leader' }],
      ]),
    )
    expect(poll.reading.figures.backlog).toEqual({ state: 'unknown', reason: '1 of 2 partitions could not be read' })
    expect(poll.reading.partitions.map(({ backlog }) => backlog)).toEqual([0, null])
    expect(poll.reading).toMatchObject({
      status: 'unknown',
      diagnosis: { evidence: expect.arrayContaining(['No leader']) },
    })
  })

  test('one that cannot be read does not hide another that is late', () => {
    const poll = watch().run(0, 500, (t) =>
      log(t, [
        [10 * t, Math.min(10 * t, 1000)],
        [null, null],
      ]),
    )
    expect(poll.reading.figures.waitingSeconds).toMatchObject({ high: null })
    expect(poll.firing).toContain('sla-breach')
  })

  test('a share group counts its own backlog, and has no partition ceiling', () => {
    const sample = (t: number) => log(t, [[10 * t + 50, 10 * t, { backlog: 7 }]], { groupType: 'share', consumers: 5 })
    const poll = watch().run(0, 100, sample)
    expect(value(poll, 'backlog')).toBe(7)
    expect(poll.reading.diagnosis.code).toBe('healthy')
  })

  test('a retry tier counts only the time past its delay', () => {
    const flow = watch({ slaSeconds: 120, holdSeconds: 600 })
    const onTime = flow.run(0, 1500, (t) => log(t, [[2 * t, Math.max(0, 2 * (t - 601))]]))
    expect(value(onTime, 'backlog')).toBe(1202)
    expect(value(onTime, 'waitingSeconds')).toBeLessThan(2)
    expect(onTime.reading.status).toBe('healthy')
    expect(flow.everFired()).toEqual([])
    const stuck = flow.run(1510, 1650, (t) => log(t, [[2 * t, 1798]]))
    expect(value(stuck, 'waitingSeconds')).toBeCloseTo(151, 0)
    expect(stuck.firing).toContain('sla-breach')
  })
})

describe('time', () => {
  test.each([HOUR, -HOUR, 45, -25])('a clock step of %d s raises no alert and does not corrupt the rates', (step) => {
    const flow = watch()
    flow.run(0, 600, (t) => log(t, [[100 * t + 100, 100 * t]]))
    flow.run(610, 900, (t) => log(t + step, [[100 * t + 100, 100 * t]]))
    for (const poll of flow.polls) {
      for (const name of ['arrivalsPerSecond', 'drainPerSecond'] as const)
        expect([null, 100]).toContain(value(poll, name))
    }
    expect(value(flow.polls.at(-1)!, 'drainPerSecond')).toBe(100)
    expect(flow.everFired()).toEqual([])
  })

  test('a clock set back does not count an earlier gap again', () => {
    const flow = watch()
    const stuck = (t: number, clock: number) => log(clock, [[1000 + 10 * t, 1000]])
    flow.see(stuck(0, 0))
    const before = value(flow.see(stuck(200, 200)), 'waitingSeconds')!
    expect(value(flow.see(stuck(210, 210 - HOUR)), 'waitingSeconds')).toBeCloseTo(before + 10, 0)
  })

  test('a commit that has not moved across a gap was stopped all through it', () => {
    const flow = watch()
    flow.run(0, 120, (t) => log(t, [[10 * t, Math.min(10 * t, 1000)]]))
    const poll = flow.see(log(HOUR, [[10 * HOUR, 1000]]))
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(HOUR - 100, 0)
    expect(poll.firing).toContain('sla-breach')
  })

  test('a fresh backlog after a gap is not dated from the start of the gap', () => {
    const flow = watch()
    flow.run(0, 100, (t) => log(t, [[500, 500]]))
    flow.see(log(HOUR, [[520, 500]]))
    flow.see(log(HOUR + 10, [[520, 520]]))
    expect(flow.everFired()).toEqual([])
  })

  test('the same sample twice changes nothing', () => {
    const flow = watch()
    const sample = (t: number) => log(t, [[100 * t, total([0, 100], [100, 50])(t)]])
    const first = flow.run(0, 300, sample)
    expect(flow.see(sample(300)).reading).toEqual(first.reading)
  })
})

test('flows on one log share its history, which goes with the last of them', () => {
  const memory = createMemory()
  const policy = { slaSeconds: 300 }
  for (let t = 0; t <= 600; t += 10) read(memory, 'first', log(t, [[10 * t, 10 * t]]), policy)
  const newcomer = read(memory, 'second', log(600, [[6000, 2000]]), policy)
  expect(newcomer.figures.waitingSeconds).toMatchObject({ value: expect.closeTo(400, 0), high: 400 })
  forget(memory, 'first')
  expect(memory.logs.size).toBe(1)
  forget(memory, 'second')
  expect(memory).toEqual(createMemory())
})

test('a backlog that grows on a topic limited by size is never called safe', () => {
  const lossIn = (more: object, perSecond: number) =>
    watch().run(0, 300, (second) => log(second, [[100 * second, perSecond * second]], more)).reading.figures
      .lossInSeconds
  expect(lossIn({ retentionMs: null }, 50).state).toBe('never')
  expect(lossIn({ retentionMs: null, limitedBySize: true }, 100).state).toBe('never')
  expect(lossIn({ retentionMs: null, limitedBySize: true }, 50).state).toBe('unknown')
  expect(lossIn({ retentionMs: HOUR * 1000, limitedBySize: true }, 50)).toMatchObject({ state: 'known', low: 0 })
})

test('a limit by size that has been measured is forecast, and pages once half of it is used', () => {
  // It keeps 20 minutes of arrivals, far less than a week, and the consumer stops after 5.
  const more = { retentionMs: 168 * HOUR * 1000, limitedBySize: true, messagesKept: 120_000 }
  const flow = watch({ slaSeconds: null })
  const last = flow.run(0, 1200, (second) => log(second, [[100 * second, 100 * Math.min(second, 300)]], more))
  expect(last.reading.figures.lossInSeconds).toMatchObject({ value: 300, high: null })
  expect([flow.firstPage(), last.reading.diagnosis.code]).toEqual([900, 'loss-ahead'])
  const slow = watch().run(0, 300, (second) => log(second, [[100 * second, 50 * second]], more))
  expect(value(slow, 'lossInSeconds')).toBe(2100)
})

test.each([
  [60, 15],
  [120, 30],
])('a crash loop of %i s that works for %i s is not taken to be draining', (period, working) => {
  const done = (second: number) =>
    second < 600
      ? 50 * second
      : 30_000 + 100 * (Math.floor((second - 600) / period) * working + Math.min((second - 600) % period, working))
  const flow = watch()
  flow.run(0, 1800, (second) => log(second, [[50 * second, Math.min(done(second), 50 * second)]]))
  const later = flow.polls.filter(({ second }) => second > 1100)
  expect(later.filter(({ reading }) => reading.diagnosis.code === 'absorbing-spike')).toEqual([])
  // The breach comes after 1,100 s.
  expect(flow.firstPage()).toBeLessThan(1000)
})

test('a wait that counts from past a possible marker reads "at least"', () => {
  const last = watch().run(0, 400, (second) => log(second, [[second < 20 ? 5 : second < 200 ? 6 : 7, 5]]))
  expect(last.reading.figures.waitingSeconds).toMatchObject({ state: 'known', high: null })
})

test('a client that commits its last offset is caught up one short, only if its rule says so', () => {
  const probe = { found: 'record', offset: 99n, timestampMs: at(0) } as const
  const idle = (commitsLastOffset: boolean, end: number) =>
    watch({ commitsLastOffset }).run(0, 600, (second) => log(second, [[end, 99, { probe }]]))
  expect(idle(false, 100).paged).toBe(true)
  expect([value(idle(true, 100), 'backlog'), idle(true, 100).firing]).toEqual([0, []])
  const stuck = watch({ commitsLastOffset: true }).run(0, 600, (second) => log(second, [[second < 20 ? 100 : 102, 99]]))
  expect([value(stuck, 'backlog'), stuck.paged]).toEqual([2, true])
})
