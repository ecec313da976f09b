import { expect, test } from 'vitest'
import { judgeBody, suspicions } from '../../../lib/dead-letters/suspects.ts'

const flagged = (...bodies: string[]) =>
  suspicions(bodies.map((body) => judgeBody(Buffer.from(body, 'latin1'), body.startsWith('\0')))).map(Boolean)

test('broken JSON is suspect even alone', () => {
  expect(flagged('{"n":')).toEqual([true])
})

test('plain JSON is suspect among records that name a schema', () => {
  expect(flagged('\0\0\0\0\x01a', '{"n":1}', '\0\0\0\0\x01b')).toEqual([false, true, false])
})

test('log lines and raw binary are not suspect, whatever they begin with', () => {
  expect(flagged('[INFO] up', '{level} up', 'down')).toEqual([false, false, false])
  expect(flagged('\x08\xff', '\0\0\0\0\x01a', '{\xfe', '\x08\xfe')).toEqual([false, false, false, false])
})
