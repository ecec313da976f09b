import { expect, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { createDecoder } from '../../../lib/brokers/schema-registry.ts'
import { exportMessage } from '../../../lib/dead-letters/export.ts'
import { createMasker } from '../../../lib/dead-letters/mask.ts'
import type { Header } from '../../../lib/dead-letters/message.ts'
import { startRegistry } from '../../support/schema-registry.ts'

const record = (name: string, fields: Record<string, unknown>) =>
  JSON.stringify({
    type: 'record',
    name,
    fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
  })
const GUID = '00112233-4455-6677-8899-aabbccddeeff'
const PROTO = `syntax = "proto3"; package shop; import "money.proto"; import "google/protobuf/timestamp.proto";
  message First { string note = 1; }
  enum Unused { NONE = 0; }
  message Second { message Inner { int64 order_id = 1; Money price = 2; google.protobuf.Timestamp at = 3; } }`

const REPLIES = {
  'schemas/ids/1': {
    schema: record('Order', {
      id: { type: 'long', logicalType: 'timestamp-nanos' },
      price: 'Money',
      note: ['null', 'bytes'],
    }),
    references: [{ name: 'Money', subject: 'shop/money', version: 2 }],
  },
  'subjects/shop%2Fmoney/versions/2': { schema: record('Money', { cents: 'int' }) },
  'schemas/ids/2': {
    schemaType: 'PROTOBUF',
    schema: PROTO,
    references: [{ name: 'money.proto', subject: 'money', version: 1 }],
  },
  'subjects/money/versions/1': {
    schemaType: 'PROTOBUF',
    schema: 'syntax = "proto3"; package shop; message Money { int32 cents = 1; }',
  },
  'schemas/ids/3': { schemaType: 'JSON', schema: '{}' },
  'schemas/ids/4': { schema: '{"type":"array","items":"double"}' },
  'schemas/ids/5': { schema: '{"type":"array","items":"null"}' },
  'schemas/ids/6': {
    schema: JSON.stringify({
      type: 'record',
      name: 'Envelope',
      namespace: 'shop-db.public.orders',
      fields: [
        { name: 'before', type: [JSON.parse(record('Value', { id: 'int' })), 'null'], default: null },
        { name: 'after', type: 'shop-db.public.orders.Value' },
      ],
    }),
  },
  'schemas/ids/7': {
    schema: record('Amounts', {
      refund: ['null', { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }],
      total: { type: 'fixed', name: 'Total', size: 9, logicalType: 'decimal', precision: 20 },
      raw: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2_000_000_000 },
      ratio: 'double',
    }),
  },
  [`schemas/guids/${GUID}`]: { schema: '"string"' },
}

const hex = (text: string) => Buffer.from(text.replace(/[ -]/g, ''), 'hex')
const message = (body: string, headers: Header[] = []) => ({ key: null, body: hex(body), headers, timestampMs: null })

test.each([
  [
    'Avro with a reference',
    '00 00000001 8280808080808020 d00f 02 0201',
    '{"id":9007199254740993,"price":{"cents":1000},"note":"AQ=="}',
  ],
  ["an Avro schema that only Java's parser allows", '00 00000006 02 0e', '{"before":null,"after":{"id":7}}'],
  [
    'Avro with decimals and NaN',
    '00 00000007 0202fb 010000000000000001 0201 000000000000f87f',
    '{"refund":-0.05,"total":18446744073709551617,"raw":"AQ==","ratio":"NaN"}',
  ],
  ['the first Protobuf message', '00 00000002 00 0a026869', '{"note":"hi"}'],
  [
    'a nested Protobuf message',
    '00 00000002 040200 088180808080808010 12020805 1a020801',
    '{"order_id":"9007199254740993","price":{"cents":5},"at":{"seconds":"1"}}',
  ],
  ['JSON Schema', '00 00000003 7b7d', '{}'],
  ['a GUID', `01 ${GUID} 046869`, '"hi"'],
])('%s is decoded with every digit', async (_, body, json) => {
  const decoded = await createDecoder({ schemaRegistry: await startRegistry(REPLIES) })(message(body))
  expect([decoded.bodyNote, String(decoded.message.body)]).toEqual([expect.stringContaining('Decoded from'), json])
})

test('a schema id may be in a header', async () => {
  const headers = [{ name: Buffer.from('__value_schema_id'), type: 'bytes', value: hex(`01 ${GUID}`) }]
  expect(
    String(
      (await createDecoder({ schemaRegistry: await startRegistry(REPLIES) })(message('046869', headers))).message.body,
    ),
  ).toBe('"hi"')
})

test.each([
  ['00 00000001 02', 'Not valid Avro for schema 1: it ends too soon'],
  ['00 00000004 8080808080808001', 'Not valid Avro for schema 4: it claims more than it holds'],
  [`00 00000005 ${'d00f'.repeat(1000)}00`, 'Not valid Avro for schema 5: it claims more than it holds'],
  ['00 00000004 00 00', 'Not valid Avro for schema 4: bytes are left over'],
  ['00 00000002 0212', 'Not valid Protobuf for schema 2: it names a message that the schema does not have'],
  ['00 00000009 00', 'Not decoded with schema 9: the registry does not have it'],
])('case %# stays as it is, and says why', async (body, bodyNote) => {
  expect(await createDecoder({ schemaRegistry: await startRegistry(REPLIES) })(message(body))).toEqual({
    message: message(body),
    keyNote: null,
    bodyNote,
  })
})

test('a registry that refuses or is away leaves the bytes', async () => {
  const refusing = { ...(await startRegistry(REPLIES)), password: 'wrong' }
  const away = { url: `http://127.0.0.1:${await freePort()}` }
  const notes = await Promise.all(
    [refusing, away].map(
      async (registry) => (await createDecoder({ schemaRegistry: registry })(message('00 00000003 7b7d'))).bodyNote,
    ),
  )
  expect(notes).toEqual([expect.stringContaining('answered 401'), expect.stringContaining('could not be reached')])
})

test('what may hold a masked field is withheld while its schema cannot be had, from exports too', async () => {
  const schemaRegistry = { url: `http://127.0.0.1:${await freePort()}` }
  const wire = message(`00 00000001 ${Buffer.from('kim@example.com').toString('hex')}`)
  const decoded = await createDecoder({ schemaRegistry, mask: ['email'] })(wire)
  expect([String(decoded.message.body), decoded.bodyNote]).toEqual(['******', expect.stringContaining('It is hidden')])
  expect(exportMessage(wire, decoded.message, createMasker(['email']))).toMatchObject({
    body: { text: '******' },
    masked: true,
  })
})
