import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { survey } from '../../../lib/brokers/kafka/watch/survey.ts'

const NOW_MS = 1_800_000_000_000
const DAY_MS = 86_400_000

/** Answers each lookup as a broker does: with the first record stamped at or after the time. */
function surveyLog(timestamps: number[], from: number) {
  const steps = survey(BigInt(from), BigInt(timestamps.length), NOW_MS)
  let [step, lookups] = [steps.next(), 0]
  for (; !step.done; lookups++) {
    const atMs = step.value
    const offset = timestamps.findIndex((timestamp) => timestamp >= atMs)
    step = steps.next(offset < 0 ? null : { offset: BigInt(offset), timestampMs: timestamps[offset]! })
  }
  return { points: step.value, lookups }
}

/** From a second to a month old, as often in one decade as in another. */
const age = fc.integer({ min: 3000, max: 9400 }).map((exponent) => Math.round(10 ** (exponent / 1000)))

test('every waiting record is dated to within 5% of its age, or a second', async () => {
  const property = fc.property(fc.array(age, { minLength: 1, maxLength: 300, size: 'max' }), fc.nat(), (ages, pick) => {
    const timestamps = ages.map((each) => NOW_MS - each).sort((a, b) => a - b)
    const from = pick % timestamps.length
    const points = [...surveyLog(timestamps, from).points, { atMs: NOW_MS, end: BigInt(timestamps.length) }]
    for (const [index, timestamp] of timestamps.slice(from).entries()) {
      const next = points.findIndex(({ end }) => end > from + index)
      const [earliest, latest] = [points[next - 1]!.atMs, points[next]!.atMs]
      expect(earliest < timestamp && timestamp <= latest).toBe(true)
      expect(latest - earliest).toBeLessThanOrEqual(Math.max(1000, 0.05 * (NOW_MS - timestamp)) + 2)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test('timestamps in any order, even from the future, give landmarks that rise and end by now', async () => {
  const offsets = fc.array(fc.oneof({ arbitrary: age, weight: 20 }, { arbitrary: fc.constant(-60_000), weight: 1 }), {
    minLength: 1,
  })
  const property = fc.property(offsets, fc.nat(), (ages, pick) => {
    const { points } = surveyLog(
      ages.map((each) => NOW_MS - each),
      pick % ages.length,
    )
    for (const [index, { atMs, end }] of points.entries()) {
      expect(atMs).toBeLessThanOrEqual(Math.min(NOW_MS, (points[index + 1]?.atMs ?? Infinity) - 1))
      expect(end).toBeLessThanOrEqual(points[index + 1]?.end ?? ages.length)
    }
  })
  await fc.assert(property, { seed: 2, numRuns: 500 })
})

test('a burst costs three lookups, a short backlog on a long log a few, and a day of backlog under 200', () => {
  const day = Array.from({ length: 86_400 }, (_, index) => NOW_MS - DAY_MS + index * 1000)
  expect(surveyLog(Array(100).fill(NOW_MS - DAY_MS), 40).lookups).toBeLessThanOrEqual(3)
  expect(surveyLog(day, day.length - 3).lookups).toBeLessThan(12)
  expect(surveyLog(day, 0).lookups).toBeLessThan(200)
})
