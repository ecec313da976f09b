import { jsonReader } from './conventions/json.ts'
import { MASK, type Masker } from './mask.ts'

// Shorter values turn up by chance in text that has nothing to do with them.
const LEAST_TELLING_CHARS = 4
// Shorter values count only as whole words, so that a PIN takes no digits out of an order id.
const UNMISTAKABLE_CHARS = 8
/** A long value is known by this much of its start, so it is also found in an error that has cut it short. */
const HEAD_CHARS = 48
const MOST_SHARING_A_HEAD = 100

/** The strings that are not keys, and the numbers. A string may lack its end, or looking for that would be quadratic. */
const JSON_LEAF = /"([^"\\]*(?:\\.[^"\\]*)*)"?(\s*:)?|(-?\d[\d.]*)/g
const MARKUP = /<!\[CDATA\[|\]\]>|<[^<>]*>/
/** Where the masker takes a value with no quotes around it to end. */
const ENDS_BARE_VALUE = /[\s,;&]/

/** Masks a text by names and shapes, and hides `found` wherever it stands, as in an error that quotes a field. */
export function maskingAlso(masker: Masker, found: Set<string>): (text: string) => string {
  const values = [...new Set([...found].flatMap(partsOf).flatMap(spellingsOf))].filter(
    (value) => value.length >= LEAST_TELLING_CHARS && !/^(?:null|true|false|\*+)$/.test(value),
  )
  const hideAll = hider(values)
  // Of `name=Kim Lee`, the masker alone would leave the second word.
  const hidePhrases = hider(values.filter((value) => ENDS_BARE_VALUE.test(value)))
  return (text) => hideAll(masker.mask(hidePhrases(text)))
}

/** An error quotes one item of a hidden object, list or element, or a credential without its scheme. */
function partsOf(value: string): string[] {
  if (!/^[{[]/.test(value))
    return [value, ...value.split(MARKUP).map((part) => part.trim().replace(/^(?:Bearer|Basic) /, ''))]
  const leaves = [...value.matchAll(JSON_LEAF)].flatMap(([, text, key, number]) => (key ? [] : (text ?? number ?? [])))
  return jsonReader(value)() ? leaves : [value, ...leaves]
}

/** As it stands, and with JSON's escapes taken out or put in. */
function spellingsOf(value: string): string[] {
  const unescaped = value.includes('\\') ? jsonReader(`"${value}"`)() : value
  return [value, typeof unescaped === 'string' ? unescaped : value, JSON.stringify(value).slice(1, -1)]
}

/** One pass over a text, however many values there are. Of two that start in one place, the longer is hidden. */
function hider(values: string[]): (text: string) => string {
  if (values.length === 0) return (text) => text
  const byHead = Map.groupBy(values, (value) => value.slice(0, HEAD_CHARS).toLowerCase())
  const headLengths = new Map<number, number[]>()
  for (const [start, same] of Map.groupBy(values, (value) => startOf(value, 0))) {
    const lengths = new Set(same.map(({ length }) => Math.min(length, HEAD_CHARS)))
    headLengths.set(
      start,
      [...lengths].sort((a, b) => b - a),
    )
  }

  function lengthAt(text: string, at: number, lengths: number[]): number {
    for (const length of lengths) {
      const same = byHead.get(text.slice(at, at + length).toLowerCase())
      if (!same || (length < UNMISTAKABLE_CHARS && /[a-z\d]/i.test(text.charAt(at - 1) + text.charAt(at + length))))
        continue
      return Math.max(length, ...same.slice(0, MOST_SHARING_A_HEAD).map((value) => sharedLength(text, at, value)))
    }
    return 0
  }

  return (text) => {
    let [masked, copied] = ['', 0]
    for (let at = 0; at + LEAST_TELLING_CHARS <= text.length; at++) {
      const lengths = headLengths.get(startOf(text, at))
      const length = lengths ? lengthAt(text, at, lengths) : 0
      if (length === 0) continue
      masked += text.slice(copied, at) + MASK
      copied = at + length
      at = copied - 1
    }
    return masked + text.slice(copied)
  }
}

/** A small number for the characters at `at`, the same in either case. */
function startOf(text: string, at: number): number {
  let start = 0
  for (let next = at; next < at + LEAST_TELLING_CHARS; next++) start = (start << 7) | (text.charCodeAt(next) & 0x5f)
  return start
}

function sharedLength(text: string, at: number, value: string): number {
  let length = 0
  while (length < value.length && text[at + length] === value[length]) length++
  return length
}
