import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { generalise, hintFor } from '../../../lib/dead-letters/cause.ts'
import { createExaminer, DISTINCT_CAUSES } from '../../../lib/dead-letters/facts.ts'
import { emptyHistogram, tally } from '../../../lib/dead-letters/histogram.ts'
import { textHeader } from '../../../lib/dead-letters/message.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'
import { topFrame } from '../../../lib/dead-letters/stack.ts'

test.each([
  ['Order 17 is late by 2.5 s', 'Order 90210 is late by 30 s'],
  ['No user 0b9c2a51-7f3e-4c1d-9a55-aaaaaaaaaaaa', 'No user ffffffff-7f3e-4c1d-9a55-0123456789ab'],
  ['Object 5f2b1c9e missing', 'Object 12345678 missing'],
  ['Object deadbeef missing', 'Object 1234567a missing'],
  ['Timeout after 30000ms at 2027-01-01T10:00:00.123Z', 'Timeout after 5ms at 2027-02-11T23:10:09Z'],
  ['Cannot reach 10.0.0.1:5432', 'Cannot reach 10.12.3.44:5433'],
  ['No account for ann@a.org', 'No account for bo.b+x@mail.b.com'],
  ['Balance is -5 for ORD-1\nmore', 'Balance is 12 for ORD-77\nother'],
  ['No customer cus_NffrFeUfNV2Hib', 'No customer cus_9s6XKzkNRiz8i3'],
])('"%s" and "%s" are one cause', (one, other) => {
  expect(generalise(one)).toBe(generalise(other))
})

test.each([
  ['Gateway answered HTTP 503', 'Gateway answered HTTP 404'],
  ["Missing field 'sku'", "Missing field 'price'"],
])('"%s" and "%s" are two', (one, other) => {
  expect(generalise(one)).not.toBe(generalise(other))
})

test.each([
  ['a.B: x\n\tat a.Outer.run(Outer.java:1)\nCaused by: c.D\n\tat a.Pay.call(Pay.java:7)', 'a.Pay.call'],
  ['System.Exception: x\r\n   at Shop.Pay.Call(String id) in C:\\Pay.cs:line 7', 'Shop.Pay.Call'],
  ['Error: x\n    at charge (file:///app/pay.js:7:3)', 'charge'],
  ['Error: x\n    at file:///app/pay.js:7:3', 'file:///app/pay.js'],
  [
    'Traceback (most recent call last):\n  File "a.py", line 1, in main\n  File "b.py", line 7, in pay\nKeyError: 1',
    'pay (b.py)',
  ],
  ['no frames here', null],
])('the top frame of %j is %s', (stack, frame) => {
  expect(topFrame(stack)).toBe(frame)
})

test.each([
  ['java.net.SocketTimeoutException', 'Read timed out', 'transient'],
  [null, 'Gateway answered HTTP 503', 'transient'],
  ['com.fasterxml.jackson.core.JsonParseException', 'Unexpected end of timeout field', 'permanent'],
  [null, 'Gateway answered HTTP 404', 'permanent'],
  [null, 'Rejected by its consumer (rejected)', 'unknown'],
])('%s "%s" looks %s', (exception, message, kind) => {
  expect(hintFor({ exception, message, rootException: null, topFrame: null }).kind).toBe(kind)
})

test('errors that are all different make a bounded number of causes', () => {
  const { reader, masker } = policyFor({ topic: 'dlq' })
  const examine = createExaminer(reader, masker, [])
  const word = (n: number) => String(n).replace(/\d/g, (digit) => 'ghijklmnop'[Number(digit)]!)
  const ids = Array.from({ length: 3000 }, (_, n) => {
    const headers = [textHeader('kafka_dlt-exception-message', `No customer ${word(n)}`, 'bytes')]
    return examine({ key: null, body: null, headers, timestampMs: null }).facts.causeId
  })
  expect(new Set(ids).size).toBe(DISTINCT_CAUSES + 1)
})

test('a histogram stays small, and each time is counted in its own step', async () => {
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 2e12 }), { minLength: 1 }), (times) => {
    const histogram = emptyHistogram()
    for (const atMs of times) tally(histogram, atMs, 1)
    const { counts, first, stepMs } = histogram
    expect(counts.length).toBeLessThanOrEqual(64)
    expect(counts).toEqual(
      counts.map((_, at) => times.filter((atMs) => Math.floor(atMs / stepMs) === first + at).length),
    )
    for (const atMs of times) tally(histogram, atMs, -1)
    expect(new Set(histogram.counts)).toEqual(new Set([0]))
  })
  await fc.assert(property, { seed: 1 })
})
