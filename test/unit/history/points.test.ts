import { expect, test } from 'vitest'
import { BUCKET_MS, DAY_MS, decodeDay, encodeDay } from '../../../lib/history/days.ts'
import { emptyPoint, markGaps, type Point, summarise } from '../../../lib/history/points.ts'

function point(atMs: number, waiting: number | null): Point {
  return { ...emptyPoint(atMs), waitingSeconds: waiting === null ? null : [waiting, waiting] }
}

test('a summary keeps both extremes, and unknown does not pull the minimum to zero', () => {
  const points = [point(0, 5), point(10, null), point(20, 900), point(100, null)]
  expect(summarise(points, 100).map((step) => step.waitingSeconds)).toEqual([[5, 900], null])
})

test('missing polls become a gap', () => {
  const points = markGaps([point(0, 1), point(10, 1), point(100, 1)], 10)
  expect(points.map(({ atMs, waitingSeconds }) => [atMs, waitingSeconds?.[0]])).toEqual([
    [0, 1],
    [10, 1],
    [20, undefined],
    [100, 1],
  ])
})

test('a day keeps extremes to within 2.5%, zero as zero, and gaps as gaps', () => {
  const day = 20_000
  const at = (bucket: number) => day * DAY_MS + bucket * BUCKET_MS
  const points = [point(at(0), 0), point(at(0) + 1, 86_400), point(at(287), 300)]
  const [first, last, ...rest] = decodeDay(day, encodeDay(day, points))
  expect(rest).toEqual([])
  expect([first!.atMs, last!.atMs]).toEqual([at(0), at(287)])
  expect(first!.waitingSeconds![0]).toBe(0)
  expect(Math.abs(first!.waitingSeconds![1] / 86_400 - 1)).toBeLessThan(0.025)
  expect(Math.abs(last!.waitingSeconds![0] / 300 - 1)).toBeLessThan(0.025)
  expect(first!.backlog).toBeNull()
})

test('folding more into a day does not move what it already held', () => {
  const once = decodeDay(
    0,
    encodeDay(
      0,
      Array.from({ length: 288 }, (_, index) => point(index * BUCKET_MS, index ** 2 / 7)),
    ),
  )
  expect(decodeDay(0, encodeDay(0, once))).toEqual(once)
})
