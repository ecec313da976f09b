import type { Problem } from '../../brokers/broker.ts'
import { UserError } from '../../errors.ts'
import { unknownReading } from '../../lag/engine.ts'
import { valueOrNull } from '../../lag/figure.ts'
import { flowName } from '../../lag/name.ts'
import { FIGURE_NAMES, type FigureName, INCIDENT_STATUSES, type Reading } from '../../lag/reading.ts'
import type { FlowEntry } from '../../store/snapshot.ts'
import type { Snapshot } from '../../store/snapshots.ts'
import { type Context, timeOf } from '../service.ts'
import type { KindAt } from '../sources/kinds.ts'
import type { FlowView } from './view.ts'

export interface FoundFlow {
  snapshot: Snapshot
  flow: FlowEntry
}

export async function requireFlow({ snapshots }: Pick<Context, 'snapshots'>, id: string): Promise<FoundFlow> {
  const found = await snapshots.findFlow(id)
  if (!found)
    throw new UserError('not-found', 'There is no such flow. Its group, queue or source may have been removed.')
  return found
}

/** What can be said of a flow now. While its source is blind, old figures are not passed off as current. */
export function currentReading({ snapshot, flow }: FoundFlow, blind: Problem | null): Reading {
  const { reading } = snapshot.detail(flow)
  return blind ? unknownReading(reading.atMs, reading.slaSeconds, blind.message) : reading
}

export function presentFlow(found: FoundFlow, blind: Problem | null, kindAt: KindAt): FlowView {
  const { snapshot, flow } = found
  const { reading: last, sparkline } = snapshot.detail(flow)
  const { consumers, figures, slaSeconds, trend, status, diagnosis } = currentReading(found, blind)
  const values = Object.fromEntries(FIGURE_NAMES.map((name) => [name, valueOrNull(figures[name])]))
  return {
    id: flow.id,
    source: snapshot.head.source,
    kind: kindAt(snapshot.head.source, flow.address),
    name: flowName(flow.address),
    ...flow.address,
    consumers,
    ...(values as Record<FigureName, number | null>),
    figures,
    slaSeconds,
    rule: flow.rule,
    trend,
    status,
    troubledSince: timeOf((INCIDENT_STATUSES.includes(status) && flow.troubledSinceMs) || null),
    diagnosis: blind ? { ...diagnosis, nextStep: blind.fix } : diagnosis,
    sampledAt: timeOf(last.atMs),
    lastKnown: blind && {
      status: last.status,
      backlog: valueOrNull(last.figures.backlog),
      waitingSeconds: valueOrNull(last.figures.waitingSeconds),
    },
    sparkline: blind ? [...sparkline, null] : sparkline,
    retired: flow.retired ?? false,
    tier: flow.tier ? { holdSeconds: flow.tier.holdSeconds } : null,
  }
}
