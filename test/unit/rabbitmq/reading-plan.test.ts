import { expect, test } from 'vitest'
import { definitionOf, policiesOn } from '../../../lib/brokers/rabbitmq/definition.ts'
import { readingPlan } from '../../../lib/brokers/rabbitmq/letters/reading-plan.ts'

function plan({ type = 'quorum', args = {}, policy = {}, queue = {}, broker = {} }) {
  const definition = definitionOf({ vhost: '/', name: 'dead', type, arguments: args }, [policy])
  return readingPlan(
    { definition, outage: undefined, ready: 10, unacked: 0, consumers: 0, averageBytes: 1000, ...queue },
    { version: '4.2.5', alarm: undefined, spareMemoryBytes: 8e9, ...broker },
  )
}

test.each([
  ['4.2.5', undefined, undefined, 'rotation'],
  ['4.2.5', -1, undefined, 'in-place'],
  ['4.2.5', undefined, -1, 'in-place'],
  ['4.2.5', 5, -1, 'rotation'],
  ['4.2.5', -1, 5, 'rotation'],
  ['4.2.5', 0, undefined, 'refused'],
  ['3.13.7', undefined, undefined, 'in-place'],
  ['3.13.7', undefined, 5, 'rotation'],
  ['3.13.7', -1, undefined, 'refused'],
  ['5.0.0', undefined, undefined, 'rotation'],
])('a quorum DLQ on %s with the limits %s and %s: %s', (version, argument, policy, mode) => {
  const limits = { args: { 'x-delivery-limit': argument }, policy: { 'delivery-limit': policy } }
  expect(plan({ ...limits, broker: { version } }).mode).toBe(mode)
})

test('a rotation states the one loss that cannot be prevented, and its cure', () => {
  expect(plan({}).warnings).toEqual([expect.stringMatching(/crashes.*drops it.*delivery-limit -1/)])
})

test('no pass starts during an alarm', () => {
  expect(plan({ type: 'classic', broker: { alarm: 'memory on a' } })).toMatchObject({ mode: 'refused' })
})

test('what may be held shrinks with the memory to spare, the size of messages and the consumer timeout', () => {
  expect(plan({ type: 'classic' })).toMatchObject({ holdLimit: 50_000, holdMs: 240_000, warnings: [] })
  expect(plan({ type: 'classic', broker: { spareMemoryBytes: 14e6 } }).holdLimit).toBe(1000)
  expect(plan({ queue: { averageBytes: 2 ** 20 } }).holdLimit).toBe(128)
  expect(plan({ policy: { 'consumer-timeout': 60_000 } }).holdMs).toBe(30_000)
  expect(plan({ type: 'classic', queue: { ready: 60_000 } }).warnings[0]).toMatch(/first 50,000.*Allow rotation/)
})

test('of the policies that match, the one with the highest priority applies', () => {
  const policy = (pattern: string, priority: number, applyTo = 'queues', vhost = '/') => ({
    ...{ vhost, pattern, priority, 'apply-to': applyTo },
    definition: { priority },
  })
  const users = [
    policy('.*', 1),
    policy('^de', 2),
    policy('^x', 3),
    policy('', 4, 'streams'),
    policy('', 5, 'all', 'v'),
  ]
  const operators = [policy('(?P<unread>', 9), policy('ad$', 0, 'quorum_queues')]
  expect(policiesOn({ vhost: '/', name: 'dead', type: 'quorum' }, [users, operators])).toEqual([
    { priority: 2 },
    { priority: 0 },
  ])
})
