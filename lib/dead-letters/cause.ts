import { hash } from 'node:crypto'

/** What dead letters that failed the same way have in common. */
export interface CauseText {
  exception: string | null
  /** The exception at the bottom of the stack's chain of causes, where that is another. */
  rootException: string | null
  topFrame: string | null
  message: string
}

const MESSAGE_CHARS = 500
/** One mark stands for them all, since an id may by chance be all digits, or all letters. */
const VARYING = new RegExp(
  [
    // Kept, since a 503 and a 404 call for different things.
    String.raw`(\b(?:HTTP|status|status ?code)[ :=]{1,2}[1-5]\d\d\b)`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w`,
    String.raw`(?:(?<=[\s:=(])-|(?<![a-z\d]))[a-z]*\d[a-z\d]*(?:[.,]\d[a-z\d]*)*`,
    String.raw`\b[a-f]{8,}\b`,
  ].join('|'),
  'gi',
)

/** An error's first line, with the ids, numbers and times that differ from message to message taken out. */
export function generalise(error: string): string {
  const [line = ''] = error
    .slice(0, MESSAGE_CHARS)
    .trim()
    .split(/[\r\n]/, 1)
  return line.replace(VARYING, (_, kept?: string) => kept ?? '#')
}

export function causeId({ exception, rootException, topFrame, message }: CauseText): string {
  return hash('sha256', JSON.stringify([exception, rootException, topFrame, message])).slice(0, 12)
}

export function causeTitle({ exception, message }: CauseText): string {
  return [exception, message].filter(Boolean).join(': ').slice(0, 200)
}

export interface Hint {
  kind: 'transient' | 'permanent' | 'unknown'
  reason: string
}

/** In order of certainty: a parser's "timeout field is missing" is about the message, not about time. */
const SIGNS: [Hint['kind'], RegExp, string][] = [
  [
    'permanent',
    /deseriali[sz]|serialization ?(?:exception|error)|json\w*(?:parse|mapping|reader|decode|exception)|mismatchedinput|syntaxerror|conversion|malformed|unexpected (?:token|character|end of json)|magic byte|(?:cannot|could not|failed to) (?:parse|decode)|invalid json/i,
    'The message could not be read. It will fail again until it, or its consumer, is fixed.',
  ],
  [
    'permanent',
    /validation|illegalargument|nullpointer|nullreference|classcast|numberformat|typeerror|keyerror|valueerror|constraint ?violation|(?:HTTP|status\w*|status code)[ :=]+4(?!08|29)\d\d/i,
    "The message or the consumer's code is at fault. Fix that first, or try a canary.",
  ],
  [
    'transient',
    /time[d ]*out|unavailable|connect(?:ion)? ?(?:refused|reset|closed|exception|error)|econn(?:refused|reset)|socketexception|unknownhost|deadlock|optimisticlock|too many|rate.?limit|throttl|circuit.?breaker|temporar|transient|(?:HTTP|status\w*|status code)[ :=]+(?:408|429|50[234])/i,
    'Something that the consumer depends on was slow or down. Once it is back, a re-drive should work.',
  ],
  ['transient', /\((?:expired|maxlen)\)$/, 'No consumer ever failed it: the queue was too slow or too full.'],
]

export function hintFor({ exception, rootException, message }: CauseText): Hint {
  const text = `${exception ?? ''} ${rootException ?? ''} ${message}`
  const [kind, , reason] = SIGNS.find(([, pattern]) => pattern.test(text)) ?? []
  return kind && reason ? { kind, reason } : { kind: 'unknown', reason: 'The error does not say. Try a canary.' }
}
