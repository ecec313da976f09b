export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN
}

/** Markdown, ready for docs/benchmarks.md. Numbers are rounded to whole ones. */
export function table(head: string[], rows: (string | number)[][]): string {
  const cell = (value: string | number): string =>
    typeof value === 'number' ? Math.round(value).toLocaleString('en') : value
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n')
}
