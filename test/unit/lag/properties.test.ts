import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { holdContest, runs } from '../../../bench/alerts/contest.ts'
import { secondOf } from '../../../bench/alerts/simulate.ts'
import { createMemory, loadMemory, read, saveMemory } from '../../../lib/lag/engine.ts'
import { project } from '../../../lib/lag/projection.ts'
import type { Sample } from '../../../lib/lag/sample.ts'
import { log, queue, value, watch } from './drive.ts'

test('waiting is bounded by the true age of the oldest message, in simulated flows of every kind', () => {
  const misses = { aboveHigh: 0, belowLow: 0 }
  let count = 0
  for (const { samples, ages, setup } of runs(7, 20)) {
    const memory = createMemory()
    for (const sample of samples) {
      const waiting = read(memory, 'flow', sample, { slaSeconds: setup.slaSeconds }).figures.waitingSeconds
      // A backlog that is there at the first poll has no age yet.
      if (waiting.state === 'unknown' && sample === samples[0]) continue
      if (waiting.state !== 'known') throw new Error(`Waiting is ${waiting.state}`)
      const second = secondOf(sample)
      count++
      // The simulation keeps time to the second.
      if (ages[second]! > (waiting.high ?? Infinity) + 1) misses.aboveHigh++
      if (ages[second]! < waiting.low - 1) misses.belowLow++
    }
  }
  expect(misses.aboveHigh).toBe(0)
  // A consumer that speeds up is not seen to until it commits.
  expect(misses.belowLow / count).toBeLessThan(0.005)
})

test('waiting is within one poll of the age of the message at the commit, whatever the traffic', async () => {
  const polls = fc.array(
    fc.record({ seconds: fc.integer({ min: 5, max: 15 }), arrive: fc.nat(40), done: fc.nat(30) }),
    {
      minLength: 50,
    },
  )
  const property = fc.property(polls, fc.double({ min: 0.01, max: 1, noNaN: true }), (given, within) => {
    const flow = watch()
    const arrivedAt: number[] = []
    let second = 0
    let committed = 0
    flow.see(log(0, [[0, 0]]))
    for (const { seconds, arrive, done } of given) {
      arrivedAt.push(...Array<number>(2 * arrive).fill(second + within * seconds))
      second += seconds
      committed = Math.min(committed + 2 * done, arrivedAt.length)
      const waiting = value(flow.see(log(second, [[arrivedAt.length, committed]])), 'waitingSeconds')!
      expect(Math.abs(waiting - (second - (arrivedAt[committed] ?? second)))).toBeLessThanOrEqual(15)
    }
  })
  await fc.assert(property, { seed: 3, numRuns: 60 })
})

test('a slice of the alert benchmark meets its targets', () => {
  const { lagwise, rival } = holdContest(runs(8, 30))
  expect(lagwise.breaches).toBeGreaterThan(80)
  expect(lagwise.paged).toBeGreaterThanOrEqual(0.99)
  expect(lagwise.pagedAhead).toBeGreaterThanOrEqual(0.95)
  expect(lagwise.medianLeadSlas).toBeGreaterThanOrEqual(0.75)
  expect(lagwise.falsePages).toBeLessThanOrEqual(rival.score.falsePages / 10)
  expect(lagwise.resolvedInTime).toBeGreaterThanOrEqual(0.95)
})

const change = fc.oneof(
  { weight: 4, arbitrary: fc.constant(0) },
  { weight: 6, arbitrary: fc.nat(300) },
  { weight: 1, arbitrary: fc.integer({ min: -5000, max: 100_000 }) },
)
const steps = fc.array(
  fc.record({
    seconds: fc.oneof(
      { weight: 12, arbitrary: fc.constantFrom(1, 10, 10, 10.123) },
      { weight: 1, arbitrary: fc.constantFrom(0, -600, 9000) },
    ),
    changes: fc.tuple(change, change, change, change),
    hidden: fc.nat(30),
    consumers: fc.constantFrom(null, 0, 1, 1, 1, 3),
  }),
  { minLength: 30, maxLength: 90 },
)
const policies = fc.record({ slaSeconds: fc.constantFrom(null, 30, 300), holdSeconds: fc.constantFrom(0, 0, 60) })

/** Samples that no sane broker would give: offsets that leap both ways, holes, and a clock that jumps. */
const wildSamples = fc.tuple(fc.boolean(), steps).map(([kafka, given]): Sample[] => {
  let second = 0
  const totals = [0, 0, 0, 0]
  return given.map(({ seconds, changes, hidden, consumers }) => {
    second += seconds
    for (const [index, by] of changes.entries()) totals[index] = Math.max(0, totals[index]! + by)
    const [a, b, c, d] = totals.map((count, index) => (index === hidden ? null : count)) as number[]
    if (!kafka)
      return queue(second, Math.abs(totals[0]! - totals[1]!), a!, c!, {
        consumers,
        messageTtlMs: 90_000,
        dropHeadLength: 900,
      })
    return log(
      second,
      [
        [a!, b!, { start: BigInt(totals[3]! >> 2) }],
        [c!, d!],
      ],
      { consumers, retentionMs: 200_000 },
    )
  })
})

test('whatever the samples, a reading is plain JSON with ordered bounds and whole sentences', async () => {
  const property = fc.property(wildSamples, policies, (samples, policy) => {
    const memory = createMemory()
    for (const sample of samples) {
      const reading = read(memory, 'flow', sample, policy)
      const points = project(reading, { horizonSeconds: 600, consumers: 2 })
      JSON.stringify([reading, points], (key, value) => {
        const bad =
          typeof value === 'number'
            ? !(value >= 0 && value < Infinity)
            : /NaN|∞|undefined/.test(typeof value === 'string' ? value : '')
        if (bad) throw new Error(`${key} is ${value}`)
        return value
      })
      for (const [name, figure] of Object.entries(reading.figures)) {
        if (figure.state !== 'known' || (figure.low <= figure.value && figure.value <= (figure.high ?? Infinity)))
          continue
        throw new Error(`${name} is outside its bounds: ${JSON.stringify(figure)}`)
      }
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 150 })
})

test('a checkpoint taken after any sample changes no later reading', async () => {
  const property = fc.property(wildSamples, policies, (samples, policy) => {
    const unbroken = createMemory()
    let restored = createMemory()
    for (const sample of samples) {
      const expected = JSON.stringify(read(unbroken, 'flow', sample, policy))
      expect(JSON.stringify(read(restored, 'flow', sample, policy))).toBe(expected)
      restored = loadMemory(saveMemory(restored))
    }
  })
  await fc.assert(property, { seed: 2, numRuns: 60 })
})

test('a checkpoint that is cut short, or of a later format, is refused', () => {
  const memory = createMemory()
  read(memory, 'flow', log(0, [[10, 5]]), { slaSeconds: 300 })
  const bytes = saveMemory(memory)
  for (let length = 0; length < bytes.length; length++) expect(() => loadMemory(bytes.slice(0, length))).toThrow()
  expect(() => loadMemory(Uint8Array.of(2, ...bytes.slice(1)))).toThrow(/format 2/)
})
