import { z } from 'zod'
import { type Rule, rule } from '../../config/rule.ts'
import { UserError } from '../../errors.ts'
import { listDeclared, putDeclared } from '../../store/declarations.ts'
import { requireChannels } from '../channels/references.ts'
import { declare, undeclare } from '../declare.ts'
import { type Context, defineService } from '../service.ts'
import { presentRule } from './list.ts'
import { type RuleView, ruleView } from './view.ts'

async function save(context: Context, verb: 'create' | 'update', input: Rule): Promise<RuleView> {
  const declared = await declare(context, verb, 'rule', input, (sealed) => requireChannels(sealed, [input.notify]))
  return presentRule(context, declared)
}

export const createRule = defineService({
  summary: 'Add a rule',
  role: 'admin',
  input: rule,
  output: ruleView,
  status: 201,
  run: (context, input) => save(context, 'create', input),
})

export const updateRule = defineService({
  summary: 'Replace a rule. Its alerts keep their state',
  role: 'admin',
  input: rule,
  output: ruleView,
  run: (context, input) => save(context, 'update', input),
})

export const deleteRule = defineService({
  summary: 'Delete a rule. Its alerts resolve, unless another rule covers their flow',
  role: 'admin',
  input: z.object({ name: z.string() }),
  output: z.object({ name: z.string() }),
  async run(context, { name }) {
    await undeclare(context, 'rule', name)
    return { name }
  },
})

export const createRules = defineService({
  summary: 'Add many rules, such as accepted suggestions: all of them or none',
  role: 'admin',
  input: z.strictObject({ rules: z.array(rule).min(1).max(1000) }),
  output: z.object({ created: z.array(z.string()) }),
  status: 201,
  run({ change, store, nowMs }, { rules }) {
    const created = rules.map(({ name }) => name)
    return change({ action: 'rule.create', subject: `${rules.length} rules`, detail: { created } }, async (db) => {
      const sealed = { db, vault: store.vault }
      await requireChannels(
        sealed,
        rules.map(({ notify }) => notify),
      )
      const taken = new Set((await listDeclared(sealed, 'rule')).map(({ name }) => name))
      for (const [index, each] of rules.entries()) {
        const message = `There is already a rule named "${each.name}".`
        if (taken.has(each.name)) throw new UserError('conflict', message, [{ path: `rules.${index}.name`, message }])
        taken.add(each.name)
        await putDeclared(sealed, 'rule', { ...each, origin: 'browser' }, nowMs)
      }
      return { created }
    })
  },
})
