import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { commonGrants, may, patternWithin, ROLES } from '../../../lib/access/grants.ts'
import { type Grant, grant } from '../../../lib/config/access.ts'
import { patternMatches } from '../../../lib/config/glob.ts'

const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 3 })
const pattern = fc.record({ source: text('a', '*', '?'), topic: text('a', 'b', '*', '?') }, { requiredKeys: [] })
const names = fc.record({ source: text('a', 'b'), topic: text('a', 'b') }, { requiredKeys: ['source'] })
const grants = fc.array(fc.record({ role: fc.constantFrom(...ROLES), match: pattern, unmask: fc.boolean() }), {
  maxLength: 3,
})
const RUNS = { seed: 1, numRuns: 5000 }

test('a pattern that is within another matches nothing that the other does not', () => {
  fc.assert(
    fc.property(pattern, pattern, names, (inner, outer, subject) => {
      return !patternWithin(inner, outer) || !patternMatches(inner, subject) || patternMatches(outer, subject)
    }),
    RUNS,
  )
  expect(patternWithin({ source: 'events', group: 'checkout-eu-*' }, { group: 'checkout-*' })).toBe(true)
  expect(patternWithin({ group: 'check*' }, { group: 'checkout-*' })).toBe(false)
  expect(patternWithin({ group: 'a*' }, { group: 'a?' })).toBe(false)
})

test('common grants allow nothing that either side does not', () => {
  fc.assert(
    fc.property(grants, grants, fc.constantFrom(...ROLES, 'unmask' as const), names, (a, b, right, subject) => {
      return !may(commonGrants(a, b), right, subject) || (may(a, right, subject) && may(b, right, subject))
    }),
    RUNS,
  )
  const demoted: Grant[] = [{ role: 'viewer', match: { source: 'events' } }]
  expect(commonGrants([{ role: 'operator', unmask: true }], demoted)).toEqual(demoted)
})

test('a grant that cannot mean what it says is refused', () => {
  expect(grant.safeParse({ role: 'admin', match: { source: 'events' } }).error?.message).toContain('cannot be limited')
  expect(grant.safeParse({ role: 'viewer', unmask: true }).error?.message).toContain('no payloads')
  // Passed over, a misspelt limit would leave no limit at all.
  expect(grant.safeParse({ role: 'operator', source: 'events' }).success).toBe(false)
})
