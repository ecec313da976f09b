import { hash } from 'node:crypto'
import { deflateSync, gzipSync, zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { MAX_UNPACKED_BYTES, show, unpack } from '../../../lib/dead-letters/content.ts'
import { cloudEventOf } from '../../../lib/dead-letters/envelope.ts'
import { indexHeaders } from '../../../lib/dead-letters/headers.ts'
import { createMasker } from '../../../lib/dead-letters/mask.ts'
import { maskingAlso } from '../../../lib/dead-letters/mask-values.ts'
import { type Message, textHeader } from '../../../lib/dead-letters/message.ts'
import { compressBlock, openBlock, packMessages } from '../../../lib/dead-letters/packing.ts'
import { createSearch, type Terms } from '../../../lib/dead-letters/search.ts'
import { buildSieve, probesFor } from '../../../lib/dead-letters/sieve.ts'

const masker = createMasker(['customer.iban', 'x-tenant-*'])
const shown = (text: string | Buffer, limitChars = 1000) =>
  show(Buffer.from(text), { limitChars, mask: masker.mask, indent: true })

describe('content', () => {
  test('JSON keeps its digits, order and repeated keys', () => {
    expect(shown('{"2":1.10,"1":[73314510714175488,{}],"2":"a, \\"b\\": {"}')).toMatchObject({
      format: 'json',
      text: '{\n  "2": 1.10,\n  "1": [\n    73314510714175488,\n    {}\n  ],\n  "2": "a, \\"b\\": {"\n}',
    })
  })

  test('what is not JSON or not text says so', () => {
    expect(shown('{"a":1,}')).toMatchObject({ format: 'text', note: 'Not valid JSON at position 7' })
    expect(shown(Buffer.of(0xff, 0))).toMatchObject({ format: 'hex', text: 'ff00' })
  })

  test('a huge or absurdly nested body is bounded', () => {
    const { truncated, bytes, text } = shown('é'.repeat(5e6))
    expect([truncated, bytes, text]).toEqual([true, 1e7, 'é'.repeat(1000)])
    const deep = '['.repeat(50_000) + ']'.repeat(50_000)
    expect(shown(deep, 200_000)).toMatchObject({ text: deep, note: expect.stringContaining('Nested') })
  })

  test('compressed bodies open, and a bomb is refused', () => {
    for (const [packed, declared] of [
      [gzipSync('hello'), null],
      [zstdCompressSync('hello'), null],
      [deflateSync('hello'), 'deflate'],
    ] as const) {
      expect(String(unpack(packed, declared).bytes)).toBe('hello')
    }
    const bomb = gzipSync(Buffer.alloc(MAX_UNPACKED_BYTES + 1))
    expect(unpack(bomb, null)).toEqual({ bytes: bomb, note: 'Not decompressed from gzip: it would be over 16 MB' })
  })

  test('CloudEvents attributes are read in both modes', () => {
    const read = (name: string, value: string, body: string) => {
      const headers = [textHeader(name, value, 'bytes')]
      return cloudEventOf(
        { key: null, body: Buffer.from(body), headers, timestampMs: null },
        indexHeaders(headers),
      )?.get('id')
    }
    expect([
      read('ce_id', '7', ''),
      read('content-type', 'application/cloudevents+json', '{"id":"8"}'),
      read('id', '9', ''),
    ]).toEqual(['7', '8', undefined])
  })
})

describe('masking', () => {
  test.each([
    ['{"password":"a \\"b\\" c","n":1}', '{"password":"******","n":1}'],
    [
      '{"accessToken" : 12345,"credentials":{"a":["}"]},"n":1}',
      '{"accessToken" : "******","credentials":"******","n":1}',
    ],
    ['{"inner":"{\\"api_key\\":\\"a\\\\\\"b\\",\\"n\\":1}"}', '{"inner":"{\\"api_key\\":\\"******\\",\\"n\\":1}"}'],
    ['{"secret":"cut sho', '{"secret":"******'],
    ['{"IBAN":"DE89","caliban":"x"}', '{"IBAN":"******","caliban":"x"}'],
    ['user=kim&pwd=abc&x=1', 'user=kim&pwd=******&x=1'],
    ['<Password>abc</Password><n>1</n>', '<Password>******</Password><n>1</n>'],
    ['Authorization: Bearer abc.def', 'Authorization: ******'],
    ['sent Bearer abcDEF123456789 to it', 'sent Bearer ****** to it'],
    ['postgres://kim:abc@db/shop', 'postgres://kim:******@db/shop'],
    ['got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln', 'got ******'],
  ])('%s', (text, masked) => {
    expect(masker.mask(text)).toBe(masked)
  })

  test.each([
    '{"tokenCount":3,"secretary":"kim","id":4111111111111111}',
    'Unexpected token: }',
    'List<Token> is empty',
    '<a><token/> <n>1</n></a>',
    'Basic authentication failed',
  ])('%s is left alone', (text) => {
    expect(masker.mask(text)).toBe(text)
  })

  test('a value is hidden where it is quoted, and not where it is part of another', () => {
    expect(maskingAlso(masker, new Set(['1234', '7']))('PIN 1234 for order 991234 is not 7')).toBe(
      'PIN ****** for order 991234 is not 7',
    )
  })

  test('headers are hidden by name', () => {
    expect(['Authorization', 'X-Api-Key', 'x-tenant-id', 'traceparent'].map(masker.hides)).toEqual([
      true,
      true,
      true,
      false,
    ])
  })

  test('whatever a secret field holds, JSON stays JSON and the rest stays whole', async () => {
    const property = fc.property(fc.jsonValue(), (password) => {
      const masked = JSON.parse(masker.mask(JSON.stringify({ a: 1, password, z: 2 })))
      expect(masked).toEqual({ a: 1, password: password === '' ? '' : '******', z: 2 })
    })
    await fc.assert(property, { seed: 1, numRuns: 500 })
  })
})

describe('search', () => {
  const message: Message = {
    key: Buffer.from('k-1'),
    body: Buffer.from('{"id":9007199254740993,"city":"Z\\u00fcrich","lines":[{"sku":"a\\/b"}],"token":"sesame"}'),
    headers: [textHeader('Tenant', 'Acme Ltd', 'bytes')],
    timestampMs: null,
  }
  const stored = openBlock(packMessages([message]))
    .stored(0)
    .toString('latin1')

  test.each<[Terms, boolean]>([
    [{ q: 'zürich' }, true],
    [{ q: 'ACME l' }, true],
    [{ q: '.*' }, false],
    [{ q: 'sesame' }, false],
    [{ key: 'k-1' }, true],
    [{ key: 'k-' }, false],
    [{ header: 'tenant' }, true],
    [{ header: 'tenant=other' }, false],
    [{ field: 'id=9007199254740993' }, true],
    [{ field: 'id=9007199254740992' }, false],
    [{ field: 'lines.sku=a/b' }, true],
    [{ field: 'lines.0.sku' }, true],
    [{ field: 'constructor' }, false],
    [{ q: 'acme', key: 'other' }, false],
  ])('%j: %s', (terms, found) => {
    const search = createSearch(terms, masker)!
    expect(search.matches(message, '')).toBe(found)
    if (found) expect(search.mayMatch(stored)).toBe(true)
  })
})

test('stored messages come back byte for byte', async () => {
  const bytes = fc.uint8Array({ maxLength: 30 }).map((array) => Buffer.from(array))
  const headers = fc.array(
    fc.record({ name: bytes, type: fc.constantFrom('bytes', 'S', 'F'), value: fc.option(bytes) }),
  )
  const amqp = fc.record({ exchange: fc.string(), routingKey: fc.string({ unit: 'grapheme' }), properties: headers })
  const message = fc.record(
    { key: fc.option(bytes), body: fc.option(bytes), headers, timestampMs: fc.option(fc.integer()), amqp },
    { requiredKeys: ['key', 'body', 'headers', 'timestampMs'] },
  )
  const property = fc.property(fc.array(message, { minLength: 1 }), (messages) => {
    const block = openBlock(packMessages(messages))
    expect(messages.map((_, slot) => block.message(slot))).toEqual(messages)
  })
  await fc.assert(property, { seed: 1 })
})

test('a sieve misses no run, however its chunk repeats itself', async () => {
  const pieces = fc.array(fc.string({ minLength: 1, maxLength: 120, size: 'max' }), { minLength: 1, maxLength: 4 })
  const property = fc.property(pieces, fc.array(fc.nat(), { minLength: 5, maxLength: 20 }), (texts, order) => {
    const text = order.map((n) => texts[n % texts.length]!.slice(n % 3)).join('')
    const sieve = buildSieve(Buffer.from(text), 100_000)
    const probes = probesFor(Array.from(text, (_, at) => text.slice(at, at + 6)))
    expect(probes.filter(({ at, mask }) => !(sieve[at % sieve.length]! & mask))).toEqual([])
  })
  await fc.assert(property, { seed: 1 })
})

test('a sieve lets through any text that its chunk holds, and little else', () => {
  const ids = Array.from({ length: 4000 }, (_, n) => hash('md5', String(n)))
  const block = Buffer.from(ids.slice(0, 2000).join(' order-'))
  const sieve = buildSieve(block, compressBlock(block).length)
  const passes = (text: string) => probesFor([text]).every(({ at, mask }) => sieve[at % sieve.length]! & mask)
  expect(ids.slice(1, 2000).every((id) => passes(`ORDER-${id.slice(0, 9)}`) && passes(id.slice(20)))).toBe(true)
  expect(ids.slice(2000).filter(passes).length).toBeLessThan(20)
})
