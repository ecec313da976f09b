/** What stands at `path` in some JSON text. Undefined if nothing does, or if the text is not JSON. */
export function jsonReader(text: string | undefined | null): (...path: (string | number)[]) => unknown {
  let root: unknown
  try {
    root = JSON.parse(text ?? '')
  } catch {
    root = undefined
  }
  return (...path) => path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], root)
}

export function stringOrNull(value: unknown): string | null {
  return typeof value === 'string' ? value : null
}

export function numberOrNull(value: unknown): number | null {
  return typeof value === 'number' ? value : null
}
