import { describe, expect, test } from 'vitest'
import { unknownReading } from '../../../lib/lag/engine.ts'
import { log, queue, total, value, watch } from './drive.ts'

describe('lag as time', () => {
  test('600,000 draining at 2,000/s is 5 minutes', () => {
    const poll = watch({ slaSeconds: 600 }).run(0, 60, (t) => log(t, [[720_000, 2000 * t]]))
    expect(value(poll, 'backlog')).toBe(600_000)
    expect(value(poll, 'drainPerSecond')).toBe(2000)
    expect(value(poll, 'projectedDelaySeconds')).toBe(300)
    expect(value(poll, 'catchUpSeconds')).toBe(300)
    expect(poll.reading.diagnosis.summary).toBe('The backlog is draining and clears in 5 min.')
  })

  test('100,000 and draining is no alert', () => {
    const end = (t: number) => 500 * t + (t > 100 ? 130_000 : 0)
    const done = total([0, 500], [100, 2000])
    const flow = watch()
    const sample = (t: number) => log(t, [[end(t), Math.min(end(t), done(t))]])
    expect(value(flow.run(0, 120, sample), 'backlog')).toBe(100_000)
    expect(flow.run(130, 140, sample).reading.status).toBe('draining')
    expect(flow.run(150, 400, sample).reading.status).toBe('healthy')
    expect(flow.everFired()).toEqual([])
  })

  test('5,000 and rising toward its SLA is an alert', () => {
    const done = total([0, 30], [100, 15])
    const poll = watch().run(0, 440, (t) => log(t, [[30 * t, done(t)]]))
    expect(value(poll, 'backlog')).toBe(5100)
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(170, 0)
    expect(value(poll, 'breachInSeconds')).toBeCloseTo(260, 0)
    expect(poll.reading.figures.catchUpSeconds.state).toBe('never')
    expect(poll.reading).toMatchObject({ trend: 'rising', status: 'at-risk', diagnosis: { code: 'under-capacity' } })
    expect(poll.firing).toContain('sla-forecast')
  })

  test('a stopped flow breaches in its SLA less its waiting, and never clears', () => {
    const poll = watch().run(0, 200, (t) => log(t, [[100 * t, 100 * Math.min(t, 100)]]))
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(100, 1)
    expect(value(poll, 'breachInSeconds')).toBeCloseTo(200, 1)
    expect(value(poll, 'drainPerSecond')).toBe(0)
    expect(poll.reading.figures.projectedDelaySeconds.state).toBe('never')
  })

  test('times are those of the worst partition, and counts and rates are sums', () => {
    const slow = total([0, 10], [100, 5])
    const poll = watch().run(0, 300, (t) =>
      log(t, [
        [1000 * t, 1000 * t - 50 * Math.sign(t)],
        [10 * t, slow(t)],
      ]),
    )
    expect(value(poll, 'backlog')).toBe(1050)
    expect(value(poll, 'arrivalsPerSecond')).toBeCloseTo(1010)
    expect(value(poll, 'waitingSeconds')).toBeCloseTo(100, 0)
    expect(value(poll, 'projectedDelaySeconds')).toBeCloseTo(200)
  })

  test('the capacity of a consumer that keeps up is only a lower bound', () => {
    const { reading } = watch().run(0, 200, (t) => log(t, [[100 * t, 100 * t]]))
    expect(reading.figures.capacityPerSecond).toMatchObject({ state: 'known', value: 100, high: null })
  })

  test('a backlog of which nothing is known has not waited zero seconds', () => {
    const flow = watch()
    const { reading } = flow.see(log(0, [[600_000, 0]]))
    expect(reading.figures.waitingSeconds.state).toBe('unknown')
    expect(reading.diagnosis.evidence).toEqual(['The backlog is 600,000 messages, of unknown age.'])
    expect(flow.see(log(10, [[600_000, 0]])).reading.figures.waitingSeconds).toMatchObject({ value: 10, high: null })
  })

  test('a burst on a flow that was never seen at work has no forecast, and is not healthy', () => {
    const { reading } = watch().run(0, 120, (t) => log(t, [[t < 100 ? 0 : 1_000_000, 0]]))
    const { projectedDelaySeconds, catchUpSeconds, breachInSeconds } = reading.figures
    expect([projectedDelaySeconds.state, catchUpSeconds.state, breachInSeconds.state]).toEqual(Array(3).fill('unknown'))
    expect(reading.status).toBe('unknown')
  })

  test('a queue that nobody reads is not about to catch up', () => {
    const poll = watch().run(0, 110, (t) => queue(t, t < 100 ? 0 : 5, t < 100 ? 0 : 5, 0, { consumers: 0 }))
    expect([value(poll, 'projectedDelaySeconds'), value(poll, 'catchUpSeconds')]).toEqual([null, null])
  })

  test('a backlog with no consumer says so from the first poll', () => {
    const { diagnosis } = watch().see(log(0, [[500, 100]], { consumers: 0 })).reading
    expect(diagnosis.summary).toContain('no consumer is connected')
    expect(diagnosis.nextStep).toContain('Start the consumers')
  })

  test('a blind source gives nothing but unknowns', () => {
    const reading = unknownReading(0, 300, 'Connection refused')
    expect(Object.values(reading.figures).map((figure) => figure.state)).toEqual(Array(9).fill('unknown'))
    expect(reading.status).toBe('unknown')
  })
})

describe.each([
  { poll: 1, sla: 30 },
  { poll: 10, sla: 300 },
  { poll: 60, sla: 3600 },
])('polled every $poll s with an SLA of $sla s', ({ poll, sla }) => {
  const fault = 2 * sla
  const stale = (t: number) => Math.max(0, 5 * Math.floor(t / 5) - 3)
  const brokers = {
    Kafka: (t: number, done: (t: number) => number) => log(t, [[200 * t, done(t)]]),
    RabbitMQ: (t: number, done: (t: number) => number) =>
      queue(t, 200 * stale(t) - done(stale(t)), 200 * stale(t), done(stale(t))),
  }

  describe.each(Object.entries(brokers))('on %s', (_, sample) => {
    test.each([
      { name: 'a stop', rate: 0 },
      { name: 'a tenth of the capacity needed', rate: 20 },
      { name: 'half the capacity needed', rate: 100 },
    ])('$name pages well ahead, and without a gap into the breach', ({ rate }) => {
      const breach = fault + sla / (1 - rate / 200)
      const flow = watch({ slaSeconds: sla })
      const last = flow.run(0, breach + sla, (t) => sample(t, total([0, 200], [fault, rate])), poll)
      expect(flow.firstPage()).toBeGreaterThan(fault)
      expect(flow.firstPage()).toBeLessThan(breach - sla / 4)
      expect(flow.polls.filter(({ second, paged }) => second > flow.firstPage()! && !paged)).toEqual([])
      expect(last.firing).toContain('sla-breach')
      expect(last.firing).not.toContain('sla-forecast')
    })

    test('a healthy flow stays healthy', () => {
      const flow = watch({ slaSeconds: sla })
      flow.run(0, 5 * sla, (t) => sample(t, (second) => Math.max(0, 200 * second - 20)), poll)
      expect(new Set(flow.polls.slice(20).map(({ reading }) => reading.status))).toEqual(new Set(['healthy']))
      expect(flow.everFired()).toEqual([])
    })
  })
})
