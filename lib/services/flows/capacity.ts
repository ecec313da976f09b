import { z } from 'zod'
import { type FlowPlan, planFlow } from '../../lag/capacity.ts'
import { valueOrNull } from '../../lag/figure.ts'
import { HEADROOM_VERDICTS, type HeadroomVerdict, judgeHeadroom } from '../../lag/headroom.ts'
import { flowName } from '../../lag/name.ts'
import { pageOf } from '../page.ts'
import { paginateRanked, rankedPaging } from '../ranked-page.ts'
import { defineService } from '../service.ts'
import { currentFlows, flowFilters, searchFor } from './list.ts'
import { currentReading } from './present.ts'

const value = z.number().nullable()

const capacityView = z.object({
  id: z.string(),
  source: z.string(),
  name: z.string(),
  consumers: value,
  arrivalsPerSecond: value.describe('At present, before `factor`'),
  verdict: z.enum(HEADROOM_VERDICTS),
  headroom: value.describe('How many times the present arrivals the present consumers can take'),
  plan: z.custom<FlowPlan>().describe('The consumers needed at `factor` times the arrivals, or why that is unknown'),
})

export type CapacityView = z.infer<typeof capacityView>

export const listCapacity = defineService({
  summary: 'Rank flows by their headroom, with the consumers that each needs at some multiple of its traffic',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    ...rankedPaging,
    factor: z.coerce.number<number | string>().positive().max(1000).default(1).describe('Multiplies arrivals'),
    utilisation: z.coerce
      .number<number | string>()
      .min(0.05)
      .max(1)
      .optional()
      .describe("The share of their time that consumers should be busy. Left out, that of each flow's rule, or 0.7"),
    source: flowFilters.source,
    q: flowFilters.q,
  }),
  output: pageOf(capacityView).extend({ verdicts: z.record(z.enum(HEADROOM_VERDICTS), z.number()) }),
  async run(context, input) {
    const verdicts = Object.fromEntries(HEADROOM_VERDICTS.map((name) => [name, 0])) as Record<HeadroomVerdict, number>
    const ranked = (await currentFlows(context, input.source))
      // A retry tier is slow on purpose, and its traffic follows failures rather than demand.
      .filter(({ flow }) => !flow.retired && !flow.tier)
      .filter(searchFor(input.q))
      .map((found) => {
        const headroom = found.blind ? null : (found.flow.headroom ?? null)
        const verdict = judgeHeadroom(headroom, input.factor, input.utilisation)
        verdicts[verdict]++
        return { found, verdict, order: HEADROOM_VERDICTS.indexOf(verdict), times: headroom?.times ?? null }
      })
      .sort((a, b) => a.order - b.order || (a.times ?? 0) - (b.times ?? 0))
    const page = paginateRanked(
      ranked,
      ({ found }) => found.flow.id,
      input,
      ({ found, verdict, times }): CapacityView => {
        const reading = currentReading(found, found.blind)
        return {
          id: found.flow.id,
          source: found.snapshot.head.source,
          name: flowName(found.flow.address),
          consumers: reading.consumers,
          arrivalsPerSecond: valueOrNull(reading.figures.arrivalsPerSecond),
          verdict,
          headroom: times,
          plan: planFlow(reading, { arrivalsFactor: input.factor, utilisation: input.utilisation }),
        }
      },
    )
    return { ...page, verdicts }
  },
})
