import { nameOf } from '../../dead-letters/policy.ts'
import { valueOrNull } from '../../lag/figure.ts'
import { flowName } from '../../lag/name.ts'
import type { FlowEntry } from '../../store/snapshot.ts'
import type { FoundFlow } from './present.ts'
import type { FlowDetailView } from './view.ts'

type Step = FlowDetailView['chain'][number]

/** Flow, then retry tiers by delay, then DLQs. A tier shows the chain of the flow that it serves. */
export function chainOf({ snapshot, flow }: FoundFlow, blind: boolean): Step[] {
  const first = snapshot.flow(flow.tier?.flowIds.find((id) => !snapshot.flow(id)?.tier) ?? '') ?? flow
  const tiers = snapshot.head.flows
    .filter((other) => other.id !== first.id && other.tier?.flowIds.includes(first.id))
    .sort(
      (a, b) =>
        (a.tier?.holdSeconds ?? 0) - (b.tier?.holdSeconds ?? 0) ||
        flowName(a.address).localeCompare(flowName(b.address)),
    )
  const flows = [first, ...tiers]
  const dlqs = snapshot.head.dlqs.filter((dlq) => flows.some(({ id }) => dlq.flowIds.includes(id)))
  if (tiers.length + dlqs.length === 0) return []

  const flowStep = (entry: FlowEntry): Step => {
    const { figures } = snapshot.detail(entry).reading
    return {
      step: entry.tier ? 'tier' : 'flow',
      id: entry.id,
      name: nameOf(entry.address),
      holdSeconds: entry.tier?.holdSeconds ?? null,
      arrivalsPerSecond: valueOrNull(figures.arrivalsPerSecond),
      backlog: valueOrNull(figures.backlog),
    }
  }
  const steps = [
    ...flows.map(flowStep),
    ...dlqs.map(
      ({ id, address, arrivalsPerSecond, depth }): Step => ({
        step: 'dlq',
        id,
        name: nameOf(address),
        holdSeconds: null,
        arrivalsPerSecond,
        backlog: depth,
      }),
    ),
  ]
  return blind ? steps.map((step) => ({ ...step, arrivalsPerSecond: null, backlog: null })) : steps
}
