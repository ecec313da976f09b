// Prometheus's text format, written directly: a client library's registry takes seconds and a gigabyte at 100,000 series.

export const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8'

/** Null is unknown, and leaves the series out. */
export type Value = number | null | undefined

/** Labels as they are written, without their braces. */
export type Labels = string

export interface Family {
  name: string
  help: string
  series: Iterable<[Labels, Value]>
}

const PIECE_CHARACTERS = 128 * 1024

export function labelsOf(labels: Record<string, string | null | undefined>): Labels {
  let text = ''
  for (const name in labels) {
    const value = labels[name]
    if (value) text += `${text && ','}${name}="${value.replace(/[\\"\n]/g, escaped)}"`
  }
  return text
}

function escaped(character: string): string {
  return character === '\n' ? '\\n' : `\\${character}`
}

/** A family with a series for each row. Nothing is worked out until it is written. */
export function family<Row extends { labels: Labels }>(
  name: string,
  help: string,
  rows: Iterable<Row>,
  valueIn: (row: Row) => Value,
): Family {
  function* series(): Generator<[Labels, Value]> {
    for (const row of rows) yield [row.labels, valueIn(row)]
  }
  return { name, help, series: series() }
}

export function single(name: string, help: string, value: Value, labels: Labels = ''): Family {
  return { name, help, series: [[labels, value]] }
}

export function* expose(families: Iterable<Family>): Generator<string> {
  let piece = ''
  for (const { name, help, series } of families) {
    piece += `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`
    for (const [labels, value] of series) {
      if (value === null || value === undefined || Number.isNaN(value)) continue
      piece += labels ? `${name}{${labels}} ${written(value)}\n` : `${name} ${written(value)}\n`
      if (piece.length < PIECE_CHARACTERS) continue
      yield piece
      piece = ''
    }
  }
  yield piece
}

/** Digits past a thousandth are noise that would double the scrape, except in a trickle. */
function written(value: number): string {
  if (Number.isInteger(value)) return String(value)
  if (value === Infinity) return '+Inf'
  return String(value < 1 ? Number(value.toPrecision(3)) : Math.round(value * 1000) / 1000)
}
