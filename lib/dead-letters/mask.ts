export const MASK = '******'
/** Stands for a whole key or body that could not be checked for secrets. Known by its identity. */
export const WITHHELD: Buffer = Buffer.from(MASK)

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
/** Secrets that are known by their shape. V8 runs out of stack on megabytes of `x{8,}`, but not of `x{8}x*`. */
const SHAPES = new RegExp(
  [
    String.raw`(?<=\b(?:Bearer|Basic) )(?=[a-z]{0,40}[\dA-Z][\w.~+/=-])[\w.~+/=-]{12}[\w.~+/=-]*`,
    String.raw`(?<![\w-])eyJ[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*`,
    String.raw`(?<=:\/\/[^\s:@/"]{0,100}:)[^\s@/"]{1,200}(?=@)`,
    String.raw`\b(?:AKIA|ASIA)[A-Z\d]{16}\b`,
    String.raw`\b(?:[sr]k_(?:live|test)_|gh[pousr]_|xox[abps]-)[\w-]{10}[\w-]*`,
    '-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^"-]*',
  ].join('|'),
  'g',
)
/** What follows a name whose value comes next, also in `{"name": "password", "value": …}`. Captures its quote. */
const ASSIGNED = String.raw`(?:\\{0,7}",\s{0,40}\\{0,7}"value)?(\\{0,7}["']|)\s{0,40}(?:=>|[:=])\s{0,200}`
/** What follows the name of an XML element that has content. Captures the whole tag name. */
const OPENS_ELEMENT = String.raw`(?<=<([\w:.-]{1,100}))(?:\s[^<>]{0,200})?(?<!/)>`
const ELEMENT_TEXT = /<!\[CDATA\[[^\]]*|[^<\s][^<]*/y
const BARE_VALUE = /(?:(?:Bearer|Basic) )?[^\s"'\\,;&<)}\]]*/y

/** `fields` are further names to hide. `*` stands for any letters, and of a dotted path only the last name counts. */
export function createMasker(fields: string[] = []): Masker {
  const given = fields.map((field) => {
    const parts = (field.split('.').at(-1) ?? '').split('*')
    return `(?<![\\p{L}\\d_])${parts.map(spelt).join('[\\w-]{0,64}')}`
  })
  const name = `(?:${[SECRET_ENDING, ...given].join('|')})`
  const flags = given.length > 0 ? 'iu' : 'i'
  const whole = new RegExp(`${name}$`, flags)
  const labelled = new RegExp(`${name}(?:${ASSIGNED}|${OPENS_ELEMENT})`, `g${flags}`)
  return {
    hides: (candidate) => whole.test(candidate),
    mask: (text, found) =>
      maskLabelled(text, labelled, found).replace(SHAPES, (secret) => {
        found?.add(secret)
        return MASK
      }),
  }
}

/** A pattern for `text`, also as the many JSON writers spell it that escape all but ASCII. */
function spelt(text: string): string {
  const escaped = (char: string): string => String.raw`\\{1,8}u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  return [...text].map((char) => (char <= '~' ? RegExp.escape(char) : `(?:${char}|${escaped(char)})`)).join('')
}

function maskLabelled(text: string, labelled: RegExp, found?: Set<string>): string {
  const elementAt = elementFinder(text)
  let masked = ''
  let copied = 0
  labelled.lastIndex = 0
  for (let label = labelled.exec(text); label; label = labelled.exec(text)) {
    const [, nameQuote = '', tag] = label
    const { from, to, quoted } = tag ? elementAt(labelled.lastIndex, tag) : valueAt(text, labelled.lastIndex)
    if (to === from) continue
    found?.add(text.slice(from, to))
    // A number or an object becomes a string, so that JSON stays JSON.
    masked += text.slice(copied, from) + (quoted ? MASK : `${nameQuote}${MASK}${nameQuote}`)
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

/** Finds an XML element's content. One that is never closed was cut short, or is a type such as `List<Token>`. */
function elementFinder(text: string): (from: number, tag: string) => Span {
  // Looking to the end again for each would take quadratic time.
  let closes = true
  return (from, tag) => {
    const end = closes ? text.indexOf(`</${tag}`, from) : -1
    closes = end >= 0
    ELEMENT_TEXT.lastIndex = from
    return { from, to: closes ? end : from + (ELEMENT_TEXT.exec(text)?.[0].length ?? 0), quoted: true }
  }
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
