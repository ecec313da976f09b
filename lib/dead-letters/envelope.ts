import { jsonReader } from './conventions/json.ts'
import { asText, type HeaderIndex, lastText, plainValue } from './headers.ts'
import type { Message } from './message.ts'

/** An AMQP property, or the Kafka header that stands in for it. */
export function property(message: Message, headers: HeaderIndex, name: string): string | null {
  const set = message.amqp?.properties.find((candidate) => candidate.name.toString() === name)
  return set ? asText(plainValue(set)) : lastText(headers, name)
}

const ATTRIBUTE = /^(?:ce_|cloudEvents[_:])(.+)$/
const STRUCTURED = ['specversion', 'id', 'source', 'type', 'subject', 'time', 'datacontenttype', 'dataschema']

/** CloudEvents attributes, from the headers in binary mode and from the body in structured mode. */
export function cloudEventOf(message: Message, headers: HeaderIndex): Map<string, string> | null {
  const attributes = new Map<string, string>()
  if (property(message, headers, 'content-type')?.startsWith('application/cloudevents')) {
    const at = jsonReader(message.body?.toString())
    for (const name of STRUCTURED) if (typeof at(name) === 'string') attributes.set(name, at(name) as string)
  }
  for (const header of headers.keys()) {
    const name = ATTRIBUTE.exec(header)?.[1]
    if (name) attributes.set(name, lastText(headers, header) ?? '')
  }
  return attributes.has('id') ? attributes : null
}

/** What the publisher calls this message. Two dead letters with the same one are duplicates. */
export function publishedId(message: Message, headers: HeaderIndex): string | null {
  const event = cloudEventOf(message, headers)
  return event
    ? JSON.stringify([event.get('source'), event.get('id')])
    : property(message, headers, 'message-id') || null
}

const TRACE_HEADERS = [
  'traceparent',
  'ce_traceparent',
  'Diagnostic-Id',
  'b3',
  'X-B3-TraceId',
  'x-b3-traceid',
  'uber-trace-id',
]

/** In W3C, B3 or Jaeger form. It is only ever hex digits, so it is safe in a link. */
export function traceIdOf(headers: HeaderIndex): string | null {
  const values = TRACE_HEADERS.map((name) => lastText(headers, name) ?? '')
  return values.map((value) => /^(?:\d\d-)?([\da-f]{32}|[\da-f]{16})(?:$|[-:])/i.exec(value)?.[1]).find(Boolean) ?? null
}
