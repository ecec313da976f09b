import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hintFor } from '../../../lib/dead-letters/cause.ts'
import { createExaminer } from '../../../lib/dead-letters/facts.ts'
import { explain } from '../../../lib/dead-letters/failure.ts'
import type { Message } from '../../../lib/dead-letters/message.ts'
import { deliveryRewrite, recordRewrite } from '../../../lib/dead-letters/plan.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'

/** Made by the real frameworks: see capture.ts beside it. */
const captured: Record<string, Message> = JSON.parse(
  readFileSync(join(import.meta.dirname, '../../fixtures/dead-letters/captured.json'), 'utf8'),
  (_, value) =>
    typeof value === 'string' && value.startsWith('base64:') ? Buffer.from(value.slice(7), 'base64') : value,
)

const TIMEOUT = { rootException: 'java.net.SocketTimeoutException', topFrame: 'Frameworks.charge' }

test.each([
  ['shop-recoverer-dlt', { topic: 'shop-recoverer', group: 'shop-billing' }, TIMEOUT, 'transient'],
  ['shop-tiers-dlt', { topic: 'shop-tiers', group: 'shop-shipping', attempts: 3 }, TIMEOUT, 'transient'],
  ['shop-streams-dlt', { topic: 'shop-streams' }, { ...TIMEOUT, message: 'Payment # failed' }, 'transient'],
  [
    'shop-connect-dlt',
    { topic: 'shop-connect', group: 'connect-shop-sink' },
    { topFrame: expect.stringMatching(/^com\.fasterxml/) },
    'permanent',
  ],
  [
    'dlq.shop-share',
    { topic: 'shop-share', group: 'shop-workers', attempts: 1 },
    { message: 'Offset rejected by client.' },
    'unknown',
  ],
  ['orders.dlq', { exchange: 'shop', routingKey: 'order.paid' }, { topFrame: 'Frameworks.charge' }, 'transient'],
])('%s is explained, and goes back as it was first sent', (dlq, origin, cause, hint) => {
  const message = captured[dlq]!
  const { reader, masker } = policyFor({ topic: dlq })
  expect(explain(message, reader)).toMatchObject({ ...origin, ...(!message.amqp && { partition: 1, offset: '0' }) })
  const examined = createExaminer(reader, masker, [])(message)
  expect(examined.cause).toMatchObject(cause)
  expect(hintFor(examined.cause).kind).toBe(hint)

  const { facts } = examined
  const sent = (message.amqp ? deliveryRewrite(facts, 'orders', reader) : recordRewrite(facts))(message, 'job.1')
  const names = sent.headers.map(({ name }) => String(name)).filter((name) => !name.startsWith('x-lagwise-'))
  // A share group's coordinator does not copy headers.
  expect([String(sent.body), names]).toEqual(['{"order":4711', dlq.startsWith('dlq.') ? [] : ['tenant']])
})
