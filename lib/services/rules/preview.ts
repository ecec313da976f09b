import { z } from 'zod'
import { coveringRule } from '../../alerts/rules.ts'
import { patternMatches } from '../../config/glob.ts'
import { type Rule, rule } from '../../config/rule.ts'
import { flowName } from '../../lag/name.ts'
import { listDeclared } from '../../store/declarations.ts'
import { worstFirst } from '../../store/snapshot.ts'
import { type CurrentFlow, currentFlows } from '../flows/list.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService } from '../service.ts'
import { matchedFlowView } from './view.ts'

/** A rule as it is being typed. With a stored rule's name, it stands in for that rule. */
export const draft = z.object({
  ...rule.omit({ notify: true, owner: true, runbook: true, labels: true }).shape,
  name: z.string().max(100).default(''),
})

export interface MatchedFlow extends CurrentFlow {
  /** The stored rule that wins over the draft, if one does. */
  coveredBy: string | null
}

/** Worst first. */
export async function flowsMatching(context: Context, input: z.output<typeof draft>): Promise<MatchedFlow[]> {
  const drafted: Rule = { ...input, notify: [] }
  const rules = [drafted, ...(await listDeclared(context.store, 'rule')).filter(({ name }) => name !== input.name)]
  const matched = (await currentFlows(context)).flatMap((found) => {
    const names = { source: found.snapshot.head.source, ...found.flow.address }
    if (found.flow.retired || !patternMatches(input.match, names)) return []
    const winner = coveringRule(rules, names)
    return { ...found, coveredBy: winner === drafted ? null : (winner?.name ?? null) }
  })
  return matched.sort((a, b) => worstFirst(a.flow, b.flow))
}

export function identify({ snapshot, flow }: CurrentFlow): { id: string; source: string; name: string } {
  return { id: flow.id, source: snapshot.head.source, name: flowName(flow.address) }
}

export const previewRule = defineService({
  summary: 'The flows that a draft rule matches, and whether it would win each',
  role: 'viewer',
  honoursLimits: true,
  input: draft.extend({ ...paging, sla: draft.shape.sla.default('5m') }),
  output: pageOf(matchedFlowView).extend({ covered: z.number().describe('How many of them the draft would win') }),
  async run(context, input) {
    const matched = await flowsMatching(context, input)
    const page = paginate(matched, input, (found) => {
      const { flow, coveredBy } = found
      return { ...identify(found), status: flow.status, rule: flow.rule, coveredBy }
    })
    return { ...page, covered: matched.filter(({ coveredBy }) => coveredBy === null).length }
  },
})
