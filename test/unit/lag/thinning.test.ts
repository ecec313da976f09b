import { expect, test } from 'vitest'
import { type Arrival, createCurve, findArrival, record, size } from '../../../lib/lag/curve.ts'
import { type Census, thinIfDue } from '../../../lib/lag/thinning.ts'

const DAY = 86_400
const WEEK = 7 * DAY

/** One message a second, polled every 10 s for eight days, with a week's retention. */
function history(census: Census, commitAt: (second: number) => number) {
  const curve = createCurve(0)
  for (let second = 0; second <= 8 * DAY; second += 10) {
    record(curve, second, second)
    curve.slowest = Math.min(curve.slowest, commitAt(second))
    thinIfDue(curve, census, WEEK)
  }
  const bracketAt = (age: number) => {
    const arrival: Arrival = { at: 0, earliest: 0, latest: 0, fromTimestamps: false }
    findArrival(curve, 8 * DAY - age, arrival)
    return arrival.latest - arrival.earliest
  }
  return { points: size(curve), bracketAt }
}

test('a small source keeps every poll for a day, and 5% back to retention', () => {
  const { bracketAt } = history({ curves: 10, lagging: 0 }, (second) => second)
  expect([60, 3600, DAY - 60].map(bracketAt)).toEqual([10, 10, 10])
  for (const age of [2 * DAY, 5 * DAY, WEEK]) expect(bracketAt(age)).toBeLessThan(0.05 * age)
})

test('among 100,000 partitions, one that keeps up holds a few dozen points and still reaches retention', () => {
  const { points, bracketAt } = history({ curves: 100_000, lagging: 0 }, (second) => second)
  expect(points).toBeLessThan(40)
  expect(bracketAt(WEEK)).toBeLessThan(Infinity)
})

test('among 100,000 partitions, the few that lag keep every poll from their commit on', () => {
  const { bracketAt } = history({ curves: 100_000, lagging: 50 }, (second) => Math.min(second, 7.5 * DAY))
  expect([60, 3600, DAY / 2].map(bracketAt)).toEqual([10, 10, 10])
})

test('when 10,000 lag they share the allowance, and each keeps the poll that saw its commit', () => {
  const { points, bracketAt } = history({ curves: 100_000, lagging: 10_000 }, (second) => Math.min(second, 2 * DAY))
  expect(points).toBeLessThan(200)
  expect(bracketAt(6 * DAY)).toBe(10)
})
