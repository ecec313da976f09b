import { type CauseText, causeId, generalise } from './cause.ts'
import { compressionOf } from './content.ts'
import { property, publishedId } from './envelope.ts'
import { type Explained, explain, type Reader } from './failure.ts'
import { lastText } from './headers.ts'
import type { Masker } from './mask.ts'
import type { Message } from './message.ts'
import { notedRoute, type Route, staleHeaders } from './plan.ts'
import { framed } from './schemas.ts'
import { veilFor } from './shown.ts'
import { thrownIn, topFrame } from './stack.ts'
import { STAMPS, timesRedriven } from './stamps.ts'

export type Origin =
  | { topic: string; partition: number | null; group: string | null }
  | { queue: string }
  /** Only the exchange's bindings can say which queue this was. */
  | { exchange: string; routingKey: string }

/** All that lists and previews need of a dead letter without opening it. Many dead letters share one set. */
export interface Facts {
  causeId: string
  origin: Origin | null
  /** The headers that a re-drive removes. */
  stale: string[]
  notes: string[]
  refusal: string | null
  pointer?: boolean
  redrives: number
  route?: Route
  /** Whether its text is hidden from a search of its stored bytes, by compression or a schema. */
  encoded: boolean
}

export interface Examined {
  facts: Facts
  cause: CauseText
  failedAtMs: number | null
  publishedId: string | null
  /** The job that last re-drove it. */
  redrivenBy: string | null
}

const NO_ERROR = 'No error was recorded'
const NAME_CHARS = 300
/** Past this many causes, errors are told apart by exception and frame only; past twice as many, not at all. */
export const DISTINCT_CAUSES = 500
const REMEMBERED_ERRORS = 10_000

/** `decoded` is the message as its schema reads it, which is where its secrets are looked for. */
export type Examine = (message: Message, decoded?: Message) => Examined

/** For one DLQ's dead letters. `causeIds` are the causes that it has so far. */
export function createExaminer(reader: Reader, masker: Masker, causeIds: string[]): Examine {
  const known = new Set(causeIds)
  const remembered = new Map<string, { id: string; cause: CauseText }>()

  function causeOf(message: Message, failure: Explained): { id: string; cause: CauseText } {
    const exception = failure.exception?.slice(0, NAME_CHARS) ?? null
    const frame = failure.stack && topFrame(failure.stack)
    const root = failure.stack && thrownIn(failure.stack).exception
    const rootException = root && root !== exception ? root : null
    const error = (failure.error ?? (exception ? '' : NO_ERROR)).slice(0, 2000)
    const key = `${exception}\n${rootException}\n${frame}\n${generalise(error)}`
    const seen = remembered.get(key)
    if (seen) return seen
    // Searching the whole message for secrets is slow, and only text that is new can hold a new one.
    const hide = veilFor(message, failure.headers, masker).text
    const named = { exception: exception && hide(exception), rootException, topFrame: frame ? hide(frame) : null }
    const cause =
      [
        { ...named, message: generalise(hide(error)) },
        { ...named, message: 'Various messages' },
      ].find((text, level) => known.has(causeId(text)) || known.size < DISTINCT_CAUSES * (level + 1)) ?? OTHER
    const found = { id: causeId(cause), cause }
    known.add(found.id)
    if (remembered.size >= REMEMBERED_ERRORS) remembered.clear()
    remembered.set(key, found)
    return found
  }

  return (message, decoded = message) => {
    const failure = explain(message, reader)
    const { headers, conventions } = failure
    const { id, cause } = causeOf(decoded, failure)
    return {
      facts: {
        causeId: id,
        origin: originOf(failure, Boolean(message.amqp)),
        stale: staleHeaders(message, failure, reader.denied),
        notes: conventions.flatMap(({ note }) => note ?? []),
        refusal: failure.refusal,
        pointer: failure.pointer,
        redrives: timesRedriven(headers),
        route: notedRoute(message, failure),
        encoded:
          compressionOf(message.body, property(message, headers, 'content-encoding')) !== null ||
          (reader.hasRegistry &&
            Boolean(framed(message.body, message.headers, 'value') ?? framed(message.key, message.headers, 'key'))),
      },
      cause,
      failedAtMs: failure.failedAtMs,
      publishedId: publishedId(message, headers)?.slice(0, 1000) ?? null,
      redrivenBy: /^[\w-]{1,40}(?=\.)/.exec(lastText(headers, STAMPS.id) ?? '')?.[0] ?? null,
    }
  }
}

const OTHER: CauseText = {
  exception: null,
  rootException: null,
  topFrame: null,
  message: 'Other errors, too many to tell apart',
}

function originOf({ topic, partition, group, queue, exchange, routingKey }: Explained, amqp: boolean): Origin | null {
  const named = (name: string | null): name is string => Boolean(name) && Buffer.byteLength(name ?? '') <= 255
  if (!amqp) return named(topic) ? { topic, partition, group: group?.slice(0, NAME_CHARS) ?? null } : null
  if (named(queue)) return { queue }
  return named(exchange) ? { exchange, routingKey: routingKey?.slice(0, 255) ?? '' } : null
}
