import { indexHeaders } from './headers.ts'
import { MASK, type Masker } from './mask.ts'
import type { Message } from './message.ts'
import { readable, unpackedBody, veilFor } from './shown.ts'
import { type Probe, probesFor } from './sieve.ts'

/** The filters that need a message's bytes. All that are given have to hold. */
export interface Terms {
  q?: string
  key?: string
  header?: string
  field?: string
}

export interface Search {
  probes: Probe[]
  /** Whether stored bytes, read as Latin-1, could hold a match. Far cheaper than `matches`, and never wrongly false. */
  mayMatch(stored: string): boolean
  /** Judged on the masked message, so that a search cannot tell what a mask hides. */
  matches(message: Message, causeText: string): boolean
  /** Whether a cause's own words answer `q`. The broker's reasons are in no message's bytes. */
  findsCause(causeText: string): boolean
}

export function createSearch({ q, key, header, field }: Terms, masker: Masker): Search | null {
  if (!q && !key && !header && !field) return null
  const needle = q?.toLowerCase()
  const [headerName, headerText] = pair(header)
  const [path, fieldText] = pair(field)
  const runs = [q, key, headerName, path?.split('.').findLast((step) => !/^\d+$/.test(step)), fieldText].flatMap(
    plainRun,
  )
  const patterns = runs.map((run) => new RegExp(RegExp.escape(run), 'i'))
  const findsCause = (causeText: string): boolean => Boolean(needle) && causeText.toLowerCase().includes(needle ?? '')

  return {
    findsCause,
    probes: probesFor(runs),
    mayMatch: (stored) => patterns.every((pattern) => pattern.test(stored)),
    matches(message, causeText) {
      const index = indexHeaders(message.headers)
      const veil = veilFor(message, index, masker)
      const text = (bytes: Buffer | null): string => veil.text(unescaped(bytes?.toString() ?? ''))
      const named = [...message.headers, ...(message.amqp?.properties ?? [])].map((entry) => {
        const name = entry.name.toString()
        return {
          name: name.toLowerCase(),
          value: () => (masker.hides(name) ? MASK : text(readable(entry)).toLowerCase()),
        }
      })
      const body = (): string => text(unpackedBody(message, index).bytes)
      const keyText = (): string => (message.amqp ? veil.text(message.amqp.routingKey) : text(message.key))
      const hasHeader = ({ name, value }: (typeof named)[number]): boolean =>
        name === headerName?.toLowerCase() && value().includes(headerText?.toLowerCase() ?? '')
      if (key && keyText() !== key) return false
      if (headerName && !named.some(hasHeader)) return false
      if (path && !hasField(body(), path, fieldText)) return false
      return (
        !needle ||
        findsCause(causeText) ||
        body().toLowerCase().includes(needle) ||
        keyText().toLowerCase().includes(needle) ||
        named.some(({ name, value }) => name.includes(needle) || value().includes(needle))
      )
    },
  }
}

function pair(term: string | undefined): [string | undefined, string | undefined] {
  const at = term?.indexOf('=') ?? -1
  return term && at >= 0 ? [term.slice(0, at).trim(), term.slice(at + 1).trim()] : [term?.trim(), undefined]
}

/** The term's longest run of characters that are stored the same however the text around them is escaped. */
function plainRun(term: string | undefined): string[] {
  const [longest] = (term?.match(/[\w .@-]+/g) ?? []).sort((left, right) => right.length - left.length)
  return longest ? [longest] : []
}

/** Many JSON writers escape all that is not ASCII, and people search for what they read. */
function unescaped(text: string): string {
  return text.replace(/\\(?:\\|\/|u(?!00(?:[01].|22|5c))([\da-f]{4}))/gi, (found, code?: string) => {
    if (code) return String.fromCharCode(Number.parseInt(code, 16))
    return found === '\\/' ? '/' : found
  })
}

/** A step that is no index looks into every item of an array. Numbers compare as written, to the last digit. */
function hasField(json: string, path: string, wanted: string | undefined): boolean {
  let values: unknown[]
  try {
    values = [
      JSON.parse(json, (_, value, context?: { source?: string }) =>
        typeof value === 'number' ? context?.source : value,
      ),
    ]
  } catch {
    return false
  }
  for (const step of path.replace(/^\$\./, '').split('.')) {
    values = (/^\d+$/.test(step) ? values : values.flat()).flatMap((value) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step) ? [value[step as keyof object]] : [],
    )
  }
  if (wanted === undefined) return values.length > 0
  return values.flat().some((value) => (value === null || typeof value !== 'object') && String(value) === wanted)
}
