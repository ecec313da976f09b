// The lag series of kafka_exporter and kafka-lag-exporter, under their names and labels. Where they write -1 or NaN,
// or add up only the partitions that they could read, the series is absent.
import { type Family, family, labelsOf, type Value } from './exposition.ts'
import { byPartition, type Partitioned } from './flows.ts'
import type { FlowRow, PartitionRow } from './gather.ts'

type LogRow = FlowRow & { address: { group: string; topic: string } }

interface Bundle {
  source: string
  name: string
  flows: LogRow[]
}

function logRows(rows: FlowRow[]): LogRow[] {
  return rows.filter((row): row is LogRow => 'topic' in row.address)
}

function bundles(rows: LogRow[], by: 'group' | 'topic'): Bundle[] {
  return [...Map.groupBy(rows, (row) => row.source)].flatMap(([source, own]) =>
    [...Map.groupBy(own, (row) => row.address[by])].map(([name, flows]) => ({ source, name, flows })),
  )
}

function whole(values: Value[], combine: (a: number, b: number) => number): Value {
  return values.length > 0 && values.every((value) => typeof value === 'number') ? values.reduce(combine) : null
}

const sum = (values: Value[]): Value => whole(values, (a, b) => a + b)
const most = (values: Value[]): Value => whole(values, (a, b) => Math.max(a, b))

/** Each of a topic's partitions once, from whichever group's poll could read it. */
function partitionsOf({ flows }: Bundle): PartitionRow[] {
  const byId = new Map<number, PartitionRow>()
  for (const { partitions } of flows) {
    for (const partition of partitions) if (byId.get(partition.id)?.end == null) byId.set(partition.id, partition)
  }
  return [...byId.values()]
}

function committed({ partitions }: LogRow): PartitionRow[] {
  return partitions.filter(({ state }) => state !== 'never-committed')
}

/** One member may read several of the group's topics. */
function membersOf({ flows }: Bundle): Value {
  const named = new Set(flows.flatMap(({ members }) => members.map(({ id }) => id)))
  return most([named.size, ...flows.map(({ consumers }) => consumers)])
}

export function kafkaExporterFamilies(all: FlowRow[]): Family[] {
  const rows = logRows(all)
  // It watches one cluster and so has no label for it. Two would give the same series twice.
  const several = rows.some(({ source }) => source !== rows[0]?.source)
  const labelled = (source: string, labels: Record<string, string>): string =>
    labelsOf({ source: several ? source : null, ...labels })
  const flows = rows.map((row) => ({
    row,
    partitions: row.partitions,
    labels: labelled(row.source, { consumergroup: row.address.group, topic: row.address.topic }),
  }))
  const groups = bundles(rows, 'group').map((of) => ({ of, labels: labelled(of.source, { consumergroup: of.name }) }))
  const topics = bundles(rows, 'topic').map((of) => ({
    partitions: partitionsOf(of),
    labels: labelled(of.source, { topic: of.name }),
  }))
  return [
    byPartition('kafka_consumergroup_lag', "A group's backlog on a partition.", flows, (each) => each.backlog),
    byPartition('kafka_consumergroup_current_offset', "A group's committed offset.", flows, (each) => each.committed),
    family('kafka_consumergroup_lag_sum', "A group's backlog on a topic.", flows, ({ row }) => row.backlog),
    family('kafka_consumergroup_current_offset_sum', "A group's committed offsets on a topic.", flows, ({ row }) =>
      sum(committed(row).map((each) => each.committed)),
    ),
    family('kafka_consumergroup_members', "A group's members.", groups, ({ of }) => membersOf(of)),
    byPartition('kafka_topic_partition_current_offset', 'The high watermark.', topics, (each) => each.end),
    byPartition('kafka_topic_partition_oldest_offset', 'The log start offset.', topics, (each) => each.start),
    family('kafka_topic_partitions', "A topic's partitions.", topics, ({ partitions }) => partitions.length || null),
  ]
}

const NO_OWNER = ',member_host="unknown",consumer_id="unknown",client_id="unknown"'

function ownersOf({ members }: LogRow): Partitioned['more'] {
  const owners = new Map<number, string>()
  for (const { id, clientId, host, partitions } of members) {
    const labels = `,${labelsOf({ member_host: host, consumer_id: id || 'unknown', client_id: clientId })}`
    for (const partition of partitions) owners.set(partition, labels)
  }
  return (id) => owners.get(id) ?? NO_OWNER
}

export function kafkaLagExporterFamilies(all: FlowRow[], polls: Map<string, { durationMs: number }>): Family[] {
  const rows = logRows(all)
  const flows = rows.map((row) => ({
    row,
    partitions: row.partitions,
    labels: labelsOf({ cluster_name: row.source, ...row.address }),
    more: ownersOf(row),
  }))
  const groups = bundles(rows, 'group').map((of) => ({
    own: of.flows,
    labels: labelsOf({ cluster_name: of.source, group: of.name }),
  }))
  const topics = bundles(rows, 'topic').map((of) => ({
    partitions: partitionsOf(of),
    labels: labelsOf({ cluster_name: of.source, topic: of.name }),
  }))
  const clusters = [...new Set(rows.map(({ source }) => source))].map((source) => ({
    source,
    labels: labelsOf({ cluster_name: source }),
  }))
  const group = 'kafka_consumergroup_group'
  return [
    byPartition(`${group}_lag`, "A group's backlog on a partition.", flows, (each) => each.backlog),
    byPartition(
      `${group}_lag_seconds`,
      'How long its oldest message has waited.',
      flows,
      (each) => each.waitingSeconds,
    ),
    byPartition(`${group}_offset`, "A group's committed offset.", flows, (each) => each.committed),
    family(`${group}_topic_sum_lag`, "A group's backlog on a topic.", flows, ({ row }) => row.backlog),
    family(`${group}_sum_lag`, "A group's backlog.", groups, ({ own }) => sum(own.map((row) => row.backlog))),
    family(`${group}_max_lag`, "The backlog on a group's worst partition.", groups, ({ own }) =>
      most(own.map((row) => most(committed(row).map((each) => each.backlog)))),
    ),
    family(`${group}_max_lag_seconds`, "Waiting on a group's worst partition.", groups, ({ own }) =>
      most(own.map((row) => row.waitingSeconds)),
    ),
    byPartition('kafka_partition_latest_offset', 'The high watermark.', topics, (each) => each.end),
    byPartition('kafka_partition_earliest_offset', 'The log start offset.', topics, (each) => each.start),
    family(
      'kafka_consumergroup_poll_time_ms',
      'How long the last poll took.',
      clusters,
      ({ source }) => polls.get(source)?.durationMs,
    ),
  ]
}
