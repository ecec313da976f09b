import { isFiring } from '../alerts/advance.ts'
import type { Alert } from '../alerts/alert.ts'
import type { Figure } from '../lag/figure.ts'
import { FIGURE_NAMES, type Reading } from '../lag/reading.ts'
import { formatCount, formatRate, formatSeconds } from '../lag/words.ts'

export interface Replayed {
  time: string
  flow: string
  reading: Reading
  alerts: Alert[]
}

export function asJson({ time, flow, reading, alerts }: Replayed): string {
  const { figures, diagnosis } = reading
  const waiting = figures.waitingSeconds
  const line = {
    time,
    flow,
    consumers: reading.consumers,
    backlog: rounded(figures.backlog),
    arrivalsPerSecond: rounded(figures.arrivalsPerSecond),
    drainPerSecond: rounded(figures.drainPerSecond),
    capacityPerSecond: rounded(figures.capacityPerSecond),
    waitingSeconds: rounded(waiting),
    waitingBounds: waiting.state === 'known' ? [round(waiting.low), waiting.high && round(waiting.high)] : null,
    projectedDelaySeconds: rounded(figures.projectedDelaySeconds),
    catchUpSeconds: rounded(figures.catchUpSeconds),
    breachInSeconds: rounded(figures.breachInSeconds),
    lossInSeconds: rounded(figures.lossInSeconds),
    never: FIGURE_NAMES.filter((name) => figures[name].state === 'never'),
    trend: reading.trend,
    status: reading.status,
    diagnosis: { code: diagnosis.code, summary: diagnosis.summary },
    firing: alerts.filter(isFiring).map(({ kind, severity }) => ({ kind, severity })),
  }
  return `${JSON.stringify(line)}\n`
}

function rounded(figure: Figure): number | null {
  return figure.state === 'known' ? round(figure.value) : null
}

function round(value: number): number {
  const scale = value < 1 ? 10_000 : value < 10 ? 100 : 10
  return Math.round(value * scale) / scale
}

/** Fixed, since rows are written as they come, with room for an export's long names. A negative width aligns right. */
const WIDTHS = [24, 44, -11, -9, -9, -12, -11, 8, 17, 0]

function row(cells: string[]): string {
  const padded = cells.map((cell, column) => {
    const width = WIDTHS[column] ?? 0
    return width < 0 ? cell.padStart(-width) : cell.padEnd(width)
  })
  return `${padded.join('  ').trimEnd()}\n`
}

export const TABLE_HEADER = row('TIME,FLOW,BACKLOG,IN,OUT,WAITING,BREACH IN,STATUS,DIAGNOSIS,FIRING'.split(','))

export function asRow({ time, flow, reading, alerts }: Replayed): string {
  const { figures } = reading
  const waiting = figures.waitingSeconds
  const firing = alerts
    .filter(isFiring)
    .map(({ kind, severity }) => (severity === 'critical' ? `${kind} (page)` : kind))
  return row([
    time,
    // A name must not be able to drive the terminal.
    flow.replace(/\p{C}/gu, '\ufffd'),
    cell(figures.backlog, formatCount),
    cell(figures.arrivalsPerSecond, formatRate),
    cell(figures.drainPerSecond, formatRate),
    `${waiting.state === 'known' && waiting.high === null ? '>' : ''}${cell(waiting, formatSeconds)}`,
    cell(figures.breachInSeconds, formatSeconds),
    reading.status,
    reading.diagnosis.code,
    firing.join(', '),
  ])
}

function cell(figure: Figure, format: (value: number) => string): string {
  return figure.state === 'known' ? format(figure.value) : figure.state
}
