import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { selection } from '../../../lib/services/dlqs/input.ts'
import { paging } from '../../../lib/services/page.ts'
import { parseInput } from '../../../lib/services/service.ts'
import { resolveSpan } from '../../../lib/services/span.ts'

const NOON_MS = Date.parse('2027-01-02T12:00:00Z')

test('a time pasted into a URL keeps its zone, though the + arrives as a space', () => {
  const from = new URLSearchParams('from=2027-01-02T12:00:00+01:00').get('from')!
  expect(resolveSpan({ from, to: 'now' }, NOON_MS)).toEqual({ fromMs: NOON_MS - 3_600_000, toMs: NOON_MS })
})

test('dead letters are chosen by the same times as everything else', () => {
  vi.setSystemTime(NOON_MS)
  onTestFinished(() => void vi.useRealTimers())
  expect(parseInput(selection, { from: 'now-1h', to: '2027-01-02T12:30:00+01:00' })).toEqual({
    from: '2027-01-02T11:00:00.000Z',
    to: '2027-01-02T11:30:00.000Z',
  })
  for (const from of ['yesterday', ''])
    expect(() => parseInput(selection, { from })).toThrow('from: Expected now, now-1h')
})

test.each(['0', '1001', '1.5', 'all'])('a limit of %s is told what it may be', (limit) => {
  expect(() => parseInput(z.object(paging), { limit })).toThrow(/^limit: Expected a whole number from 1 to 1,000$/)
})
