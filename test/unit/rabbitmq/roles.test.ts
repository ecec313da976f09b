import { describe, expect, test } from 'vitest'
import { definitionOf } from '../../../lib/brokers/rabbitmq/definition.ts'
import { overlap, router } from '../../../lib/brokers/rabbitmq/routing.ts'
import { rolesOf } from '../../../lib/brokers/rabbitmq/watch/roles.ts'

interface Queue {
  to?: string
  dlx?: string
  key?: string
  ttl?: number
  served?: boolean
  isDlq?: boolean
}

/** Each exchange is named after its type. A binding is [exchange, key, queue or exchange]. */
function roles(queues: Record<string, Queue>, bindings: [string, string, string][] = []) {
  const { deadLettersOf } = router(
    [...new Set(bindings.map(([name]) => name))].map((name) => ({ vhost: '/', name, type: name.replace(/\d/, '') })),
    bindings.map(([source, routing_key, destination]) => ({
      ...{ vhost: '/', source, routing_key, destination },
      destination_type: destination in queues ? 'queue' : 'exchange',
    })),
  )
  const routed = Object.entries(queues).map(([name, { to, dlx, key, ttl, served = false, isDlq }]) => {
    const policy = { 'dead-letter-exchange': to ? '' : dlx, 'dead-letter-routing-key': to ?? key, 'message-ttl': ttl }
    const definition = definitionOf({ vhost: '/', name }, [policy])
    return { definition, served, isDlq, deadLettersTo: deadLettersOf(definition) }
  })
  return [...rolesOf(routed).values()].map((role) => ('feeds' in role ? `${role.is} of ${role.feeds}` : role.is))
}

describe('what a queue is for', () => {
  test.each<[string, Record<string, Queue>, string[]]>([
    ['a plain DLQ', { a: { to: 'b' }, b: {} }, ['flow', 'dlq of a']],
    ['a DLQ with a consumer', { a: { to: 'b', served: true }, b: { served: true } }, ['flow', 'dlq of a']],
    ['a shared DLQ', { a: { to: 'c' }, b: { to: 'c' }, c: {} }, ['flow', 'flow', 'dlq of a,b']],
    ['a policy that covers the DLQ too', { a: { to: 'b' }, b: { to: 'b' } }, ['flow', 'dlq of a']],
    ['a work queue with a TTL and no consumers yet', { a: { to: 'b', ttl: 9 }, b: {} }, ['flow', 'dlq of a']],
    ['one whose DLQ is consumed', { a: { to: 'a.dlq', ttl: 9 }, 'a.dlq': { served: true } }, ['flow', 'dlq of a']],
    ['a retry loop', { a: { to: 'b' }, b: { to: 'a', ttl: 9 } }, ['flow', 'tier of a']],
    [
      'a loop with a TTL on both',
      { a: { to: 'b', ttl: 9, served: true }, b: { to: 'a', ttl: 9 } },
      ['flow', 'tier of a'],
    ],
    ['a loop with expiry per message', { a: { to: 'b', served: true }, b: { to: 'a' } }, ['flow', 'tier of a']],
    [
      'a loop through a queue named as a DLQ',
      { a: { to: 'a.dlq' }, 'a.dlq': { to: 'a', ttl: 9 } },
      ['flow', 'tier of a'],
    ],
    [
      'a DLQ that can be rejected back',
      { a: { to: 'a.dlq', served: true }, 'a.dlq': { to: 'a' } },
      ['flow', 'dlq of a'],
    ],
    ['a delay before the work', { a: { to: 'b', ttl: 9 }, b: { served: true } }, ['tier of b', 'flow']],
    ['a delay known by its name', { 'b.wait': { to: 'b' }, b: {} }, ['tier of b', 'flow']],
    ['a tier that its consumer delays', { a: {}, 'a.retry.30s': { served: true } }, ['flow', 'tier of a']],
    ['a name that only sounds like a tier', { 'payment-retry': { served: true } }, ['flow']],
    ['overflow into more work', { a: { to: 'b' }, b: { to: 'c' }, c: {} }, ['flow', 'flow', 'dlq of b']],
    ['one that a person added', { a: {}, 'a-retry': { isDlq: true } }, ['flow', 'dlq of ']],
    ['one that a person dismissed', { a: { to: 'a.dlq' }, 'a.dlq': { isDlq: false } }, ['flow', 'flow']],
    ['a DLQ by name alone', { a: {}, a_error: {} }, ['flow', 'dlq of a']],
    [
      'retries and then a parking lot',
      { a: { to: 'b', served: true }, b: { to: 'a', ttl: 9 }, 'a.parkingLot': {} },
      ['flow', 'tier of a', 'dlq of a'],
    ],
  ])('%s', (_, queues, expected) => {
    expect(roles(queues)).toEqual(expected)
  })

  test('a shared exchange sends each queue its own way, by the keys that reach it', () => {
    const queues = { a: { dlx: 'direct' }, b: { dlx: 'direct' }, x: {}, y: {} }
    const bindings: [string, string, string][] = [
      ['topic', 'order.*', 'a'],
      ['direct', 'order.paid', 'x'],
      ['direct', 'b', 'y'],
    ]
    expect(roles(queues, bindings)).toEqual(['flow', 'flow', 'dlq of a', 'dlq of b'])
  })

  test('exchanges bound to exchanges are followed, round a loop too', () => {
    const bindings: [string, string, string][] = [
      ['fanout', '', 'topic'],
      ['topic', '#', 'fanout'],
      ['topic', 'dead.#', 'x'],
      ['topic', 'live.#', 'y'],
    ]
    expect(roles({ a: { dlx: 'fanout', key: 'dead' }, x: {}, y: {} }, bindings)).toEqual(['flow', 'dlq of a', 'flow'])
  })

  test('when any key may arrive, one possible DLQ is taken and several are not guessed among', () => {
    const queues = { a: { dlx: 'direct' }, x: {}, y: {} }
    const one: [string, string, string][] = [
      ['fanout', '', 'a'],
      ['direct', 'k', 'x'],
    ]
    expect(roles(queues, one)).toEqual(['flow', 'dlq of a', 'flow'])
    expect(roles(queues, [...one, ['direct', 'l', 'y']])).toEqual(['flow', 'flow', 'flow'])
  })
})

test.each([
  ['a.b', 'a.*', true],
  ['a', 'a.*', false],
  ['a', 'a.#', true],
  ['*.b', 'a.#', true],
  ['#.a', 'b.#', true],
  ['#.a', '#.b', false],
  [`${'#.'.repeat(120)}a`, `${'#.'.repeat(120)}b`, false],
])('topic patterns %s and %s overlap: %s', (a, b, expected) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected])
})
