import type { Page } from '../services/page.ts'

/** What a command's exit status means. */
export const EXIT = { done: 0, failed: 1, usage: 2, found: 3 } as const

// Controls, which start every escape sequence, and the invisible marks that reorder or hide text.
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

function spelledOut(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** One line that cannot drive a terminal. The escapes are JSON's, so JSON text keeps its meaning. */
export function safeLine(text: string): string {
  return text.replace(UNSAFE, spelledOut)
}

/** The same for text whose line breaks and tabs are its layout, such as a stack. */
export function safeText(text: string): string {
  return text.replace(UNSAFE, (mark) => (mark === '\n' || mark === '\t' ? mark : spelledOut(mark)))
}

/** A reader that has had enough, as `head` does, must not end a command halfway or change its exit code. */
export function outliveReaders(): void {
  process.stderr.on('error', () => {})
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return
    tell(`Cannot write the output: ${error.message}`)
    process.exit(EXIT.failed)
  })
}

/** The result, on standard output. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${safeLine(line)}\n`).join(''))
}

export function printText(text: string): void {
  process.stdout.write(`${safeText(text.replaceAll('\r\n', '\n'))}\n`)
}

/** Whatever is not the result, on standard error. */
export function tell(text: string): void {
  process.stderr.write(`${safeText(text)}\n`)
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value))
}

export interface Column<Row> {
  head: string
  cell(row: Row): string
  numeric?: boolean
}

export function printTable<Row>(columns: Column<Row>[], rows: Row[]): void {
  const cells = [columns.map(({ head }) => head), ...rows.map((row) => columns.map(({ cell }) => safeLine(cell(row))))]
  const widths = columns.map((_, at) => cells.reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0))
  const aligned = (cell: string, at: number): string =>
    columns[at]?.numeric ? cell.padStart(widths[at] ?? 0) : cell.padEnd(widths[at] ?? 0)
  process.stdout.write(cells.map((line) => `${line.map(aligned).join('  ').trimEnd()}\n`).join(''))
}

export function printPage<Row>(columns: Column<Row>[], { items, total, nextCursor }: Page<Row>, none: string): void {
  if (items.length === 0) tell(none)
  else printTable(columns, items)
  if (nextCursor !== null)
    tell(`These are the first ${items.length}${total > items.length ? ` of ${total}` : ''}. See --limit.`)
}

/** Labels and values, leaving out those that have none. */
export function printFacts(facts: Record<string, string | number | null | undefined>): void {
  const given = Object.entries(facts).filter(([, value]) => value !== null && value !== undefined && value !== '')
  const width = Math.max(...given.map(([label]) => label.length))
  print(...given.map(([label, value]) => `${label.padEnd(width)}  ${value}`))
}

export function shortened(text: string, most: number): string {
  const line = text.replace(/\s+/g, ' ')
  return line.length > most ? `${line.slice(0, most - 1)}…` : line
}
