import { describe, expect, test } from 'vitest'
import { planCapacity, planFlow } from '../../../lib/lag/capacity.ts'
import { project, projectBreachIn } from '../../../lib/lag/projection.ts'
import { formatCount, formatRate, formatSeconds } from '../../../lib/lag/words.ts'
import { log, queue, total, value, watch } from './drive.ts'

describe("Little's law", () => {
  test('2,000 a second at 40 ms needs 80 consumers, or 115 at 70%', () => {
    expect(planCapacity({ arrivalsPerSecond: 2000, processingMs: 40 })).toMatchObject({
      toKeepUp: 80,
      toHold: 115,
      cap: null,
    })
  })

  test('with 60 partitions 55 of them would idle, and there are three ways out', () => {
    expect(planCapacity({ arrivalsPerSecond: 2000, processingMs: 40, partitions: 60 })).toMatchObject({
      advised: 60,
      cap: { by: 'partitions', surplus: 55, raiseTo: 115, processingMs: expect.closeTo(21), delayGrowthPerMinute: 15 },
    })
  })

  test('5,000 a second at 30 ms needs 215', () => {
    expect(planCapacity({ arrivalsPerSecond: 5000, processingMs: 30 }).toHold).toBe(215)
  })

  test('a backlog needs more to clear within the SLA, up to the downstream limit', () => {
    const demand = { arrivalsPerSecond: 2000, processingMs: 40, backlog: 600_000, slaSeconds: 300 }
    expect(planCapacity(demand)).toMatchObject({ toClear: 160, advised: 160 })
    expect(planCapacity({ ...demand, downstreamLimit: 100 })).toMatchObject({ advised: 100, cap: { by: 'downstream' } })
  })
})

const calm = (policy = {}) => watch(policy).run(0, 200, (t) => queue(t, 0, 100 * t, 100 * t, { consumers: 4 })).reading
const behind = () => watch().run(0, 100, (t) => queue(t, 180 * t, 200 * t, 20 * t)).reading

describe("a flow's plan", () => {
  test('learns the processing time from a backlog', () => {
    expect(planFlow(behind())).toMatchObject({ processingMs: 50, toKeepUp: 10, headroom: 0.1, atMost: false })
  })

  test('is only an upper bound for consumers that have never been stretched', () => {
    expect(planFlow(calm(), { arrivalsFactor: 3 })).toMatchObject({ toKeepUp: 12, atMost: true })
  })

  test('uses a declared processing time', () => {
    const plan = planFlow(calm({ processingMs: 10 }), { arrivalsFactor: 20 })
    expect(plan).toMatchObject({ toKeepUp: 20, headroom: 0.2, atMost: false })
  })

  test('keeps its partition limit when the partitions are left out', () => {
    const { reading } = watch().run(0, 100, (t) => log(t, [[100 * t, 10 * t]]))
    expect(planFlow({ ...reading, partitions: [] })).toMatchObject({ advised: 1, cap: { limit: 1 } })
  })
})

describe('the projection', () => {
  test.each([0, 10, 60])('meets the SLA at "breach in" when consumers fall to %d a second', (rate) => {
    const poll = watch().run(0, 200, (t) => log(t, [[100 * t, total([0, 100], [100, rate])(t)]]))
    const points = project(poll.reading, { horizonSeconds: 1000 })
    expect(points[0]!.waitingSeconds).toBeCloseTo(value(poll, 'waitingSeconds')!, 2)
    expect(points.find((point) => point.waitingSeconds > 300 - 1e-6)!.inSeconds).toBeCloseTo(
      value(poll, 'breachInSeconds')!,
      2,
    )
    expect(points.at(-1)!.backlog).toBeCloseTo(value(poll, 'backlog')! + (100 - rate) * 1000)
    for (const { low, waitingSeconds, high } of points)
      expect(low <= waitingSeconds && waitingSeconds <= high).toBe(true)
  })

  test('clears when consumers are added', () => {
    const points = project(behind(), { horizonSeconds: 600, consumers: 15 })
    expect(points.find((point) => point.backlog === 0)!.inSeconds).toBe(180)
    expect(points.at(-1)!.waitingSeconds).toBe(0)
    expect(projectBreachIn(behind(), { consumers: 15 })).toBe(Infinity)
    expect(projectBreachIn(behind(), { processingMs: 2 })).toBe(Infinity)
  })

  test('shows a calm flow falling behind under more traffic', () => {
    const reading = calm({ processingMs: 10 })
    expect(projectBreachIn(reading, { arrivalsFactor: 3 })).toBe(Infinity)
    expect(projectBreachIn(reading, { arrivalsFactor: 8 })).toBe(600)
    expect(project(reading, { horizonSeconds: 60 }).at(-1)).toMatchObject({ waitingSeconds: 0, backlog: 0 })
  })

  test('restarts a flow that has lost its consumers', () => {
    const flow = watch()
    flow.run(0, 100, (t) => queue(t, 50 * t, 100 * t, 50 * t))
    const { reading } = flow.run(110, 200, (t) => queue(t, 100 * t - 5000, 100 * t, 5000, { consumers: 0 }))
    expect(project(reading, { horizonSeconds: 600, consumers: 4 }).at(-1)).toMatchObject({
      waitingSeconds: 0,
      backlog: 0,
    })
  })

  test('is not drawn before anything is known', () => {
    expect(project(watch().see(log(0, [[500, 0]])).reading, { horizonSeconds: 60 })).toEqual([])
  })
})

test('figures read as a person would say them', () => {
  expect([0, 0.44, 45, 59.7, 250, 1510, 3599.8, 11_100, 90_000, 12.4 * 86_400].map(formatSeconds)).toEqual([
    '0 s',
    '0.4 s',
    '45 s',
    '1 min',
    '4 min 10 s',
    '25 min',
    '1 h',
    '3 h 5 min',
    '1 d 1 h',
    '12 d',
  ])
  expect([formatCount(600_000), formatCount(1, 'message'), formatCount(2, 'message')]).toEqual([
    '600,000',
    '1 message',
    '2 messages',
  ])
  expect([2000, 2.54, 0.0166, 0].map(formatRate)).toEqual(['2,000/s', '2.5/s', '0.017/s', '0/s'])
})
