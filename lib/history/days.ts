import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { PbfReader, PbfWriter } from 'pbf'
import { expectFormat } from './numbers.ts'
import { CHARTED, emptyPoint, type Point, type Range, summarise } from './points.ts'

const FORMAT = 1
export const DAY_MS = 86_400_000
export const BUCKET_MS = 300_000
const BUCKETS = DAY_MS / BUCKET_MS

// Sixteen levels per doubling keep a value to within about 2%, and the step from one bucket to the next to a byte.
const LEVELS = 16

function levelOf(value: number | undefined, scale: number): number {
  return value === undefined ? 0 : 1 + Math.round(Math.log2(1 + value * scale) * LEVELS)
}

const LEVEL_VALUES = Array.from({ length: 64 * LEVELS }, (_, level) => Math.round(2 ** ((level - 1) / LEVELS) - 1))

function valueAt(level: number, scale: number): number {
  return (LEVEL_VALUES[level] ?? Number.POSITIVE_INFINITY) / scale
}

/** One UTC day of points, as each figure's extremes per five minutes: the highs as steps, then each low's distance. */
export function encodeDay(day: number, points: Point[]): Uint8Array<ArrayBuffer> {
  const buckets = new Map(summarise(points, BUCKET_MS).map((point) => [point.atMs, point]))
  const out = new PbfWriter()
  out.writeVarint(FORMAT)
  for (const [name, scale] of CHARTED) {
    const ranges = Array.from({ length: BUCKETS }, (_, index) => buckets.get(day * DAY_MS + index * BUCKET_MS)?.[name])
    const highs = ranges.map((range) => levelOf(range?.[1], scale))
    for (const [index, high] of highs.entries()) out.writeSVarint(high - (highs[index - 1] ?? 0))
    for (const [index, high] of highs.entries()) out.writeVarint(high - levelOf(ranges[index]?.[0], scale))
  }
  return deflateRawSync(out.finish())
}

/** With a longer step, the buckets that share one come as a single point, at the first of them. */
export function decodeDay(day: number, bytes: Uint8Array, stepMs = BUCKET_MS): Point[] {
  const input = new PbfReader(inflateRawSync(bytes))
  expectFormat(input, FORMAT, 'days')
  const points: Point[] = []
  const pointOfBucket: Point[] = []
  for (let atMs = day * DAY_MS; atMs < (day + 1) * DAY_MS; atMs += BUCKET_MS) {
    if (points.length === 0 || atMs % stepMs < BUCKET_MS) points.push(emptyPoint(atMs))
    pointOfBucket.push(points.at(-1) as Point)
  }
  for (const [name, scale] of CHARTED) {
    let level = 0
    const highs = pointOfBucket.map(() => {
      level += input.readSVarint()
      return level
    })
    let range: Range | null = null
    pointOfBucket.forEach((point, index) => {
      const high = highs[index] ?? 0
      const [least, most] = [valueAt(high - input.readVarint(), scale), valueAt(high, scale)]
      if (point !== pointOfBucket[index - 1]) range = null
      if (high === 0) return
      if (!range) {
        range = [least, most]
        point[name] = range
      }
      range[0] = Math.min(range[0], least)
      range[1] = Math.max(range[1], most)
    })
  }
  return points.filter((point) => CHARTED.some(([name]) => point[name]))
}

/** Polls wherever they have been kept, and five-minute extremes elsewhere. Both are oldest first, and so is the result. */
export function overlay(buckets: Point[], polls: Point[]): Point[] {
  if (buckets.length === 0) return polls
  const pollsIn = Map.groupBy(polls, ({ atMs }) => atMs - (atMs % BUCKET_MS))
  const rest = buckets.flatMap((bucket) => {
    const own = pollsIn.get(bucket.atMs) ?? []
    const [first, last] = [own[0], own.at(-1)]
    if (!first || !last) return { ...bucket, spanMs: BUCKET_MS }
    if (!peaksAbove(bucket, own)) return []
    // Its peak was in a poll that is gone, so it goes in the longer part of it that has none.
    const [beforeMs, afterMs] = [first.atMs - bucket.atMs, bucket.atMs + BUCKET_MS - last.atMs - 1]
    return beforeMs >= afterMs ? { ...bucket, spanMs: beforeMs } : { ...bucket, atMs: last.atMs + 1, spanMs: afterMs }
  })
  return [...rest, ...polls].sort((a, b) => a.atMs - b.atMs)
}

function peaksAbove(bucket: Point, polls: Point[]): boolean {
  return CHARTED.some(([name, scale]) => {
    const polled = Math.max(...polls.map((poll) => levelOf(poll[name]?.[1], scale)))
    const peak = bucket[name]?.[1]
    return peak !== undefined && (polled === 0 || peak > valueAt(polled, scale))
  })
}
