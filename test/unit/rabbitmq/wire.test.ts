import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { rawMessage, stamped, takenFrom } from '../../../lib/brokers/rabbitmq/letters/letter.ts'
import { joinProperties, splitProperties } from '../../../lib/brokers/rabbitmq/wire/properties.ts'
import { fieldValue, joinTable, splitTable } from '../../../lib/dead-letters/amqp-table.ts'
import { type Header, textHeader } from '../../../lib/dead-letters/message.ts'

const SEED = { seed: 1 }
const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
const field = (type: string, value: Buffer | null, name = 'h'): Header => ({ name: Buffer.from(name), type, value })
const buffer = (minLength: number, maxLength: number) =>
  fc.uint8Array({ minLength, maxLength }).map((a) => Buffer.from(a))
const SIZES = { t: 1, b: 1, B: 1, s: 2, u: 2, I: 4, i: 4, f: 4, D: 5, l: 8, L: 8, d: 8, T: 8 }
const anyHeader = fc.oneof(
  ...Object.entries(SIZES).map(([type, size]) =>
    fc.record({ name: buffer(0, 255), type: fc.constant(type), value: buffer(size, size) }),
  ),
  fc.record({ name: buffer(0, 255), type: fc.constantFrom('S', 'x', 'F', 'A'), value: buffer(0, 300) }),
  fc.record({ name: buffer(0, 255), type: fc.constant('V'), value: fc.constant(null) }),
)

describe('field tables', () => {
  test('any headers survive joining and splitting, and have a value', async () => {
    await fc.assert(
      fc.property(fc.array(anyHeader), (headers) => {
        expect(splitTable(joinTable(headers))).toEqual(headers)
        for (const header of headers) expect(fieldValue(header)).not.toBeUndefined()
      }),
      SEED,
    )
  })

  test.each([
    ['t', '01', true],
    ['b', 'ff', -1],
    ['B', 'ff', 255],
    ['s', 'fffe', -2],
    ['i', 'f0000000', 0xf0000000],
    ['l', '0020000000000001', 2n ** 53n + 1n],
    ['f', '3fc00000', 1.5],
    ['D', '02 0000013a', 3.14],
    ['T', '0000000000000002', new Date(2000)],
    ['T', 'ffffffffffffffff', 2n ** 64n - 1n],
    ['S', 'ff', hex('ff')],
    ['A', '62 01 56', [1, null]],
    ['F', '01 61 62 07', new Map([['a', 7]])],
    ['F', '01 61 3f', hex('01 61 3f')],
  ])('%s %s', (type, bytes, value) => {
    expect(fieldValue(field(type, hex(bytes)))).toEqual(value)
  })

  test('absurd nesting is cut off as bytes', () => {
    let header = field('V', null)
    for (let depth = 0; depth < 5000; depth++) header = field('F', joinTable([header]))
    let depth = 0
    let value = fieldValue(header)
    for (; value instanceof Map; depth++) value = value.get('h')!
    expect([depth, Buffer.isBuffer(value)]).toEqual([32, true])
  })

  test('what is no table is refused', () => {
    expect(() => splitTable(hex('01 61 53 00000005 61'))).toThrow('runs past')
    expect(() => joinTable([field('bytes', hex('00'))])).toThrow('no AMQP value')
    expect(() => joinTable([field('l', hex('00'))])).toThrow('no AMQP value')
    expect(() => joinTable([field('S', hex(''), 'n'.repeat(256))])).toThrow('255 bytes')
  })
})

describe('letters', () => {
  const properties = [field('S', Buffer.from('id'), 'message-id'), field('S', Buffer.from('app'), 'user-id')]
  const [a, b] = [textHeader('a', '1', 'S'), textHeader('b', '2', 'S')]
  const delivery = (headers: Header[], changes = {}) => ({
    ...{ tag: 1, exchange: 'dlx', routingKey: 'key', redelivered: false, body: Buffer.from('body') },
    properties: joinProperties({ headers, properties }),
    ...changes,
  })
  const refOf = (headers: Header[], changes = {}) => takenFrom(delivery(headers, changes), 'quorum').letter.ref

  test('properties survive joining and splitting, and one that is too long is refused', () => {
    expect(splitProperties(joinProperties({ headers: [b, a], properties }))).toEqual({ headers: [b, a], properties })
    const long = [field('S', Buffer.alloc(256), 'type')]
    expect(() => joinProperties({ headers: [], properties: long })).toThrow('type cannot be 256 bytes')
  })

  test('identity outlasts a look and a rotation', () => {
    const { letter } = takenFrom(delivery([a, b]), 'quorum')
    expect(refOf([b, a, field('l', hex('0000000000000003'), 'x-delivery-count')])).toBe(letter.ref)
    const raw = rawMessage(stamped(letter.message, 'pass'), 'lagwise')
    const rotated = takenFrom(delivery([], { ...raw, exchange: 'lagwise.to.dead' }), 'quorum')
    expect(rotated).toMatchObject({
      rotatedBy: 'pass',
      letter: { ref: letter.ref, message: { amqp: { exchange: 'dlx' } } },
    })
  })

  test('identity is what stored copies hold, whatever the size of the body', () => {
    const headers = ['b', 'ab', 'a', 'é', ''].map((name) => textHeader(name, '1', 'S'))
    expect([refOf(headers), refOf(headers, { body: Buffer.alloc(300_000, 7) })]).toEqual([
      '81ad9d351b9094f76ede8a4dc59b991a',
      'f0003943a13fb294c4e94949f8f93eba',
    ])
  })

  test('identity tells apart all else', () => {
    const refs = [
      refOf([a]),
      refOf([b]),
      refOf([{ ...a, type: 'x' }]),
      refOf([a, textHeader('x-lagwise-redrive-count', '1', 'S')]),
      refOf([a], { routingKey: 'other' }),
      refOf([a], { body: Buffer.from('Body') }),
    ]
    expect(new Set(refs).size).toBe(refs.length)
  })
})
