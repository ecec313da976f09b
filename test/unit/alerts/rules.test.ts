import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { retryDelayMs } from '../../../lib/alerts/batches.ts'
import { judgeDlq } from '../../../lib/alerts/dlq.ts'
import { quietWindowAt } from '../../../lib/alerts/mute.ts'
import { channelsFor, ownerFromName } from '../../../lib/alerts/routing.ts'
import { coveringRule, policyOf, ruleTies } from '../../../lib/alerts/rules.ts'
import { alerting } from '../../../lib/config/alerting.ts'
import { globMatches, patternMatches } from '../../../lib/config/glob.ts'
import { rule } from '../../../lib/config/rule.ts'

const ruleOf = (name: string, match: object, more: object = {}) => rule.parse({ name, match, sla: '5m', ...more })

describe('the covering rule', () => {
  const flow = { source: 'events', group: 'checkout-eu', topic: 'orders' }

  test('is the most specific, in whatever order they come', () => {
    const ranked = [
      ruleOf('h', { group: 'checkout-eu', topic: 'orders' }),
      ruleOf('g', { group: 'checkout-eu' }),
      ruleOf('f', { topic: 'orders' }),
      ruleOf('e', { source: 'events', group: 'checkout-*' }),
      ruleOf('d', { group: 'checkout-*' }),
      ruleOf('c', { source: 'events' }),
      ruleOf('b', {}),
      ruleOf('a', flow, { shadow: true }),
    ]
    for (const [index, best] of ranked.entries()) {
      expect(coveringRule(ranked.slice(index), flow)).toBe(best)
      expect(coveringRule(ranked.slice(index).reverse(), flow)).toBe(best)
    }
    expect(coveringRule([ruleOf('q', { queue: '*' })], flow)).toBeNull()
  })

  test('is found among many just as it is when each is tried alone', async () => {
    const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 3 })
    const glob = text('a', 'b', '*', '?')
    const matches = fc.array(fc.record({ group: glob, topic: glob }, { requiredKeys: [] }), { maxLength: 12 })
    const agrees = fc.property(matches, text('a', 'b'), text('a', 'b'), (all, group, topic) => {
      const rules = all.map((match, index) => ruleOf(`r${index}`, match))
      const names = { source: 'events', group, topic }
      const fitting = rules.filter(({ match }) => patternMatches(match, names))
      const winner = coveringRule(rules, names)
      expect(winner === null).toBe(fitting.length === 0)
      for (const other of fitting) expect(coveringRule([other, winner!], names)).toBe(winner)
    })
    await fc.assert(agrees, { seed: 1, numRuns: 500 })
  })

  test('is, in a tie, the one with the shorter SLA, and the tie is named', () => {
    const rules = [
      ruleOf('a', { group: 'che*' }),
      ruleOf('b', { topic: 'ord*' }, { sla: '1m' }),
      ruleOf('c', { queue: 'ord*' }),
    ]
    expect(coveringRule(rules, flow)?.name).toBe('b')
    expect(ruleTies(rules)).toMatchObject([{ winner: 'b', loser: 'a', reason: expect.stringContaining('shorter SLA') }])
  })

  test('ties are exactly the equally specific globs that some name matches both of', async () => {
    const glob = fc
      .string({ unit: fc.constantFrom('a', 'b', '*', '?'), minLength: 1, maxLength: 4 })
      .filter((each) => /[*?]/.test(each))
    const names = Array.from({ length: 511 }, (_, index) =>
      (index + 1).toString(2).slice(1).replaceAll('0', 'a').replaceAll('1', 'b'),
    )
    const literals = (each: string) => each.replace(/[*?]/g, '').length
    const agrees = fc.property(glob, glob, (a, b) => {
      const tied = literals(a) === literals(b) && names.some((name) => globMatches(a, name) && globMatches(b, name))
      expect(ruleTies([ruleOf('a', { group: a }), ruleOf('b', { group: b })])).toHaveLength(tied ? 1 : 0)
    })
    await fc.assert(agrees, { seed: 1, numRuns: 500 })
  })

  test('gives the engine its policy', () => {
    const declared = ruleOf('a', {}, { processingTime: '40ms', downstreamLimit: 50 })
    expect(policyOf(declared)).toEqual({ slaSeconds: 300, processingMs: 40, downstreamLimit: 50 })
    expect(policyOf(null)).toEqual({ slaSeconds: null })
  })
})

test.each([
  ['no route at all', undefined, undefined, ['chat', 'mail', 'pager'], ['chat', 'mail']],
  ['the default route', undefined, ['mail'], ['mail'], ['mail']],
  ['an empty default route', undefined, [], [], []],
  ["a rule's list", 'pager, chat', ['mail'], ['pager', 'chat'], ['chat']],
  ['one severity', { critical: 'pager' }, ['mail'], ['pager'], ['mail']],
  ['a pager named for warnings', { critical: [], warning: ['pager'] }, ['mail'], [], ['pager']],
])('routes by %s', (_, notify, byDefault, critical, warning) => {
  const channels = new Map(
    ['chat', 'mail', 'pager'].map((name) => [name, { pagesOnly: name === 'pager', revision: '' }]),
  )
  const routing = { alerting: alerting.parse({ notify: byDefault }), rules: new Map(), ruleList: [], channels }
  const covering = ruleOf('a', {}, { notify })
  expect([channelsFor(routing, covering, 'critical'), channelsFor(routing, covering, 'warning')]).toEqual([
    critical,
    warning,
  ])
})

test.each([
  ['{project}-{app}', 'shop-cart-v2', 'shop'],
  ['{env}.{owner}.{app}', 'prod.payments.refunds', 'payments'],
  ['svc-{team}-consumer', 'svc-risk-ml-consumer', 'risk-ml'],
  ['{project}-{app}', 'standalone', null],
  ['{project}-{app}', 'shop-', null],
  ['svc-{team}', 'app-risk', null],
])('the owner by %s of %s is %s', (pattern, group, owner) => {
  expect(ownerFromName(pattern, { group })).toBe(owner)
})

test.each([
  ['2030-01-06T21:59:00+01:00', false],
  ['2030-01-06T22:00:00+01:00', true],
  ['2030-01-07T01:59:00+01:00', true],
  ['2030-01-07T02:00:00+01:00', false],
  ['2030-01-06T01:00:00+01:00', false],
  ['2030-07-07T22:00:00+02:00', true],
])("Sunday night's window in Berlin, at %s: %s", (time, quiet) => {
  const night = ruleOf('a', {}, { quiet: [{ days: 'sun', from: '22:00', to: '2:00', timeZone: 'Europe/Berlin' }] })
  expect(quietWindowAt(night, Date.parse(time)) !== undefined).toBe(quiet)
})

describe('a DLQ', () => {
  const DAY_MS = 86_400_000
  const first = judgeDlq(undefined, { open: 5, arrived: 5, newestCause: null }, 3600, 0)

  test('is overdue only when some open dead letter must be that old', () => {
    const reasonWith = (open: number) =>
      judgeDlq(first.watch, { open, arrived: 8, newestCause: null }, 3600, DAY_MS).step.verdict.reason
    expect(reasonWith(4)).toContain('past its review time')
    expect(reasonWith(3)).not.toContain('past its review time')
  })

  test('has news in a new cause, and no verdict without a count', () => {
    const next = judgeDlq(
      first.watch,
      { open: 5, arrived: 5, newestCause: { id: 'c1', title: 'Timeout', foundAtMs: 500 } },
      3600,
      1000,
    )
    expect([next.step.verdict.reason, next.news]).toEqual([
      expect.stringContaining('new cause: Timeout'),
      [...first.news, 'cause:500'],
    ])
    expect(judgeDlq(first.watch, { open: null, arrived: 5, newestCause: null }, 3600, 1000).step.verdict.holds).toBe(
      'unknown',
    )
  })
})

test('a retry waits twice as long each time up to a minute, or as long as it was asked to up to an hour', () => {
  expect([1, 2, 3, 7, 5000].map((attempts) => retryDelayMs(attempts, undefined, 1))).toEqual([
    1000, 2000, 4000, 60_000, 60_000,
  ])
  expect(retryDelayMs(3, undefined, 0)).toBe(2000)
  expect([30_000, 1e9].map((askedMs) => retryDelayMs(1, askedMs, 0))).toEqual([30_000, 3_600_000])
})
