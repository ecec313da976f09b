import { type Document, visit } from 'yaml'

/** Where in the text something is wrong. */
export interface Fault {
  offset: number
  message: string
}

/** Text copied from a page or a chat may be indented with non-breaking spaces. Those inside a value are left. */
export function asTyped(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \u00a0-]*(\w+:[ \u00a0]+)?/gm, (structure) => structure.replaceAll('\u00a0', ' '))
}

/** What YAML would read as something other than what was meant, or would refuse in words that do not help. */
export function misreadings(text: string, document: Document): Fault[] {
  const fence = text.search(/^```/m)
  if (fence >= 0) return [{ offset: fence, message: "Remove the ``` lines: they are Markdown's, not YAML" }]

  const faults: Fault[] = []
  const fault = (offset: number | undefined, message: string): void =>
    void faults.push({ offset: offset ?? 0, message })
  const needsQuotes = (mark: string): string => `Put a value that starts with ${mark} in quotes`
  for (const { code, pos } of document.warnings) if (code === 'TAG_RESOLVE_FAILED') fault(pos[0], needsQuotes('!'))
  const anchors = new Set<string | undefined>()
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, { source, range }) {
      if (!anchors.has(source)) fault(range?.[0], needsQuotes('*'))
    },
    Scalar(_, { anchor, type, source = '', range }) {
      anchors.add(anchor)
      // A glob in curly quotes would silently match nothing.
      if (type === 'PLAIN' && /^[“”„‘’].*[“”‘’]$/.test(source))
        fault(range?.[0], 'Use straight quotes (") and not curly ones')
    },
  })
  return faults
}
