import { expect, test } from 'vitest'
import { exportMessage } from '../../../lib/dead-letters/export.ts'
import { createExaminer } from '../../../lib/dead-letters/facts.ts'
import { type Message, textHeader } from '../../../lib/dead-letters/message.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'
import { createSearch } from '../../../lib/dead-letters/search.ts'
import { presentEdit, presentMessage, presentWholeMessage } from '../../../lib/services/dlqs/present.ts'

const policy = policyFor({ topic: 'dlq' }, { mask: ['fullName', 'emails', 'prénom'] })

function failed(body: string, error: string, { key = 'k', ...headers }: Record<string, string> = {}): Message {
  const all = { ...headers, 'kafka_dlt-exception-message': error }
  return {
    key: Buffer.from(key),
    body: Buffer.from(body),
    headers: Object.entries(all).map(([name, value]) => textHeader(name, value, 'bytes')),
    timestampMs: null,
  }
}

const long = `sesame${'x'.repeat(3000)}`
const many = Array.from({ length: 200 }, (_, n) => ({ token: `a-long-token-${n}` }))

test.each<[string, Message]>([
  [
    'a value with a space, in a toString',
    failed('{"fullName":"Kim sesame"}', 'Bad Customer(fullName=Kim sesame, id=3)'),
  ],
  ['an item of a list', failed('{"emails":["a@b.c","sesame"]}', 'Bad sesame')],
  ['a field of an object', failed('{"credentials":{"pin":"sesame"}}', 'Bad sesame')],
  ['a name that JSON escapes', failed('{"pr\\u00e9nom":"sesame"}', 'Bad')],
  ['a value that JSON escapes', failed('{"password":"sesame\\u00e9\\/x"}', 'Bad sesameé/x')],
  ['a name and value pair', failed('[{"name": "password", "value": "sesame"}]', 'Bad')],
  ['an element with attributes', failed('<w:Password type="text">sesame</w:Password>', 'Bad sesame')],
  ['CDATA', failed('<token><![CDATA[sesame]]></token>', 'Bad sesame')],
  ['nested elements', failed('<credentials>\n  <pin>sesame</pin>\n</credentials>', 'Bad sesame')],
  ['a value longer than a list shows', failed(`{"token":"${long}"}`, `Bad ${long}`)],
  ['a value that the error cuts short', failed(`{"token":"${long}"}`, `Bad ${long.slice(0, 100)}...`)],
  ['a value that begins with another', failed('{"pwd":"abcdefgh","secret":"abcdefghsesame"}', 'Bad abcdefghsesame')],
  ['one of hundreds', failed(JSON.stringify([...many, { token: 'sesame' }]), 'Bad sesame')],
  ['a field in a header', failed('{}', 'Bad sesame', { context: '{"password":"sesame"}' })],
  ['a field in the key', failed('{}', 'Bad sesame', { key: '{"fullName":"sesame"}' })],
  ['a credential without its scheme', failed('{}', 'Bad sesame', { authorization: 'Bearer sesame' })],
])('%s is in no view, cause, export or search', (_, message) => {
  const examined = createExaminer(policy.reader, policy.masker, [])(message)
  const entries = {
    version: 1 as const,
    refs: [''],
    offsets: [0],
    failedAtMs: [null],
    publishedIds: [null],
    facts: [examined.facts],
    factsAt: [0],
  }
  const chunk = { id: 1, partition: 0, firstOffset: 0n, bytes: 0, states: 'o', entries }
  const stored = { chunk, slot: 0, message, decoded: { message, keyNote: null, bodyNote: null } }
  const shown = [
    examined.cause,
    presentMessage(stored, policy),
    presentWholeMessage(stored, policy),
    exportMessage(message, message, policy.masker),
  ]
  expect(JSON.stringify(shown)).not.toContain('sesame')
  expect(createSearch({ q: 'sesame' }, policy.masker)!.matches(message, '')).toBe(false)
})

test('an edit neither uncovers a secret by removing its field, nor confirms a guess', () => {
  const original = failed('{"password":"sesame"}', 'Refused sesame')
  const { after } = presentEdit(original, { body: '{}', headers: { guess: 'barley sesame' } }, policy)
  expect(after.headers.map(({ value }) => value.text)).toEqual(['Refused ******', 'barley sesame'])
})

test.each(['eyJ', 'Bearer aB', 'sk_live_', '<token>', '"token":["'])(
  'megabytes after %s are masked, and do not throw',
  (start) => {
    const message = failed(`${start}${'a'.repeat(8e6)}.abcdefgh.c`, 'Bad')
    expect(exportMessage(message, message, policy.masker).masked).toBe(true)
  },
)

test('a hidden list of a million escapes that never ends is still masked', () => {
  const message = failed(`"token":[${'"\\'.repeat(5e5)}`, 'Bad')
  expect(exportMessage(message, message, policy.masker).body).toEqual({ text: '"token":"******"' })
})
