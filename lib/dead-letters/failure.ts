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
import type { Header, Message } from './message.ts'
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

/** Where a dead letter came from and why it failed, as far as it says. Never throws. */
export function explain(message: Message, { dlq, conventions: known }: Reader): Explained {
  const headers = indexHeaders(message.headers)
  const broker = message.amqp ? 'amqp' : 'kafka'
  const conventions = known.filter(
    (convention) =>
      (convention.broker ?? broker) === broker &&
      (convention.marks.some((mark) => headers.has(mark)) || convention.recognises?.(message)),
  )
  if (!message.amqp && conventions.length > 1) sortByRecency(conventions, message, headers)
  const failures = conventions.map((convention) => readAs(convention, message, headers, dlq))
  // An origin is taken whole from one convention: parts of two could name a place that the message never was.
  const origin = failures.find(({ topic, queue, exchange }) => topic || queue || exchange)
  const explained: Explained = {
    topic: origin?.topic ?? null,
    partition: origin?.partition ?? null,
    offset: origin?.offset ?? null,
    group: origin?.group ?? null,
    queue: origin?.queue ?? null,
    exchange: origin?.exchange ?? null,
    routingKey: origin?.routingKey ?? null,
    exception: null,
    error: null,
    stack: null,
    attempts: null,
    failedAtMs: null,
    refusal: null,
    pointer: origin?.pointer,
    conventions,
    headers,
  }
  for (const failure of failures) {
    explained.exception ??= failure.exception ?? null
    explained.error ??= failure.error ?? null
    explained.stack ??= failure.stack ?? null
    explained.attempts ??= failure.attempts ?? null
    explained.failedAtMs ??= failure.failedAtMs ?? null
    explained.refusal ??= failure.refusal ?? null
  }
  explained.failedAtMs ??= plausibleMs(message.timestampMs)
  return explained
}

/**
 * A record may carry the headers of an earlier failure elsewhere, as when a connector fails on one from a DLT. Kafka
 * keeps headers in order and frameworks append theirs, so the last is the newest. A team's own names always lead.
 */
function sortByRecency(conventions: Convention[], message: Message, headers: HeaderIndex): void {
  const placeOf = (mark: string): number => message.headers.indexOf(headers.get(mark)?.at(-1) as Header)
  const recency = ({ marks, own, newestFirst }: Convention): number =>
    own ? message.headers.length : newestFirst ? -1 : Math.max(...marks.map(placeOf))
  conventions.sort((a, b) => recency(b) - recency(a))
}

function readAs(convention: Convention, message: Message, headers: HeaderIndex, dlq: string): Failure {
  const { fields } = convention
  const value = (names: string | string[] | undefined): ReturnType<typeof plainValue> => {
    const name = Array.isArray(names) ? names.find((candidate) => headers.has(candidate)) : names
    return name === undefined ? null : plainValue(headers.get(name)?.at(convention.newestFirst ? 0 : -1))
  }
  const failure: Failure = {
    topic: asText(value(fields.topic)),
    partition: asCount(value(fields.partition)),
    offset: asText(asInteger(value(fields.offset))),
    group: asText(value(fields.group)),
    queue: asText(value(fields.queue)),
    exchange: asText(value(fields.exchange)),
    routingKey: asText(value(fields.routingKey)),
    exception: asText(value(fields.exception)),
    error: asText(value(fields.error)),
    stack: asText(value(fields.stack)),
    attempts: asCount(value(fields.attempts)),
    failedAtMs: asTimeMs(value(fields.failedAtMs)),
    refusal: null,
  }
  Object.assign(failure, convention.derive?.({ failure, headers, message, dlq }))
  if (convention.countsRetries && failure.attempts !== null) failure.attempts++
  if (failure.stack && !(failure.exception && failure.error)) {
    const thrown = thrownIn(failure.stack)
    failure.exception ||= thrown.exception
    failure.error ||= thrown.error
  }
  return failure
}
