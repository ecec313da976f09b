import { z } from 'zod'
import { STATUSES, type Status } from '../../lag/reading.ts'
import { listDeclared } from '../../store/declarations.ts'
import { pageOf } from '../page.ts'
import { paginateRanked, rankedPaging } from '../ranked-page.ts'
import { defineService } from '../service.ts'
import { kindsAmong } from '../sources/kinds.ts'
import { FACETS, facetReader } from './facets.ts'
import { type CurrentFlow, flowFilters, selectFlows } from './list.ts'
import { presentFlow } from './present.ts'
import { flowView } from './view.ts'

const tallyView = z.object({
  name: z.string().describe('Empty for the flows that have no consumer group, or no owner'),
  flows: z.record(z.enum(STATUSES), z.number()),
  worst: flowView,
})

export type TallyView = z.infer<typeof tallyView>

export const listFlowTallies = defineService({
  summary: 'Count flows by status for each source, consumer group or owner, worst first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ ...rankedPaging, ...flowFilters, by: z.enum(FACETS) }),
  output: pageOf(tallyView),
  async run(context, input) {
    const grouped = Map.groupBy(await selectFlows(context, input), await facetReader(context, input.by))
    const kindAt = kindsAmong(await listDeclared(context.store, 'source'))
    return paginateRanked(
      [...grouped],
      ([name]) => name,
      input,
      ([name, members]): TallyView => {
        const flows = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>
        for (const { flow } of members) flows[flow.status]++
        const worst = members[0] as CurrentFlow
        return { name, flows, worst: presentFlow(worst, worst.blind, kindAt) }
      },
    )
  },
})
