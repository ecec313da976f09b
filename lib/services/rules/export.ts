import { stringify } from 'yaml'
import { z } from 'zod'
import { type Rule, rule } from '../../config/rule.ts'
import { listDeclared } from '../../store/declarations.ts'
import { defineService } from '../service.ts'

export const exportRules = defineService({
  summary: 'Rules as YAML for the config file: those given, or else all that are stored',
  role: 'viewer',
  input: z.strictObject({ rules: z.array(rule).max(10_000).optional() }),
  output: z.object({ yaml: z.string() }),
  async run({ store }, input) {
    const rules: Rule[] = input.rules ?? (await listDeclared(store, 'rule')).map(({ origin: _, ...rest }) => rest)
    const tidy = rules.map((each) =>
      Array.isArray(each.notify) && !each.notify.length ? { ...each, notify: undefined } : each,
    )
    // The config file would take a `${` in a broker's name for a variable.
    return {
      yaml: stringify({ rules: tidy }, { lineWidth: 0 }).replace(
        /\$\{(file:[^{}]+|[A-Za-z_]\w*(:-[^{}]*)?)\}/g,
        '$$$&',
      ),
    }
  },
})
