import { expect, test } from 'vitest'
import { advance } from '../../../lib/alerts/advance.ts'
import type { Alert } from '../../../lib/alerts/alert.ts'

/** One verdict every 10 s: `+` holds, `-` does not, `?` is unknown. Gives the first letter of each state, `x` for resolved. */
function states(verdicts: string): string {
  let alert: Alert | undefined
  const letters = [...verdicts].map((sign, index) => {
    const verdict = { holds: sign === '?' ? ('unknown' as const) : sign === '+', reason: sign }
    alert = advance(
      alert,
      { kind: 'dlq', severity: 'warning', verdict, pendingSeconds: 20, recoverSeconds: 20 },
      index * 10_000,
    )
    return alert?.state === 'resolved' ? 'x' : (alert?.state[0] ?? '.')
  })
  return letters.join('')
}

test.each([
  ['fires once it has held, and resolves once it has stayed clear', '-+++----', '.ppfrrx.'],
  ['leaves no trace of a blip', '++-++-', 'pp.pp.'],
  ['does not flap', '+++-+--+', 'ppfrfrrf'],
  ['is not started or fired by unknown', '??+???', '..pppp'],
  ['is not resolved by unknown', '+++?????', 'ppffffff'],
  ['does not count time spent blind toward recovery', '+++-???--', 'ppfrrrrrx'],
  ['starts anew after it has resolved', '+++---+', 'ppfrrxp'],
])('an alert %s', (_, verdicts, expected) => {
  expect(states(verdicts)).toBe(expected)
})

test('an alert keeps the time at which it first fired', () => {
  const step = (holds: boolean) =>
    ({
      kind: 'dlq',
      severity: 'warning',
      verdict: { holds, reason: '' },
      pendingSeconds: 0,
      recoverSeconds: 60,
    }) as const
  const again = advance(advance(advance(undefined, step(true), 1000), step(false), 2000), step(true), 3000)
  expect(again).toMatchObject({ sinceMs: 1000, firedAtMs: 1000, clearSinceMs: null })
})
