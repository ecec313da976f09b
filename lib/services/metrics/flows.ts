import type { FigureName } from '../../lag/reading.ts'
import { type Family, family, type Labels, labelsOf, type Value } from './exposition.ts'
import type { FlowRow, PartitionRow } from './gather.ts'

const FIGURES: Record<FigureName, [name: string, help: string]> = {
  backlog: ['backlog_messages', 'Messages not yet processed.'],
  arrivalsPerSecond: ['arrivals_per_second', 'Messages arriving each second.'],
  drainPerSecond: ['drain_per_second', 'Messages completed each second.'],
  capacityPerSecond: ['capacity_per_second', 'The drain rate while backlogged, and otherwise a lower bound.'],
  waitingSeconds: ['waiting_seconds', 'How long the oldest unprocessed message has been on the broker.'],
  projectedDelaySeconds: ['projected_delay_seconds', 'How long a message arriving now will wait. +Inf is for ever.'],
  catchUpSeconds: ['catch_up_seconds', 'Time until the backlog is gone. +Inf is never.'],
  breachInSeconds: ['breach_in_seconds', 'Time until waiting passes the SLA. 0 once it has, and +Inf is never.'],
  lossInSeconds: ['loss_in_seconds', 'Time until the broker destroys an unprocessed message. +Inf is never.'],
}

export function flowFamilies(rows: FlowRow[]): Family[] {
  const marks = (more: (row: FlowRow) => Record<string, string | null>): Family['series'] =>
    rows.values().map((row) => [`${row.labels},${labelsOf(more(row))}`, 1])
  return [
    {
      name: 'lagwise_flow_info',
      help: "A flow's id, and the rule that covers it.",
      series: marks(({ id, rule }) => ({ id, rule })),
    },
    {
      name: 'lagwise_flow_status',
      help: "A flow's present status and diagnosis.",
      series: marks(({ status, diagnosis }) => ({ status, diagnosis })),
    },
    family('lagwise_flow_consumers', 'Connected consumers.', rows, (row) => row.consumers),
    family('lagwise_flow_sla_seconds', 'The longest that a message may wait.', rows, (row) => row.slaSeconds),
    ...Object.entries(FIGURES).map(([figure, [name, help]]) =>
      family(`lagwise_flow_${name}`, help, rows, (row) => row[figure as FigureName]),
    ),
  ]
}

export function partitionFamilies(rows: FlowRow[]): Family[] {
  return (['backlog', 'waitingSeconds', 'arrivalsPerSecond', 'drainPerSecond'] as const).map((figure) => {
    const [name, help] = FIGURES[figure]
    return byPartition(`lagwise_partition_${name}`, help, rows, (partition) => partition[figure])
  })
}

export interface Partitioned {
  labels: Labels
  partitions: PartitionRow[]
  /** Further labels for some partitions, each starting with its comma. */
  more?(id: number): Labels
}

export function byPartition(
  name: string,
  help: string,
  rows: Partitioned[],
  valueIn: (partition: PartitionRow) => Value,
): Family {
  function* series(): Generator<[Labels, Value]> {
    for (const { labels, partitions, more } of rows) {
      for (const partition of partitions)
        yield [`${labels},partition="${partition.id}"${more?.(partition.id) ?? ''}`, valueIn(partition)]
    }
  }
  return { name, help, series: series() }
}
