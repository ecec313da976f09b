import { setImmediate as breathe } from 'node:timers/promises'
import { decodeSamples } from '../../history/samples.ts'
import type { Figure } from '../../lag/figure.ts'
import { FIGURE_NAMES, type FigureName, type PartitionReading } from '../../lag/reading.ts'
import type { FlowAddress, Member } from '../../lag/sample.ts'
import type { CurrentFlow } from '../flows/list.ts'
import { currentReading } from '../flows/present.ts'
import { type Labels, labelsOf, type Value } from './exposition.ts'

/** The numbers of one flow. A family's series must stand together, so every flow is unpacked once into these. */
export interface FlowRow extends Record<FigureName, Value> {
  labels: Labels
  id: string
  source: string
  address: FlowAddress
  rule: string | null
  status: string
  diagnosis: string
  consumers: Value
  slaSeconds: Value
  members: Member[]
  partitions: PartitionRow[]
}

export interface PartitionRow extends PartitionReading {
  start?: Value
  committed?: Value
  end?: Value
}

export type Depth = 'flows' | 'partitions' | 'offsets'

const FLOWS_BETWEEN_BREATHS = 512

export async function gatherFlows(flows: CurrentFlow[], depth: Depth, signal: AbortSignal): Promise<FlowRow[]> {
  const rows: FlowRow[] = []
  for (const found of inPackedOrder(flows)) {
    if (rows.push(rowOf(found, depth)) % FLOWS_BETWEEN_BREATHS === 0) await breathe(undefined, { signal })
  }
  return rows
}

/** In any other order, the block that holds a flow could be unpacked again for each of its neighbours. */
function inPackedOrder(flows: CurrentFlow[]): CurrentFlow[] {
  const bySource = [...Map.groupBy(flows, ({ snapshot }) => snapshot).values()]
  return bySource.flatMap((own) => own.sort((a, b) => (a.flow.place ?? 0) - (b.flow.place ?? 0)))
}

function rowOf(found: CurrentFlow, depth: Depth): FlowRow {
  const { snapshot, flow, blind } = found
  const { source } = snapshot.head
  const reading = currentReading(found, blind)
  const row = {
    labels: labelsOf({ source, ...flow.address }),
    id: flow.id,
    source,
    address: flow.address,
    rule: flow.rule,
    status: reading.status,
    diagnosis: reading.diagnosis.code,
    consumers: reading.consumers,
    slaSeconds: reading.slaSeconds,
    members: depth === 'offsets' && !blind ? snapshot.detail(flow).members : [],
    partitions: depth === 'flows' ? [] : reading.partitions,
  } as FlowRow
  for (const name of FIGURE_NAMES) row[name] = valueIn(reading.figures[name])
  if (depth === 'offsets' && row.partitions.length > 0) row.partitions = withOffsets(found, row.partitions)
  return row
}

/** Never is infinity, so that `breach_in_seconds < 300` is simply false. */
function valueIn(figure: Figure): Value {
  return figure.state === 'known' ? figure.value : figure.state === 'never' ? Infinity : null
}

function withOffsets({ snapshot, flow }: CurrentFlow, partitions: PartitionReading[]): PartitionRow[] {
  const sample = decodeSamples(snapshot.detail(flow).recent.samples).at(-1)
  const offsets = new Map(sample?.kind === 'log' ? sample.partitions.map((each) => [each.id, each]) : [])
  const number = (offset: bigint | null | undefined): Value => (typeof offset === 'bigint' ? Number(offset) : null)
  return partitions.map(({ id, state, backlog, waitingSeconds, arrivalsPerSecond, drainPerSecond }) => {
    const held = offsets.get(id)
    const [start, committed, end] = [number(held?.start), number(held?.committed), number(held?.end)]
    return { id, state, backlog, waitingSeconds, arrivalsPerSecond, drainPerSecond, start, committed, end }
  })
}
