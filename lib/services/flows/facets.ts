import { ownerFromName } from '../../alerts/routing.ts'
import { currentRouting } from '../../store/alerts/routing.ts'
import type { Context } from '../service.ts'
import type { FoundFlow } from './present.ts'

export const FACETS = ['source', 'group', 'owner'] as const

export type Facet = (typeof FACETS)[number]

/** Reads what a flow is grouped and filtered by. Empty where it has none, as a queue has no consumer group. */
export async function facetReader({ store }: Context, facet: Facet): Promise<(found: FoundFlow) => string> {
  if (facet === 'source') return ({ snapshot }) => snapshot.head.source
  if (facet === 'group') return ({ flow: { address } }) => ('group' in address ? address.group : '')
  const { rules, alerting } = await currentRouting(store)
  return ({ flow }) => rules.get(flow.rule ?? '')?.owner ?? ownerFromName(alerting.ownerFrom, flow.address) ?? ''
}
