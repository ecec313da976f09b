import type { DlqAddress, Target } from '../../../dead-letters/message.ts'
import type { Survey, TargetFacts } from '../../dead-letter-access.ts'
import { closeQuietly, connectAmqp, refusal } from '../client/amqp.ts'
import { fetchAlarm, fetchOverview, orNull } from '../client/cluster.ts'
import type { Management } from '../client/management.ts'
import { roomIn } from '../definition.ts'
import { keyOf } from '../queue-row.ts'
import { BINDING_COLUMNS, type BindingRow, type ExchangeRow, router } from '../routing.ts'
import { fetchQueueFacts, type QueueFacts } from './queue-facts.ts'
import { ASSUMED_MESSAGE_BYTES, type ReadingPlan, readingPlan } from './reading-plan.ts'
import type { Cluster } from './session.ts'

export function queueAddress(address: DlqAddress | Target): { vhost: string; queue: string } {
  if ('queue' in address) return address
  throw refusal(`${address.topic} is a Kafka topic, and this source is a RabbitMQ cluster.`)
}

export async function surveyQueue(cluster: Cluster, dlq: DlqAddress, signal: AbortSignal): Promise<Survey> {
  const { queue, plan } = await planReading(cluster, dlq, signal)
  const { mode, reason, warnings } = plan
  return { mode, reason, warnings, depth: queue.ready + queue.unacked, guarantee: 'at-least-once' }
}

export async function planReading(
  cluster: Cluster,
  dlq: DlqAddress,
  signal: AbortSignal,
): Promise<{ queue: QueueFacts; plan: ReadingPlan }> {
  const { api } = cluster
  const { vhost, queue: name } = queueAddress(dlq)
  const [reported, { version }, alarm, spareMemoryBytes] = await Promise.all([
    fetchQueueFacts(api, vhost, name, signal),
    fetchOverview(api, signal),
    fetchAlarm(api, signal),
    fetchSpareMemory(api, signal),
  ])
  if (!reported) throw refusal(`There is no queue ${name} in the vhost ${vhost}.`)
  // Where AMQP will not say, the reported figures stand, and a pass names the cause.
  const queue = await withLiveCounts(cluster, reported, signal).catch(() => reported)
  return { queue, plan: readingPlan(queue, { version, alarm, spareMemoryBytes }) }
}

export async function describeQueue(api: Management, target: Target, signal: AbortSignal): Promise<TargetFacts> {
  const { vhost, queue } = queueAddress(target)
  const facts = await fetchQueueFacts(api, vhost, queue, signal)
  if (!facts) return { exists: false }
  const { definition, ready, consumers, averageBytes } = facts
  const room = roomIn(definition, ready, averageBytes ?? ASSUMED_MESSAGE_BYTES)
  return { exists: true, partitions: null, compacted: false, consumers, room: room === Infinity ? null : room }
}

export async function queuesBound(
  api: Management,
  vhost: string,
  exchange: string,
  routingKey: string,
  signal: AbortSignal,
): Promise<string[]> {
  if (exchange === '') return [routingKey]
  const [exchanges, bindings] = await Promise.all([
    api.find<ExchangeRow[]>(['exchanges', vhost], { columns: 'vhost,name,type', disable_stats: 'true' }, signal),
    api.find<BindingRow[]>(['bindings', vhost], { columns: BINDING_COLUMNS }, signal),
  ])
  return router(exchanges ?? [], bindings ?? []).reached(vhost, exchange, [routingKey])
}

/** The management API's consumers, and its depth of a quorum queue, are seconds old. A passive declare's are not. */
async function withLiveCounts(cluster: Cluster, reported: QueueFacts, signal: AbortSignal): Promise<QueueFacts> {
  const { vhost, name, expires } = reported.definition
  // It would count as a use of the queue, and put off its expiry.
  if (expires || reported.outage) return reported
  const connection = await connectAmqp(cluster.settings, vhost, signal)
  try {
    const channel = (await connection.createChannel()).on('error', () => {})
    const { messageCount: ready, consumerCount: consumers } = await channel.checkQueue(name)
    const ours = cluster.holding.get(keyOf(vhost, name))?.held ?? 0
    return { ...reported, ready, consumers, unacked: consumers > 0 ? Math.max(ours, reported.unacked) : ours }
  } finally {
    await closeQuietly(connection)
  }
}

async function fetchSpareMemory(api: Management, signal: AbortSignal): Promise<number | null> {
  type Node = { mem_used?: number; mem_limit?: number }
  const nodes = await orNull(api.list<Node>(['nodes'], { columns: 'mem_used,mem_limit' }, signal))
  const spare = (nodes ?? []).flatMap(({ mem_used: used, mem_limit: limit }) => (used && limit ? [limit - used] : []))
  return spare.length > 0 ? Math.min(...spare) : null
}
