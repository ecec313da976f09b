import type { Convention, Failure } from './conventions/convention.ts'
import {
  asCount,
  asInteger,
  asText,
  asTimeMs,
  type HeaderIndex,
  indexHeaders,
  plainValue,
  plausibleMs,
} from './headers.ts'
import type { Message } from './message.ts'
import { thrownIn } from './stack.ts'

export interface Explained extends Failure {
  /** Those that the message follows, the most telling first. */
  conventions: Convention[]
  headers: HeaderIndex
}

/** What is needed to read the dead letters of one DLQ. */
export interface Reader {
  dlq: string
  conventions: Convention[]
  /** Headers that a re-drive removes whatever the convention. */
  denied: string[]
  /** Whether a schema registry can decode keys and bodies. */
  hasRegistry: boolean
}

const NOTHING: Failure = {
  topic: null,
  partition: null,
  offset: null,
  group: null,
  queue: null,
  exchange: null,
  routingKey: null,
  exception: null,
  error: null,
  stack: null,
  attempts: null,
  failedAtMs: null,
  refusal: null,
}
const ORIGIN = ['topic', 'partition', 'offset', 'group', 'queue', 'exchange', 'routingKey'] as const
const REST = ['exception', 'error', 'stack', 'attempts', 'failedAtMs', 'refusal'] as const

/** Where a dead letter came from and why it failed, as far as it says. Never throws. */
export function explain(message: Message, { dlq, conventions: known }: Reader): Explained {
  const headers = indexHeaders(message.headers)
  const broker = message.amqp ? 'amqp' : 'kafka'
  const conventions = known.filter(
    (convention) =>
      (convention.broker ?? broker) === broker &&
      (convention.marks.some((mark) => headers.has(mark)) || convention.recognises?.(message)),
  )
  const failures = conventions.map((convention) => readAs(convention, message, headers, dlq))
  const explained: Explained = { ...NOTHING, conventions, headers }
  // An origin is taken whole from one convention: parts of two could name a place that the message never was.
  const origin = failures.find(({ topic, queue, exchange }) => topic || queue || exchange)
  for (const field of ORIGIN) copy(field, origin, explained)
  for (const failure of failures) for (const field of REST) copy(field, failure, explained)
  explained.failedAtMs ??= plausibleMs(message.timestampMs)
  return explained
}

function copy<Field extends keyof Failure>(field: Field, from: Failure | undefined, to: Failure): void {
  if (to[field] === null && from?.[field] !== undefined) to[field] = from[field]
}

function readAs(convention: Convention, message: Message, headers: HeaderIndex, dlq: string): Failure {
  const value = (field: keyof Failure): ReturnType<typeof plainValue> => {
    const names = convention.fields[field]
    const name = Array.isArray(names) ? names.find((candidate) => headers.has(candidate)) : names
    return name === undefined ? null : plainValue(headers.get(name)?.at(convention.newestFirst ? 0 : -1))
  }
  const failure: Failure = {
    topic: asText(value('topic')),
    partition: asCount(value('partition')),
    offset: asText(asInteger(value('offset'))),
    group: asText(value('group')),
    queue: asText(value('queue')),
    exchange: asText(value('exchange')),
    routingKey: asText(value('routingKey')),
    exception: asText(value('exception')),
    error: asText(value('error')),
    stack: asText(value('stack')),
    attempts: asCount(value('attempts')),
    failedAtMs: asTimeMs(value('failedAtMs')),
    refusal: null,
  }
  Object.assign(failure, convention.derive?.({ failure, headers, message, dlq }))
  if (failure.stack && !(failure.exception && failure.error)) {
    const thrown = thrownIn(failure.stack)
    failure.exception ||= thrown.exception
    failure.error ||= thrown.error
  }
  return failure
}
