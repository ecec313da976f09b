import { z } from 'zod'
import { ownerFromName } from '../../alerts/routing.ts'
import { coveringRule } from '../../alerts/rules.ts'
import { PEAK_SECONDS, suggestSla } from '../../alerts/suggest.ts'
import type { FlowPattern } from '../../config/pattern.ts'
import { summarise } from '../../history/points.ts'
import type { Status } from '../../lag/reading.ts'
import { readRouting } from '../../store/alerts/routing.ts'
import { pointsIn, stretchOf } from '../../store/history.ts'
import { type CurrentFlow, currentFlows } from '../flows/list.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService } from '../service.ts'
import { identify } from './preview.ts'
import { type SuggestionView, suggestionView } from './view.ts'

// Long enough to hold a weekly batch.
const HISTORY_MS = 7 * 86_400_000

/** A flow in trouble would have its trouble taken for normal. */
const SOUND: Status[] = ['healthy', 'idle', 'draining']

function namesOf({ snapshot, flow }: CurrentFlow): FlowPattern {
  return { source: snapshot.head.source, ...flow.address }
}

export const suggestRules = defineService({
  summary:
    'Suggest an SLA for each sound flow that has no rule. A page leaves out those with under 30 minutes of history',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ ...paging, source: z.string().optional() }),
  output: pageOf(suggestionView),
  async run(context, input) {
    const { store, nowMs, signal } = context
    const routing = await readRouting(store)
    const candidates = (await currentFlows(context, input.source))
      .filter(({ flow }) => !flow.retired && !flow.tier && SOUND.includes(flow.status))
      .filter((found) => !coveringRule(routing.ruleList, namesOf(found)))
      .map((found) => ({ found, ...identify(found) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
    const nameFor = ruleNamer(candidates, routing.rules.keys())
    const page = paginate(candidates, input, (each) => each)

    const items: SuggestionView[] = []
    for (const { found, ...flow } of page.items) {
      signal.throwIfAborted()
      const points = await pointsIn(store.db, stretchOf(found.snapshot, found.flow, nowMs - HISTORY_MS, nowMs))
      const suggestion = suggestSla(
        summarise(points, PEAK_SECONDS * 1000).flatMap((point) => point.waitingSeconds?.[1] ?? []),
      )
      if (!suggestion) continue
      const { sla, ...evidence } = suggestion
      // A glob has no escape, and `?` is the closest that it comes to a literal star.
      const match = Object.fromEntries(
        Object.entries(namesOf(found)).map(([key, name]) => [key, name.replaceAll('*', '?')]),
      )
      const owner = ownerFromName(routing.alerting.ownerFrom, namesOf(found))
      items.push({ ...flow, rule: { name: nameFor(flow), match, sla }, owner, ...evidence })
    }
    return { ...page, items }
  },
})

/** Names a rule after its flow, and adds the flow's id where that name is not its alone. */
function ruleNamer(flows: { name: string }[], taken: Iterable<string>): (flow: { id: string; name: string }) => string {
  const plain = (name: string): string =>
    name
      .slice(0, 80)
      .replace(/[^\p{L}\p{N} ._-]+/gu, '-')
      .replace(/^[ ._-]+/, '')
      .trim() || 'flow'
  const uses = Map.groupBy([...flows.map(({ name }) => plain(name)), ...taken], (name) => name)
  return ({ id, name }) => (uses.get(plain(name))?.length === 1 ? plain(name) : `${plain(name)} ${id.slice(0, 8)}`)
}
