import { expect, test } from 'vitest'
import { BUCKET_MS, decodeDay, encodeDay, overlay } from '../../../lib/history/days.ts'
import { WORTH, worthOf } from '../../../lib/history/keeping.ts'
import { latenessOf } from '../../../lib/history/lateness.ts'
import { emptyPoint, markGaps, type Point } from '../../../lib/history/points.ts'

const HOUR_MS = 3_600_000

const poll = (second: number, waiting: number | null): Point => ({
  ...emptyPoint(second * 1000),
  waitingSeconds: waiting === null ? null : [waiting, waiting],
})
/** One every ten seconds, from `from` up to `to`. */
const polls = (from: number, to: number, waiting: number | null) =>
  Array.from({ length: (to - from) / 10 }, (_, index) => poll(from + index * 10, waiting))
const bucket = (second: number, low: number, high: number): Point => ({
  ...emptyPoint(second * 1000),
  spanMs: BUCKET_MS,
  waitingSeconds: [low, high],
})

test.each([
  ['over an hour before', 98.5, 200, null],
  ['the hour before', 99.2, 200, WORTH.pageEdge],
  ['its first hour', 100.5, 200, WORTH.pageEdge],
  ['its first twelve', 111, 200, WORTH.page],
  ['the middle of a long one', 113, 200, null],
  ['its last twelve', 189, 200, WORTH.page],
  ['the hour after', 200.9, 200, WORTH.pageEdge],
  ['over an hour after', 201.1, 200, null],
  ['the middle of one that lasts a day', 112, 124, WORTH.page],
  ['weeks into one that has not ended', 500, null, null],
])('a chunk from %s', (_, hour, endHour, worth) => {
  const chunk = { fromMs: hour * HOUR_MS, toMs: hour * HOUR_MS + BUCKET_MS }
  const page = { paged: true, sinceMs: 100 * HOUR_MS, resolvedAtMs: endHour && endHour * HOUR_MS }
  expect(worthOf(chunk, [page, { ...page, paged: false }])).toBe(worth)
  expect(worthOf(chunk, [{ ...page, paged: false }])).toBe(worth === null ? null : WORTH.warning)
})

test.each<[string, Point[], number, number, boolean?]>([
  ['seen throughout', [...polls(0, 300, 5), ...polls(300, 600, 90)], 300, 0],
  ['at the SLA, and so not over it', polls(0, 600, 60), 0, 0],
  ['with polls missing', [...polls(0, 200, 90), ...polls(500, 600, 90)], 300, 300],
  ['with one slow poll', [...polls(0, 200, 90), ...polls(220, 600, 90)], 600, 0],
  ['with waiting unknown', [...polls(0, 200, 90), ...polls(200, 600, null)], 200, 400],
  ['with no poll at all', [], 0, 600],
  ['with two polls, far apart', [poll(0, 90), poll(590, 90)], 20, 580],
  ['polled at an interval since changed', polls(0, 900, 90).filter((_, index) => index % 6 === 0), 600, 0],
  ['from extremes', [bucket(0, 70, 90), bucket(300, 5, 90)], 300, 300, true],
])('ten minutes against an SLA of one, %s', (_, points, overSeconds, unknownSeconds, approximate = false) => {
  const stretch = { fromMs: 0, toMs: 600_000, pollIntervalMs: 10_000 }
  expect(latenessOf(points, 60, stretch)).toEqual({ overSeconds, unknownSeconds, approximate })
})

test('kept polls replace their extremes, hide no spike beside them, and join up with the rest', () => {
  const kept = polls(400, 1000, 777)
  const all = [...polls(0, 400, 1), ...kept, poll(1100, 5000), ...polls(1200, 1500, 1)]
  const points = overlay(decodeDay(0, encodeDay(0, all)), kept)

  expect(points.filter(({ spanMs }) => !spanMs)).toEqual(kept)
  expect(points.filter(({ spanMs }) => spanMs).map(({ atMs, waitingSeconds }) => [atMs, waitingSeconds![1]])).toEqual([
    [0, 1],
    [990_001, expect.closeTo(5000, -2.4)],
    [1_200_000, 1],
  ])
  expect(markGaps(points, 10_000)).toEqual(points)
})
