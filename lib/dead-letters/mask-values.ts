import { jsonReader } from './conventions/json.ts'
import { MASK, type Masker } from './mask.ts'

// Shorter values turn up by chance in text that has nothing to do with them.
const LEAST_TELLING_CHARS = 4
// Shorter values count only as whole words, so that a PIN takes no digits out of an order id.
const UNMISTAKABLE_CHARS = 8
/** Each value is looked for in the whole of a text, so a large text is searched for fewer. */
const MOST_SEARCHED_CHARS = 2 ** 26
const LEAST_SEARCHED_VALUES = 100

/** The strings that are not keys, and the numbers. */
const JSON_LEAF = /"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?|(-?\d[\d.]*)/g
const MARKUP = /<!\[CDATA\[|\]\]>|<[^<>]*>/
/** Where the masker takes a value with no quotes around it to end. */
const ENDS_BARE_VALUE = /[\s,;&]/

/** Masks a text by names and shapes, and hides `found` wherever it stands, as in an error that quotes a field. */
export function maskingAlso(masker: Masker, found: Set<string>): (text: string) => string {
  const values = [...new Set([...found].flatMap(partsOf).flatMap(spellingsOf))]
    .filter((value) => value.length >= LEAST_TELLING_CHARS && !/^(?:null|true|false|\*+)$/.test(value))
    // One that is part of another must not break that one up.
    .sort((a, b) => b.length - a.length)
  // Of `name=Kim Lee`, the masker alone would leave the second word.
  const phrases = values.filter((value) => ENDS_BARE_VALUE.test(value))
  return (text) => hide(masker.mask(hide(text, phrases)), values)
}

/** An error quotes one item of a hidden object, list or element, or a credential without its scheme. */
function partsOf(value: string): string[] {
  if (/^[{[]/.test(value))
    return [
      value,
      ...[...value.matchAll(JSON_LEAF)].flatMap(([, text, key, number]) => (key ? [] : (text ?? number ?? []))),
    ]
  return [value, ...value.split(MARKUP).map((part) => part.trim().replace(/^(?:Bearer|Basic) /, ''))]
}

/** As it stands, and with JSON's escapes taken out or put in. */
function spellingsOf(value: string): string[] {
  const unescaped = value.includes('\\') ? jsonReader(`"${value}"`)() : value
  return [value, typeof unescaped === 'string' ? unescaped : value, JSON.stringify(value).slice(1, -1)]
}

function hide(text: string, values: string[]): string {
  let masked = text
  for (const value of values.slice(0, Math.max(LEAST_SEARCHED_VALUES, MOST_SEARCHED_CHARS / text.length))) {
    const alone =
      value.length < UNMISTAKABLE_CHARS && new RegExp(`(?<![a-z\\d])${RegExp.escape(value)}(?![a-z\\d])`, 'gi')
    masked = masked.replaceAll(alone || value, MASK)
  }
  return masked
}
