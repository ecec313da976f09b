import { z } from 'zod'
import { coveringRule, ruleTies } from '../../alerts/rules.ts'
import { durationSeconds } from '../../config/duration.ts'
import { UserError } from '../../errors.ts'
import { type Declared, listDeclared } from '../../store/declarations.ts'
import { requireDeclared } from '../declare.ts'
import { currentFlows } from '../flows/list.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService } from '../service.ts'
import { type RuleView, ruleView } from './view.ts'

async function presenter(context: Context, rules: Declared<'rule'>[]): Promise<(rule: Declared<'rule'>) => RuleView> {
  const ties = context.scope.limited ? [] : ruleTies(rules)
  // Worked out afresh and not read from the last poll, so that a rule shows its flows as soon as it is saved.
  const covered = Map.groupBy(
    (await currentFlows(context)).filter(({ flow }) => !flow.retired),
    ({ snapshot, flow }) => coveringRule(rules, { source: snapshot.head.source, ...flow.address })?.name,
  )
  return (rule) => ({
    ...rule,
    slaSeconds: durationSeconds(rule.sla),
    flows: covered.get(rule.name)?.length ?? 0,
    ties: ties.filter(({ winner, loser }) => winner === rule.name || loser === rule.name).map(({ reason }) => reason),
  })
}

export async function presentRule(context: Context, rule: Declared<'rule'>): Promise<RuleView> {
  return (await presenter(context, await listDeclared(context.store, 'rule')))(rule)
}

function concerns({ scope }: Context, { flows, match }: RuleView): boolean {
  return flows > 0 || scope.contains(match)
}

export const listRules = defineService({
  summary: 'List rules by name',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ q: z.string().max(500).optional().describe('Text in its name, match or owner'), ...paging }),
  output: pageOf(ruleView),
  async run(context, input) {
    const rules = await listDeclared(context.store, 'rule')
    const present = await presenter(context, rules)
    const shown = context.scope.limited ? rules.filter((rule) => concerns(context, present(rule))) : rules
    const q = input.q?.trim().toLowerCase() ?? ''
    const found = shown.filter(({ name, owner, match }) =>
      [name, owner, ...Object.values(match)].some((text) => text?.toLowerCase().includes(q)),
    )
    return paginate(found, input, present)
  },
})

export const getRule = defineService({
  summary: 'One rule',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ name: z.string() }),
  output: ruleView,
  async run(context, { name }) {
    const view = await presentRule(context, await requireDeclared(context.store, 'rule', name))
    if (!concerns(context, view)) throw new UserError('not-found', `There is no rule named "${name}".`)
    return view
  },
})
