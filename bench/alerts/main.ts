import { parseArgs } from 'node:util'
import { formatCount } from '../../lib/lag/words.ts'
import { type Contest, holdContest, runs } from './contest.ts'
import { timeReplay } from './replay-speed.ts'
import type { Score } from './score.ts'
import { readTraces } from './shapes.ts'

const { values } = parseArgs({
  options: {
    traces: { type: 'string' },
    seed: { type: 'string', default: '1001' },
    flows: { type: 'string', default: '600' },
    'near-misses': { type: 'boolean', default: false },
  },
})
const seed = Number(values.seed)
const flows = Number(values.flows)
if (!Number.isInteger(seed) || !Number.isInteger(flows) || flows < 1) {
  throw new Error('--seed and --flows take whole numbers')
}
const options = { traces: values.traces ? readTraces(values.traces) : undefined, nearMisses: values['near-misses'] }

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`

function row(name: string, score: Score): string {
  const lead = Number.isFinite(score.medianLeadSlas) ? `${score.medianLeadSlas.toFixed(2)} SLA` : 'most missed'
  const cells = [percent(score.paged), percent(score.pagedAhead), lead, formatCount(score.falsePages)]
  return `| ${[name, ...cells, percent(score.resolvedInTime)].join(' | ')} |`
}

function table({ lagwise, rival, ageThresholds, others }: Contest): string[] {
  const shown = ageThresholds.filter((entry) => entry === rival || [0.5, 0.75].includes(entry.shareOfSla))
  return [
    '| Pager | Breaches paged | 30 s ahead | Median lead | False pages | Resolved within 5 min |',
    '|---|---|---|---|---|---|',
    row('Lagwise', lagwise),
    ...shown.map(({ shareOfSla, score }) =>
      row(`exact age > ${shareOfSla} SLA${shareOfSla === rival.shareOfSla ? ' (same lead)' : ''}`, score),
    ),
    ...others.map(({ name, score }) => row(name, score)),
  ]
}

const contest = holdContest(runs(seed, flows, options))
const speed = await timeReplay(runs(seed, Math.min(flows, 100), options))
const { lagwise, rival } = contest
const targets: [string, boolean][] = [
  ['99% of breaches paged, 95% at least 30 s ahead', lagwise.paged >= 0.99 && lagwise.pagedAhead >= 0.95],
  ['median lead of 0.75 SLA', lagwise.medianLeadSlas >= 0.75],
  [
    `a tenth of the false pages of the age threshold with the same lead (${lagwise.falsePages} against ${rival.score.falsePages})`,
    10 * lagwise.falsePages <= rival.score.falsePages,
  ],
  ['95% of pages resolved within 5 min', lagwise.resolvedInTime >= 0.95],
  [
    `replay at 50,000 samples a second (${formatCount(speed.samplesPerSecond)}, at ${speed.partitionsPerSample.toFixed(1)} partitions a sample)`,
    speed.samplesPerSecond >= 50_000,
  ],
]

console.log(
  [
    `Seed ${seed}, ${options.traces ? 'real' : 'synthetic'} arrival shapes: ${formatCount(flows, 'flow')}, ${formatCount(contest.hours, 'hour')}, ${formatCount(contest.samples, 'sample')}, ${formatCount(lagwise.breaches)} breaches`,
    '',
    ...table(contest),
    '',
    ...targets.map(([name, met]) => `${met ? 'met   ' : 'MISSED'} ${name}`),
  ].join('\n'),
)
if (targets.some(([, met]) => !met)) process.exitCode = 1
