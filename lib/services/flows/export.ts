import { z } from 'zod'
import { policyOf } from '../../alerts/rules.ts'
import { list } from '../../config/fields.ts'
import { UserError } from '../../errors.ts'
import { printLine } from '../../lag/recording.ts'
import type { FlowAddress } from '../../lag/sample.ts'
import { listDeclared } from '../../store/declarations.ts'
import { streamSamples, stretchOf } from '../../store/history.ts'
import { requireDeclared } from '../declare.ts'
import { defineService } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { download, streamText } from '../stream.ts'
import { currentFlows, searchFor } from './list.ts'
import { requireFlow } from './present.ts'

export const exportSamples = defineService({
  summary:
    "Download the stored samples (the last 24 hours', and incidents'), as the JSON Lines that `lagwise replay` reads",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    source: z.string().optional(),
    q: z.string().max(500).optional().describe("Words that must all be in the flow's name, source or rule"),
    ids: list(z.string()).optional(),
    ...span('now-24h'),
  }),
  output: download('application/x-ndjson'),
  async run(context, input) {
    const { store } = context
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    if (input.source) await requireDeclared(store, 'source', input.source)
    for (const id of input.ids ?? []) await requireFlow(context, id)
    const flows = (await currentFlows(context, input.source))
      .filter(searchFor(input.q))
      .filter(({ flow }) => !input.ids || input.ids.includes(flow.id))
    // An empty recording would pass any test of a rule.
    if (flows.length === 0) throw new UserError('not-found', 'No flow matches, so there is nothing to export.')
    const rules = new Map((await listDeclared(store, 'rule')).map((rule) => [rule.name, rule]))

    async function* lines(): AsyncGenerator<string> {
      for (const { snapshot, flow } of flows) {
        const name = recordedName(snapshot.head.source, flow.address)
        const policy = {
          ...policyOf(rules.get(flow.rule ?? '') ?? null),
          holdSeconds: flow.tier?.holdSeconds ?? undefined,
        }
        for await (const samples of streamSamples(store.db, stretchOf(snapshot, flow, fromMs, toMs)))
          yield samples.map((sample) => `${printLine({ flow: name, sample, policy })}\n`).join('')
      }
    }
    return streamText(lines(), 'application/x-ndjson')
  },
})

/** Replay tells flows apart by name alone. Both a vhost and a queue may hold a slash; a source or topic may not. */
function recordedName(source: string, address: FlowAddress): string {
  if ('topic' in address) return `${source}/${address.group}/${address.topic}`
  return `${source}/${encodeURIComponent(address.vhost)}/${address.queue}`
}
