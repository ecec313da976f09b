import { expect, test } from 'vitest'
import { refill, slaRoom, suggestPace, waitMs } from '../../../lib/dead-letters/pace.ts'
import { unknownReading } from '../../../lib/lag/engine.ts'
import { known } from '../../../lib/lag/figure.ts'
import type { Reading } from '../../../lib/lag/reading.ts'

function reading(figures: Partial<Reading['figures']>, rest: Partial<Reading> = {}): Reading {
  const blank = unknownReading(0, 60, 'Not measured')
  return { ...blank, consumers: 2, figures: { ...blank.figures, backlog: known(500, 'counted'), ...figures }, ...rest }
}

const capacity = (value: number, high: number | null = value) => ({
  capacityPerSecond: known(value, 'measured', value, high),
})
const arriving = { arrivalsPerSecond: known(30, 'measured') }

test.each([
  ['half its SLA at its capacity, less its backlog', reading(capacity(100)), 2500],
  [
    'a cautious guess while its capacity is only a lower bound',
    reading({ ...capacity(1, null), backlog: known(0, 'counted') }),
    300,
  ],
  [
    'none once messages wait over half its SLA',
    reading({ ...capacity(100), waitingSeconds: known(31, 'measured') }),
    0,
  ],
  ['none while its backlog is unknown', unknownReading(0, 60, 'Blind'), 0],
  ['no limit without an SLA', reading({}, { slaSeconds: null }), null],
  ['no limit without consumers', reading({}, { consumers: 0 }), null],
])("a flow's room is %s", (_, flow, room) => {
  expect(slaRoom(flow)).toBe(room)
})

test.each([
  [100, [reading({ ...capacity(100), ...arriving })], { canary: 0, ratePerSecond: null }],
  [101, [reading({ ...capacity(100), ...arriving })], { canary: 10, ratePerSecond: 70 }],
  [101, [reading({ ...capacity(30, null), ...arriving })], { canary: 10, ratePerSecond: 50 }],
  [101, [reading({ ...capacity(0), ...arriving }, { consumers: 0 })], { canary: 10, ratePerSecond: 50 }],
  [101, [], { canary: 10, ratePerSecond: 50 }],
])('the pace suggested for %i (case %#)', (total, targets, pace) => {
  expect(suggestPace(total, targets)).toEqual(pace)
})

test('a rate limit saves up half a second at most, and waits for a whole message at least', () => {
  expect(refill({ tokens: 0, atMs: 0 }, 100, 60_000).tokens).toBe(50)
  expect(waitMs(refill({ tokens: 0, atMs: 0 }, 0.5, 500), 0.5)).toBe(1500)
})

test('a clock that is set back takes nothing from a rate limit', () => {
  expect(refill({ tokens: 1, atMs: 3_600_000 }, 10, 0)).toEqual({ tokens: 1, atMs: 0 })
})
