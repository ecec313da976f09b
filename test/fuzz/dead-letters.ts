import assert from 'node:assert/strict'
import { rawMessage, takenFrom } from '../../lib/brokers/rabbitmq/letters/letter.ts'
import { fieldValue, joinTable, splitTable } from '../../lib/dead-letters/amqp-table.ts'
import { generalise, hintFor } from '../../lib/dead-letters/cause.ts'
import { ChunkPacker } from '../../lib/dead-letters/chunk.ts'
import { show } from '../../lib/dead-letters/content.ts'
import { csvLine, exportMessage } from '../../lib/dead-letters/export.ts'
import { createExaminer } from '../../lib/dead-letters/facts.ts'
import type { Header, Message } from '../../lib/dead-letters/message.ts'
import { dlqOrigins, retryTier } from '../../lib/dead-letters/names.ts'
import { openBlock, packMessages } from '../../lib/dead-letters/packing.ts'
import { deliveryRewrite, recordRewrite } from '../../lib/dead-letters/plan.ts'
import { policyFor } from '../../lib/dead-letters/policy.ts'
import { compile, framed } from '../../lib/dead-letters/schemas.ts'
import { createSearch } from '../../lib/dead-letters/search.ts'
import { thrownIn, topFrame } from '../../lib/dead-letters/stack.ts'
import { presentWholeMessage } from '../../lib/services/dlqs/present.ts'
import { BODIES, LETTERS, STACKS } from './letters.ts'
import { hex, orRefused, target } from './target.ts'

const policy = policyFor({ topic: 'orders_error' }, { mask: ['card*'] })
const { reader, masker } = policy
const examine = createExaminer(reader, masker, [])
const packer = new ChunkPacker()
const DELIVERIES = LETTERS.filter(({ amqp }) => amqp)

/** A header's type is one byte on AMQP, and fixed on Kafka. */
function asOnTheWire(message: Message): Message {
  const typed = (headers: Header[]) =>
    headers.map((header) => ({ ...header, type: message.amqp ? (/[a-z]/i.exec(header.type)?.[0] ?? 'S') : 'bytes' }))
  const amqp = message.amqp && { ...message.amqp, properties: typed(message.amqp.properties) }
  return { ...message, headers: typed(message.headers), ...(amqp && { amqp }) }
}

function scanned(message: Message) {
  packer.add({ ref: 'ref', message }, examine(message))
  return packer.take()[0]!
}

const AVRO = {
  type: 'record',
  name: 'Order',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'tags', type: { type: 'map', values: { type: 'array', items: 'string' } } },
    { name: 'marks', type: { type: 'array', items: 'null' } },
    { name: 'next', type: ['null', 'Order'] },
  ],
}
const PROTO = 'syntax = "proto3"; message A { repeated int64 ids = 1; A next = 2; map<string, A> by = 3; bytes b = 4; }'
const avro = await compile({ type: 'AVRO', text: JSON.stringify(AVRO), references: [] })
const protobuf = await compile({ type: 'PROTOBUF', text: PROTO, references: [] })
const decoding = (decoder: typeof avro) => (bytes: Buffer) => {
  const found = framed(bytes, [], 'value')
  const json = found && orRefused(() => decoder.decode(found.rest))
  if (json) JSON.parse(json)
}

export const deadLetterTargets = {
  'scan of a dead letter': target(LETTERS, (given) => {
    const message = asOnTheWire(given)
    assert.deepEqual(openBlock(scanned(message).payload).message(0), message)
  }),
  'view and export of a dead letter': target(LETTERS, (given) => {
    const message = asOnTheWire(given)
    const chunk = { ...scanned(message), id: 1, bytes: 0, states: 'o' }
    const decoded = { message, keyNote: null, bodyNote: null }
    JSON.stringify([
      presentWholeMessage({ chunk, slot: 0, message, decoded }, policy),
      exportMessage(message, message, masker),
    ])
  }),
  'rewrite of a dead letter': target(LETTERS, (given) => {
    const message = asOnTheWire(given)
    const { facts } = examine(message)
    if (facts.refusal) return
    const sent = (message.amqp ? deliveryRewrite(facts, 'orders', reader) : recordRewrite(facts))(message, 'job.1')
    if (message.amqp) orRefused(() => rawMessage(sent, 'lagwise'), RangeError)
    else assert.deepEqual([sent.key, sent.body], [message.key, message.body])
  }),
  search: target(
    LETTERS.map((message) => ({ message, terms: ['4711', 'k', 'tenant=acme', 'order.items.sku=a'] })),
    ({ message, terms: [q, key, header, field] }) => {
      for (const terms of [{ q }, { key }, { header }, { field }]) {
        const cut = Object.fromEntries(Object.entries(terms).map(([name, term]) => [name, term?.slice(0, 1000)]))
        createSearch(cut, masker)?.matches(asOnTheWire(message), '')
      }
    },
  ),
  'stacks and causes': target(STACKS, (stack) =>
    hintFor({ ...thrownIn(stack), rootException: null, topFrame: topFrame(stack), message: generalise(stack) }),
  ),
  masking: target(BODIES, (text) => {
    // Whatever follows it, a secret that comes first is whole.
    assert.doesNotMatch(masker.mask(`{"password":"s3cr3t-value"} ${text}`), /s3cr3t-value/)
    csvLine([show(Buffer.from(text), { limitChars: 256 * 1024, mask: masker.mask, indent: true }).text])
  }),
  'DLQ and tier names': target(
    ['error.orders.billing', 'orders-retry-5m', 'delay_a_b_100_retry', 'a.b-c.dlq'],
    (name) => [dlqOrigins(name.slice(0, 255)), retryTier(name)],
  ),
  'AMQP tables': target(
    DELIVERIES.map(({ headers }) => joinTable(headers)),
    (bytes) => {
      const headers = orRefused(() => splitTable(bytes), RangeError)
      if (headers) assert.deepEqual(joinTable(headers), bytes)
      headers?.forEach(fieldValue)
    },
  ),
  'AMQP properties': target(
    DELIVERIES.map((message) => ({ ...rawMessage(message, null), tag: 1, exchange: 'dead', redelivered: true })),
    (delivery) => {
      const taken = orRefused(() => takenFrom(delivery, 'quorum'), RangeError)
      if (taken) scanned(taken.letter.message)
    },
  ),
  'stored dead letters': target([packMessages(LETTERS.slice(-4))], (packed) =>
    orRefused(() => [0, 1, 2, 3].map(openBlock(packed).message)),
  ),
  Avro: target(
    [hex('00 00000001 02 020261 020262 00 00 04 00 02 04 00 00 00'), hex('00 00000001 02 00 feff07feff07 00 00')],
    decoding(avro),
  ),
  Protobuf: target([hex('00 00000002 00 0a020102 1203220161 1a050a01611200')], decoding(protobuf)),
}
