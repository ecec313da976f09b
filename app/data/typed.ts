/** Leaves out what was left blank, and the spaces that a paste brings. */
export function filledIn<Typed extends Record<string, string | undefined>>(typed: Typed): Partial<Typed> {
  const entries = Object.entries(typed).map(([name, text]) => [name, text?.trim()])
  return Object.fromEntries(entries.filter(([, text]) => text))
}
