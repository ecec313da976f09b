import type { ProjectedPoint } from '@/lib/lag/projection.ts'
import type { HistoryView } from '@/lib/services/flows/view.ts'
import type { ChartRow, Span } from './time-chart.tsx'

type Extremes = [min: number, max: number] | null

/** A wait or a backlog is drawn at its worst over the step, so that zooming out hides no spike. */
function atWorst(extremes: Extremes): Span | null {
  return extremes && { value: extremes[1], low: extremes[0], high: extremes[1] }
}

function midway(extremes: Extremes): Span | null {
  return extremes && { value: (extremes[0] + extremes[1]) / 2, low: extremes[0], high: extremes[1] }
}

export function pastRows({ points }: HistoryView): ChartRow[] {
  return points.map((point) => ({
    atMs: Date.parse(point.at),
    values: {
      waiting: atWorst(point.waitingSeconds),
      backlog: atWorst(point.backlog),
      arrivals: midway(point.arrivalsPerSecond),
      drain: midway(point.drainPerSecond),
    },
  }))
}

/** Adds projections to the past. Each has a point of its own where it meets the SLA, so the others are read between theirs. */
export function withProjections(past: ChartRow[], fromMs: number, lines: Record<string, ProjectedPoint[]>): ChartRow[] {
  const drawn = Object.entries(lines).filter(([, points]) => points.length > 0)
  if (drawn.length === 0) return past
  const times = new Set(drawn.flatMap(([, points]) => points.map(({ inSeconds }) => inSeconds)))
  const present = past.find(({ atMs }) => atMs === fromMs)?.values
  const ahead = [...times]
    .sort((a, b) => a - b)
    .map((inSeconds) => ({
      atMs: fromMs + inSeconds * 1000,
      values: {
        ...(inSeconds === 0 && present),
        ...Object.fromEntries(drawn.map(([key, points]) => [key, spanAt(points, inSeconds)])),
      },
    }))
  return [...past.filter(({ atMs }) => atMs < fromMs), ...ahead]
}

function spanAt(points: ProjectedPoint[], inSeconds: number): Span | null {
  const before = points.findLast((point) => point.inSeconds <= inSeconds)
  const after = points.find((point) => point.inSeconds >= inSeconds)
  if (!before || !after) return null
  const share = (inSeconds - before.inSeconds) / (after.inSeconds - before.inSeconds) || 0
  const between = (key: keyof ProjectedPoint): number => before[key] + share * (after[key] - before[key])
  return { value: between('waitingSeconds'), low: between('low'), high: between('high') }
}

export function peakOf(rows: ChartRow[], ...keys: string[]): number {
  return rows.reduce((peak, { values }) => Math.max(peak, ...keys.map((key) => values[key]?.value ?? 0)), 0)
}
