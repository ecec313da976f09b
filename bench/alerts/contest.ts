import { ageAbove, burrow, lagAbove, lagGrowing, lagwise, type Pager } from './pagers.ts'
import { createRandom } from './random.ts'
import { breachesOf, judge, type Outcome, type Score, score } from './score.ts'
import { drawSetup } from './setup.ts'
import { type Shape, syntheticShapes } from './shapes.ts'
import { type Run, simulate } from './simulate.ts'

export interface Contest {
  hours: number
  samples: number
  lagwise: Score
  /** The age threshold with the longest lead that is no longer than Lagwise's, and so the fewest false pages. */
  rival: { shareOfSla: number; score: Score }
  ageThresholds: { shareOfSla: number; score: Score }[]
  others: { name: string; score: Score }[]
}

const SHARES_OF_SLA = Array.from({ length: 91 }, (_, step) => (10 + step) / 100)

const OTHERS: [string, Pager][] = [
  ['lag > 1,000 for 1 min', lagAbove(1000)],
  ['lag > 10,000 for 1 min', lagAbove(10_000)],
  ['delta(lag[5m]) > 0 for 15 min', lagGrowing],
  ["Burrow's rules, tuned", burrow],
]

export function* runs(
  seed: number,
  flows: number,
  { traces, nearMisses = false }: { traces?: Shape[]; nearMisses?: boolean } = {},
): Generator<Run> {
  const seeds = createRandom(Math.imul(seed, 0x2c1b3c6d))
  const shapes = traces ?? syntheticShapes(seeds)
  for (let flow = 0; flow < flows; flow++) {
    const random = createRandom(seeds.next() * 2 ** 32)
    yield simulate(drawSetup(shapes, nearMisses, random), random)
  }
}

/** Every pager sees the same samples. */
export function holdContest(entries: Iterable<Run>): Contest {
  const pagers = [lagwise, ...OTHERS.map(([, pager]) => pager), ...SHARES_OF_SLA.map(ageAbove)]
  const outcomes = pagers.map((): Outcome[] => [])
  let hours = 0
  let samples = 0
  for (const run of entries) {
    const breaches = breachesOf(run)
    for (const [index, pager] of pagers.entries()) outcomes[index]?.push(judge(run, breaches, pager(run)))
    hours += run.ages.length / 3600
    samples += run.samples.length
  }
  const scoreOf = (index: number): Score => score(outcomes[index] ?? [])
  const ours = scoreOf(0)
  const ageThresholds = SHARES_OF_SLA.map((shareOfSla, step) => ({
    shareOfSla,
    score: scoreOf(1 + OTHERS.length + step),
  }))
  const rival = ageThresholds.find((threshold) => threshold.score.medianLeadSlas <= ours.medianLeadSlas)
  if (!rival) throw new Error('Every age threshold pages earlier than Lagwise does')
  const others = OTHERS.map(([name], index) => ({ name, score: scoreOf(1 + index) }))
  return { hours, samples, lagwise: ours, rival, ageThresholds, others }
}
