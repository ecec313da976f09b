export const MASK = '******'

/** Hides secrets in text of any shape: JSON, whole or cut short or inside a string, XML, a query string, a log line. */
export interface Masker {
  /** Whether a header or field of this name is hidden whole. */
  hides(name: string): boolean
  /** `found` collects the values hidden, so that they can be hidden where they stand without a name as well. */
  mask(text: string, found?: Set<string>): string
}

export const NO_MASK: Masker = { hides: () => false, mask: (text) => text }

/** A name counts when it ends in one of these, so `accessToken` does and `tokenCount` does not. */
const SECRET_ENDING =
  '(?:pass(?:word|wd|phrase)|pwd|secret|(?<!unexpected )token|(?:api|access|private|signing)[-_]?key|authorization|credential|cookie|session[-_]?id|card[-_]?number|credit[-_]?card|cvv|cvc|\\bssn)(?:s|[-_]?(?:key|hash|value))?'
/** Secrets that are known by their shape. */
const SHAPES = new RegExp(
  [
    String.raw`(?<=\b(?:Bearer|Basic) )(?=[a-z]{0,40}[\dA-Z][\w.~+/=-])[\w.~+/=-]{12,}`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
    String.raw`(?<=:\/\/[^\s:@/"]{0,100}:)[^\s@/"]{1,200}(?=@)`,
    String.raw`\b(?:AKIA|ASIA)[A-Z\d]{16}\b`,
    String.raw`\b(?:[sr]k_(?:live|test)_|gh[pousr]_|xox[abps]-)[\w-]{10,}`,
    '-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^"-]*',
  ].join('|'),
  'g',
)
const BARE_VALUE = /(?:(?:Bearer|Basic) )?[^\s"'\\,;&<)}\]]*/y
// Shorter values turn up by chance in text that has nothing to do with them.
const LEAST_TELLING_CHARS = 4
// Shorter values count only as whole words, so that a PIN takes no digits out of an order id.
const UNMISTAKABLE_CHARS = 8

/** `fields` are further names to hide. `*` stands for any letters, and of a dotted path only the last name counts. */
export function createMasker(fields: string[] = []): Masker {
  const given = fields.map((field) => {
    const parts = (field.split('.').at(-1) ?? '').split('*')
    return `(?<![\\p{L}\\d_])${parts.map((part) => RegExp.escape(part)).join('[\\w-]{0,64}')}`
  })
  const name = `(?:${[SECRET_ENDING, ...given].join('|')})`
  const flags = given.length > 0 ? 'iu' : 'i'
  const whole = new RegExp(`${name}$`, flags)
  const labelled = new RegExp(`${name}(?:(\\\\{0,7}["']|)\\s{0,40}(?:=>|[:=])\\s{0,200}|>(?=[^<\\s]))`, `g${flags}`)
  return {
    hides: (candidate) => whole.test(candidate),
    mask: (text, found) =>
      maskLabelled(text, labelled, found).replace(SHAPES, (secret) => {
        found?.add(secret)
        return MASK
      }),
  }
}

/** Hides each of `secrets` wherever it stands, as in an error that quotes the field that it choked on. */
export function maskValues(text: string, secrets: Set<string>): string {
  let masked = text
  for (const secret of [...secrets].slice(0, 100)) {
    if (secret.length < LEAST_TELLING_CHARS || /^(?:null|true|false)$/.test(secret)) continue
    const alone =
      secret.length < UNMISTAKABLE_CHARS && new RegExp(`(?<![a-z\\d])${RegExp.escape(secret)}(?![a-z\\d])`, 'gi')
    masked = masked.replaceAll(alone || secret, MASK)
  }
  return masked
}

function maskLabelled(text: string, labelled: RegExp, found?: Set<string>): string {
  let masked = ''
  let copied = 0
  labelled.lastIndex = 0
  for (let label = labelled.exec(text); label; label = labelled.exec(text)) {
    const [, nameQuote] = label
    const { from, to, quoted } =
      nameQuote === undefined ? elementAt(text, labelled.lastIndex) : valueAt(text, labelled.lastIndex)
    if (to === from) continue
    found?.add(text.slice(from, to))
    // A number or an object becomes a string, so that JSON stays JSON.
    masked += text.slice(copied, from) + (quoted ? MASK : `${nameQuote ?? ''}${MASK}${nameQuote ?? ''}`)
    copied = to
    labelled.lastIndex = to
  }
  return masked + text.slice(copied)
}

interface Span {
  from: number
  to: number
  quoted: boolean
}

function elementAt(text: string, from: number): Span {
  const to = text.indexOf('<', from)
  return { from, to: to < 0 ? text.length : to, quoted: true }
}

function valueAt(text: string, at: number): Span {
  const [quote] = /^\\*["']/.exec(text.slice(at, at + 8)) ?? []
  if (quote) return { from: at + quote.length, to: closingQuote(text, at + quote.length, quote), quoted: true }
  if (text[at] === '{' || text[at] === '[') return { from: at, to: pastBrackets(text, at), quoted: false }
  BARE_VALUE.lastIndex = at
  return { from: at, to: at + (BARE_VALUE.exec(text)?.[0].length ?? 0), quoted: false }
}

/** `quote` comes with the backslashes that say how deep in other strings this one lies. */
function closingQuote(text: string, from: number, quote: string): number {
  for (let at = text.indexOf(quote, from); at >= 0; at = text.indexOf(quote, at + 1)) {
    let escapes = 0
    while (at - escapes > from && text[at - escapes - 1] === '\\') escapes++
    if (escapes % (2 * quote.length) === 0) return at
  }
  return text.length
}

function pastBrackets(text: string, from: number): number {
  let depth = 0
  for (let at = from; at < text.length; at++) {
    const char = text[at]
    if (char === '\\') at++
    else if (char === '"') at = closingQuote(text, at + 1, '"')
    else if (char === '{' || char === '[') depth++
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1
  }
  return text.length
}
