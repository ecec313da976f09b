import { describe, expect, test } from 'vitest'
import { stepFlowAlerts } from '../../../lib/alerts/flow-alerts.ts'
import { createMemory, unknownReading } from '../../../lib/lag/engine.ts'
import { at, log, queue, total, watch } from '../lag/drive.ts'

/** 100 a second, with consumers that stop for a while and then run at three times that. */
const pause = (from: number, seconds: number) => (t: number) => {
  const done = Math.min(100 * t, total([0, 100], [from, 0], [from + seconds, 300])(t))
  return log(t, [[100 * t, done]], { consumers: t > from && t < from + seconds ? 0 : 1 })
}

const firedAt = (flow: ReturnType<typeof watch>, kind: string) =>
  flow.polls.find(({ firing }) => firing.includes(kind))?.second

test.each([120, 300, 900])('a deploy wakes nobody at an SLA of %d s', (slaSeconds) => {
  const flow = watch({ slaSeconds })
  flow.run(0, 1500, pause(603, Math.min(90, 0.3 * slaSeconds)))
  expect(flow.firstPage()).toBeUndefined()
})

test('dead consumers warn, then page, then breach, with one page at a time, and it all resolves', () => {
  const flow = watch()
  flow.run(0, 1800, pause(600, 400))
  expect(['no-consumers', 'sla-forecast', 'sla-breach'].map((kind) => firedAt(flow, kind))).toEqual([690, 710, 910])
  const paged = flow.polls.filter((poll) => poll.paged)
  expect(paged.at(-1)!.second - paged[0]!.second).toBe(10 * (paged.length - 1))
  expect(paged.at(-1)!.second).toBeLessThan(1050 + 120)
  expect(flow.polls.filter(({ firing }) => firing.includes('sla-forecast') && firing.includes('sla-breach'))).toEqual(
    [],
  )
  const resolved = flow.polls.flatMap(({ alerts }) => alerts.filter(({ state }) => state === 'resolved'))
  expect(resolved.map(({ kind }) => kind)).toEqual(['sla-forecast', 'no-consumers', 'sla-breach'])
})

test('without an SLA, a stop only warns', () => {
  const flow = watch({ slaSeconds: null })
  flow.run(0, 3600, (t) => log(t, [[100 * t, 100 * Math.min(t, 600)]]))
  expect(flow.everFired()).toEqual(['stalled'])
})

test('a stop that is diagnosed anew does not leave the old warning up', () => {
  const flow = watch({ slaSeconds: null })
  const sample = (t: number) => log(t, [[100 * t, 100 * Math.min(t, 100)]], { consumers: t < 500 ? 0 : 2 })
  expect(flow.run(0, 490, sample).firing).toEqual(['no-consumers'])
  expect(flow.run(500, 900, sample).firing).toEqual(['stalled'])
})

test.each([300, null])('a slow drift warns long before it pages, with an SLA of %s', (slaSeconds) => {
  const flow = watch({ slaSeconds })
  const done = total([0, 100], [600, 95], [3000, 200])
  const sample = (t: number) => log(t, [[100 * t, Math.min(done(t), 100 * t)]])
  expect(flow.run(0, 3000, sample).firing).toEqual(['rising'])
  expect(flow.run(3010, 3300, sample).firing).toEqual([])
})

test('a spike that outruns the consumers for a while is not "rising"', () => {
  const flow = watch({ slaSeconds: 600 })
  const end = total([0, 100], [1800, 400], [2100, 100])
  flow.run(0, 3600, (t) => log(t, [[end(t), Math.min(end(t), total([0, 100], [1800, 200])(t))]]))
  expect(flow.everFired()).toEqual([])
})

describe('failing', () => {
  function failWith(deadLettered: (t: number) => number) {
    const flow = watch()
    for (let t = 0; t <= 1200; t += 10) flow.see(log(t, [[100 * t, 100 * t]], { deadLettered: deadLettered(t) }))
    return flow
  }

  test('pages after two minutes over 5%, and resolves', () => {
    const flow = failWith(total([0, 0], [300, 20], [700, 0]))
    expect(flow.firstPage()).toBeGreaterThanOrEqual(420)
    expect(flow.firstPage()).toBeLessThanOrEqual(450)
    expect(flow.polls.at(-1)!.alerts).toEqual([])
  })

  test('does not page for 4%, or for one burst', () => {
    expect(failWith((t) => 4 * t).everFired()).toEqual([])
    expect(failWith((t) => (t > 300 ? 1000 : 0)).everFired()).toEqual([])
  })
})

test('silence warns only where a rule expects arrivals', () => {
  const sample = (t: number) => queue(t, 0, total([0, 1], [100, 0], [900, 1])(t), total([0, 1], [100, 0], [900, 1])(t))
  const flow = watch({}, { silentAfterSeconds: 600 })
  expect(flow.run(0, 910, sample).firing).toEqual([])
  expect(firedAt(flow, 'silent')).toBe(710)
  expect(watch().run(0, 890, sample).alerts).toEqual([])
})

describe.each([
  { name: 'a forecast', restartAt: 900, rate: 50 },
  { name: 'a breach', restartAt: 1500, rate: 50 },
  { name: 'a stop', restartAt: 800, rate: 0 },
  { name: 'a slow rise', restartAt: 2000, rate: 95 },
])('during $name', ({ restartAt, rate }) => {
  const sample = (t: number) => log(t, [[100 * t, total([0, 100], [600, rate])(t)]])

  test('a restart with a cold engine neither resolves nor fires again', () => {
    const flow = watch()
    const before = flow.run(0, restartAt, sample).alerts
    expect(before.length).toBeGreaterThan(0)
    flow.memory = createMemory()
    flow.polls.splice(0, flow.polls.length - 1)
    for (let t = restartAt + 60; t < restartAt + 250; t += 10) {
      const { alerts } = flow.see(sample(t))
      for (const { kind, firedAtMs } of before) {
        expect(alerts.find((alert) => alert.kind === kind)).toMatchObject({ state: 'firing', firedAtMs })
      }
    }
  })

  test('a blind source changes no alert', () => {
    const { alerts } = watch().run(0, restartAt, sample)
    expect(stepFlowAlerts(alerts, unknownReading(at(restartAt + 9000), 300, 'Refused'), {})).toEqual(alerts)
  })

  test.each(['end', 'committed', 'partition'] as const)('a missing %s resolves nothing', (missing) => {
    const flow = watch()
    const withCalm = (t: number) => ({
      ...sample(t),
      partitions: [...sample(t).partitions, { id: 1, end: 5n, committed: 5n }],
    })
    const { firing } = flow.run(0, restartAt, withCalm)
    const blind = flow.run(restartAt + 10, restartAt + 290, (t) => {
      const [troubled, calm] = withCalm(t).partitions
      return {
        ...sample(t),
        partitions: missing === 'partition' ? [calm!] : [{ ...troubled!, [missing]: null }, calm!],
      }
    })
    expect(blind.firing).toEqual(firing)
  })
})
