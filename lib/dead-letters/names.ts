import { parseDurationSeconds } from '../config/duration.ts'

/** A topic or queue, and perhaps a group, that a DLQ's name points to. It may not exist. */
export interface NamedOrigin {
  base: string
  group?: string
}

const DEAD = '(?:dlq|dlt|dead[-._]?letters?(?:[-._]?(?:queue|topic))?|parking[-._]?lot)'
const SHARED = new RegExp(
  `^(?:${DEAD}|errors?|wolverine-dead-letter-queue|EasyNetQ_Default_Error_Queue|dlx[-._]queue)$`,
  'i',
)
/** Each captures what is left of the name. `error` counts only as the frameworks spell it, since it is a common word. */
const MARKED = [
  new RegExp(`^(.+)[-._:]${DEAD}$`, 'i'),
  new RegExp(`^${DEAD}[-._:](.+)$`, 'i'),
  /^(.+[a-z0-9])(?:DLQ|DLT|Dlq|Dlt|DeadLetters?(?:Queue|Topic)?)$/,
  /^(.+)(?:_error|_skipped|\.XQ|[-._]dlx|[-._]poison)$/,
  /^error\.(.+\..+)$/,
]

/** What may feed the DLQ of this name, best first. Empty for a shared DLQ, and null if this is no DLQ's name. */
export function dlqOrigins(name: string): NamedOrigin[] | null {
  if (SHARED.test(name)) return []
  const stem = MARKED.map((pattern) => pattern.exec(name)?.[1]).find((found) => found !== undefined)
  if (stem === undefined) return null
  const cuts = [...stem.matchAll(/(?<=.)[-._:](?=.)/g)].map(({ index }) => index)
  const halves = cuts.map((at) => ({ left: stem.slice(0, at), right: stem.slice(at + 1) }))
  return [
    { base: stem },
    ...halves.toReversed().map(({ left, right }) => ({ base: left, group: right })),
    ...halves.map(({ left, right }) => ({ base: right, group: left })),
  ]
}

export interface RetryTier {
  base: string
  holdSeconds: number | null
}

// Spring numbers tiers from 0 or names them by their delay in milliseconds, and no one backs off for less than this.
const LEAST_DELAY_MS = 100

function heldFor(milliseconds: string | undefined): number | null {
  return Number(milliseconds) >= LEAST_DELAY_MS ? Number(milliseconds) / 1000 : null
}

/** The topic or queue whose retries wait under this name, or null if it is no retry tier's name. */
export function retryTier(name: string): RetryTier | null {
  const [, key, delay] = /^delay_[^_]*_(.*)_(\d{1,12})_(?:retry|delay)$/.exec(name) ?? []
  if (key) return { base: key, holdSeconds: heldFor(delay) }
  const [, timed, amount] = /^(.+)[-._]retry[-._](\d+(?:ms|s|m|h|d))$/i.exec(name) ?? []
  if (timed && amount) return { base: timed, holdSeconds: parseDurationSeconds(amount) }
  const [, counted, number] = /^(.+)[-._]retry(?:[-._](\d{1,12})(?:-\d+)?)?$/i.exec(name) ?? []
  if (counted) return { base: counted, holdSeconds: heldFor(number) }
  const [, delayed] = /^(.+)\.DQ$/.exec(name) ?? []
  return delayed ? { base: delayed, holdSeconds: null } : null
}
