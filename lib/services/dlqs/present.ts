import type { Decoded } from '../../brokers/schema-registry.ts'
import { factsOf, letterId, stateNamed } from '../../dead-letters/chunk.ts'
import { LOOKAHEAD_BYTES, show } from '../../dead-letters/content.ts'
import { applyEdit, type Edit } from '../../dead-letters/edit.ts'
import { cloudEventOf, traceIdOf } from '../../dead-letters/envelope.ts'
import { type Explained, explain } from '../../dead-letters/failure.ts'
import { type HeaderIndex, indexHeaders, plausibleMs } from '../../dead-letters/headers.ts'
import { MASK } from '../../dead-letters/mask.ts'
import type { Header, Message } from '../../dead-letters/message.ts'
import type { DlqPolicy } from '../../dead-letters/policy.ts'
import { unpackedBody, type Veil, veilFor } from '../../dead-letters/shown.ts'
import { positionOf } from '../../store/dead-letters/letters.ts'
import { timeOf } from '../service.ts'
import type { Stored } from './find.ts'
import type { MessageDetailView, MessageView } from './view.ts'

/** How much of each part is shown, in characters. A browser is slow to lay out much more. */
const IN_LIST = { key: 200, body: 300, error: 300 }
const WHOLE = { key: 4096, body: 256 * 1024, error: 16 * 1024, stack: 128 * 1024, header: 8 * 1024 }
const MOST_HEADERS = 500

function cut(text: string | null, veil: Veil, limitChars: number): string | null {
  return (
    text &&
    veil
      .text(text.slice(0, limitChars + LOOKAHEAD_BYTES))
      .slice(0, limitChars)
      .toWellFormed()
  )
}

/** A message's key and body as they are shown, with their sizes on the wire. */
export function presentParts(
  wire: Message,
  { message, keyNote, bodyNote }: Decoded,
  { headers, veil }: { headers: HeaderIndex; veil: Veil },
  limits: { key: number; body: number },
): Pick<MessageView, 'key' | 'body'> {
  const { bytes, note } = unpackedBody(message, headers)
  const body = show(bytes, { limitChars: limits.body, mask: veil.text, indent: limits === WHOLE })
  const key = show(message.amqp ? Buffer.from(message.amqp.routingKey) : message.key, {
    limitChars: limits.key,
    mask: veil.text,
  })
  return {
    key: { ...key, bytes: wire.key?.length ?? key.bytes, note: (keyNote && veil.text(keyNote)) ?? key.note },
    body: { ...body, bytes: wire.body?.length ?? 0, note: note ?? (bodyNote && veil.text(bodyNote)) ?? body.note },
  }
}

type MessageFacts = Omit<MessageView, 'key' | 'body'>

export function presentFacts({ chunk, slot }: Stored, failure: Explained, veil: Veil, limits = IN_LIST): MessageFacts {
  const facts = factsOf(chunk.entries, slot)
  return {
    id: String(letterId(chunk.id, slot)),
    state: stateNamed(chunk.states[slot]),
    ...positionOf(chunk, slot),
    failedAt: timeOf(failure.failedAtMs),
    causeId: facts.causeId,
    exception: cut(failure.exception, veil, IN_LIST.error),
    error: cut(failure.error, veil, limits.error),
    origin: cut(failure.topic ?? failure.queue ?? failure.exchange, veil, 255),
    redrives: facts.redrives,
  }
}

function summary(stored: Stored, failure: Explained, veil: Veil, limits: typeof IN_LIST): MessageView {
  return {
    ...presentFacts(stored, failure, veil, limits),
    ...presentParts(stored.message, stored.decoded, { headers: failure.headers, veil }, limits),
  }
}

export function presentMessage(stored: Stored, { reader, masker }: DlqPolicy, limits = IN_LIST): MessageView {
  const failure = explain(stored.message, reader)
  return summary(stored, failure, veilFor(stored.decoded.message, failure.headers, masker), limits)
}

export function presentWholeMessage(stored: Stored, { reader, masker, traceUrl }: DlqPolicy): MessageDetailView {
  const { message } = stored.decoded
  const failure = explain(message, reader)
  const veil = veilFor(message, failure.headers, masker)
  const { partition, offset, group, exchange, routingKey } = failure
  const traceId = traceIdOf(failure.headers)
  const event = cloudEventOf(message, failure.headers)
  const attribute = ([name, value]: [string, string]): [string, string] => [
    name,
    masker.hides(name) ? MASK : (cut(value, veil, 1000) ?? ''),
  ]
  return {
    ...summary(stored, failure, veil, WHOLE),
    convention: failure.conventions[0]?.name ?? null,
    originDetail: {
      partition,
      offset,
      group: cut(group, veil, 255),
      exchange: cut(exchange, veil, 255),
      routingKey: cut(routingKey, veil, 255),
    },
    attempts: failure.attempts,
    stack: cut(failure.stack, veil, WHOLE.stack),
    timestamp: timeOf(plausibleMs(message.timestampMs)),
    headers: message.headers.slice(0, MOST_HEADERS).map((header) => veil.header(header, WHOLE.header)),
    properties: message.amqp?.properties.map((header) => veil.header(header, WHOLE.header)) ?? [],
    cloudEvent: event && Object.fromEntries([...event].slice(0, MOST_HEADERS).map(attribute)),
    traceUrl: traceId && traceUrl ? traceUrl.replaceAll('{traceId}', traceId) : null,
    masked: veil.used(),
  }
}

type Editable = Pick<MessageDetailView, 'body' | 'headers'>

/**
 * What an edit leaves alone is masked as in the original, though the edit may take out the field that an error quotes.
 * What was typed is masked only by its own names, or it would tell whether a guess is one of the original's secrets.
 */
export function presentEdit(
  original: Message,
  edit: Edit,
  { masker }: DlqPolicy,
): { before: Editable; after: Editable } {
  const veilOf = (message: Message): Veil => veilFor(message, indexHeaders(message.headers), masker)
  const kept = veilOf(original)
  const typed = veilOf(applyEdit({ key: null, body: null, headers: [], timestampMs: null }, edit))
  const ownHeaders = new Set<Header>(original.headers)
  const present = ({ body, headers }: Message): Editable => ({
    body: show(body, { limitChars: WHOLE.body, mask: (body === original.body ? kept : typed).text, indent: true }),
    headers: headers
      .slice(0, MOST_HEADERS)
      .map((header) => (ownHeaders.has(header) ? kept : typed).header(header, WHOLE.header)),
  })
  return { before: present(original), after: present(applyEdit(original, edit)) }
}
