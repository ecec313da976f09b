import { PbfReader, type PbfWriter } from 'pbf'
import { valueOrNull } from '../lag/figure.ts'
import type { Reading } from '../lag/reading.ts'
import { Clock, expectFormat, fromStored, RATE_SCALE, SECONDS_SCALE, toStored } from './numbers.ts'

const FORMAT = 1

/** The figures that are charted, with the precision that each is stored at. */
export const CHARTED = [
  ['waitingSeconds', SECONDS_SCALE],
  ['backlog', 1],
  ['arrivalsPerSecond', RATE_SCALE],
  ['drainPerSecond', RATE_SCALE],
] as const

export type Range = [min: number, max: number]

/** A flow's figures over one poll, or over several. `spanMs` is set where the polls are gone, and these are all that is left. */
export type Point = { atMs: number; spanMs?: number } & Record<(typeof CHARTED)[number][0], Range | null>

export function emptyPoint(atMs: number): Point {
  return { atMs, waitingSeconds: null, backlog: null, arrivalsPerSecond: null, drainPerSecond: null }
}

/** Writes each figure as its step from the last poll's. */
export class PointEncoder {
  readonly #clock = new Clock()
  readonly #out: PbfWriter
  readonly #last = CHARTED.map(() => 0)

  constructor(out: PbfWriter) {
    this.#out = out
    out.writeVarint(FORMAT)
  }

  append(reading: Reading): void {
    this.#clock.write(this.#out, reading.atMs)
    for (const [index, [name, scale]] of CHARTED.entries()) {
      const stored = toStored(valueOrNull(reading.figures[name]), scale)
      this.#out.writeSVarint(stored - (this.#last[index] ?? 0))
      this.#last[index] = stored
    }
  }
}

export function decodePoints(bytes: Uint8Array): Point[] {
  const input = new PbfReader(bytes)
  expectFormat(input, FORMAT, 'points')
  const clock = new Clock()
  const points: Point[] = []
  const last = CHARTED.map(() => 0)
  while (input.pos < input.length) {
    const point = emptyPoint(clock.read(input))
    for (const [index, [name, scale]] of CHARTED.entries()) {
      last[index] = (last[index] ?? 0) + input.readSVarint()
      const value = fromStored(last[index], scale)
      point[name] = value === null ? null : [value, value]
    }
    points.push(point)
  }
  return points
}

/** One point per step that has any, in time order. It keeps both extremes, so that no spike is averaged away. */
export function summarise(points: Iterable<Point>, stepMs: number): Point[] {
  const steps = new Map<number, Point>()
  for (const point of points) {
    const atMs = Math.floor(point.atMs / stepMs) * stepMs
    let step = steps.get(atMs)
    if (!step) {
      step = emptyPoint(atMs)
      steps.set(atMs, step)
    }
    if (point.spanMs) step.spanMs = Math.max(step.spanMs ?? 0, point.spanMs)
    // By name: 90 days are 26,000 points, and a loop over the names takes several times as long.
    step.waitingSeconds = widen(step.waitingSeconds, point.waitingSeconds)
    step.backlog = widen(step.backlog, point.backlog)
    step.arrivalsPerSecond = widen(step.arrivalsPerSecond, point.arrivalsPerSecond)
    step.drainPerSecond = widen(step.drainPerSecond, point.drainPerSecond)
  }
  return [...steps.values()].sort((a, b) => a.atMs - b.atMs)
}

function widen(held: Range | null, next: Range | null): Range | null {
  if (!held || !next) return held ?? next
  return held[0] <= next[0] && held[1] >= next[1] ? held : [Math.min(held[0], next[0]), Math.max(held[1], next[1])]
}

/** A poll may be slow, so only a silence of more than this many intervals is a gap. */
export const MISSED_POLLS = 3

/** Puts an empty point where polls are missing, so that a chart breaks its line there. */
export function markGaps(points: Point[], stepMs: number): Point[] {
  return points.flatMap((point, index) => {
    const next = points[index + 1]
    const usualMs = Math.max(stepMs, point.spanMs ?? 0)
    const missing = next && next.atMs - point.atMs > MISSED_POLLS * Math.max(usualMs, next.spanMs ?? 0)
    return missing ? [point, emptyPoint(point.atMs + usualMs)] : [point]
  })
}
