import { z } from 'zod'
import type { Problem } from '../../brokers/broker.ts'
import { list } from '../../config/fields.ts'
import { flowName } from '../../lag/name.ts'
import { STATUSES } from '../../lag/reading.ts'
import { listDeclared } from '../../store/declarations.ts'
import { retiredFlowIds } from '../../store/retired-flows.ts'
import { type FlowEntry, worstFirst } from '../../store/snapshot.ts'
import type { Snapshot } from '../../store/snapshots.ts'
import { pageOf } from '../page.ts'
import { paginateRanked, rankedPaging } from '../ranked-page.ts'
import { type Context, defineService } from '../service.ts'
import { kindsAmong } from '../sources/kinds.ts'
import { blindTest } from '../sources/sight.ts'
import { facetReader } from './facets.ts'
import { type FoundFlow, presentFlow } from './present.ts'
import { flowView } from './view.ts'

export interface CurrentFlow extends FoundFlow {
  blind: Problem | null
}

/** Every open page asks for these every few seconds, and they change only with a poll, a retirement or blindness. */
const standing = new WeakMap<Snapshot, { key: string; flows: CurrentFlow[] }>()

function flowsOf(snapshot: Snapshot, blind: Problem | null, retiredIds: Set<string>): CurrentFlow[] {
  const key = JSON.stringify([blind, ...retiredIds])
  const held = standing.get(snapshot)
  if (held?.key === key) return held.flows
  const flows = snapshot.head.flows.map((polled) => {
    const retired = retiredIds.has(polled.id) || undefined
    // Among the unknown, those that were worst when last seen come first.
    const unseen = blind && { status: 'unknown' as const, rank: STATUSES.indexOf(polled.status) }
    const flow: FlowEntry = unseen || retired !== polled.retired ? { ...polled, retired, ...unseen } : polled
    return { snapshot, flow, blind }
  })
  standing.set(snapshot, { key, flows })
  return flows
}

/** Every flow as it stands now: unknown if its source is blind, and retired as soon as a person says so. */
export async function currentFlows(context: Context, source?: string): Promise<CurrentFlow[]> {
  const isBlind = await blindTest(context)
  const retiredIds = await retiredFlowIds(context.store.db)
  const snapshots = (await context.snapshots.all()).filter(({ head }) => !source || head.source === source)
  // Many times faster than flatMap.
  return ([] as CurrentFlow[]).concat(...snapshots.map((one) => flowsOf(one, isBlind(one.head), retiredIds)))
}

export function searchFor(q = ''): (found: FoundFlow) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean)
  return ({ snapshot, flow }) => {
    if (words.length === 0) return true
    const text = `${flowName(flow.address)} ${snapshot.head.source} ${flow.rule ?? ''}`.toLowerCase()
    return words.every((word) => text.includes(word))
  }
}

export const flowFilters = {
  source: z.string().optional(),
  q: z.string().max(500).optional().describe("Words that must all be in the flow's name, source or rule"),
  status: list(z.enum(STATUSES)).optional(),
  ids: list(z.string()).optional(),
  retired: z.stringbool().or(z.boolean()).default(false).describe('True lists the retired flows instead'),
  group: z.string().optional().describe('A consumer group. Empty gives the queues'),
  owner: z.string().optional().describe('Empty gives the flows that have none'),
}

/** Worst first. */
export async function selectFlows(
  context: Context,
  input: z.output<z.ZodObject<typeof flowFilters>>,
): Promise<CurrentFlow[]> {
  const matches = searchFor(input.q)
  const ids = input.ids && new Set(input.ids)
  let flows = (await currentFlows(context, input.source)).filter(({ snapshot, flow }) => {
    if (ids) return ids.has(flow.id)
    if ((flow.retired ?? false) !== input.retired) return false
    if (input.status?.length && !input.status.includes(flow.status)) return false
    return matches({ snapshot, flow })
  })
  for (const facet of ['group', 'owner'] as const) {
    if (input[facet] === undefined) continue
    const read = await facetReader(context, facet)
    flows = flows.filter((found) => read(found) === input[facet])
  }
  return flows.sort((a, b) => worstFirst(a.flow, b.flow))
}

export const listFlows = defineService({
  summary: 'List flows, worst first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    ...rankedPaging,
    ...flowFilters,
  }),
  output: pageOf(flowView),
  async run(context, input) {
    const kindAt = kindsAmong(await listDeclared(context.store, 'source'))
    return paginateRanked(
      await selectFlows(context, input),
      ({ flow }) => flow.id,
      input,
      (found) => presentFlow(found, found.blind, kindAt),
    )
  },
})
