import type { Survey, TargetFacts } from '../../dead-letter-access.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault, orThrow } from '../client/fault.ts'
import { fetchBatches, topicConfigs } from '../client/logs.ts'
import { whyNoTransactions } from './guarantee.ts'
import { isTopicName } from './lanes.ts'
import { type Extent, extentsOf } from './scan.ts'

export async function survey(cluster: Cluster, name: string): Promise<Survey> {
  const topic = orThrow(await cluster.describe(name))
  const extents = await extentsOf(cluster, topic)
  const readable = extents.filter((extent): extent is Extent => !(extent instanceof Fault))
  const depth = readable.reduce((sum, { start, end }) => sum + Number(end - start), 0)
  // A fetch at the end of the log proves the right and takes no record.
  const [tried] = await fetchBatches(
    cluster,
    readable.slice(0, 1).map(({ id, end }) => ({ topic: name, id, offset: end, maxBytes: 1 })),
  )
  const whyNot = await whyNoTransactions(cluster)
  const denial = tried instanceof Fault && tried.denied ? tried.text : null
  return {
    mode: denial ? 'refused' : 'in-place',
    reason: denial ?? 'Reading a Kafka topic takes nothing from it, and Lagwise joins no group.',
    depth,
    guarantee: whyNot ? 'at-least-once' : 'exactly-once',
    warnings: [
      ...extents.flatMap((extent) => (extent instanceof Fault ? [extent.problem.message] : [])),
      ...(whyNot ? [`Without transactions, a crash can send one batch twice. ${whyNot}`] : []),
    ],
  }
}

export async function describeTarget(cluster: Cluster, name: string): Promise<TargetFacts> {
  if (!isTopicName(name)) return { exists: false }
  const topic = await cluster.describe(name)
  if (topic instanceof Fault && topic.id === 'UNKNOWN_TOPIC_OR_PARTITION') return { exists: false }
  const partitions = orThrow(topic).leaders.length
  const config = (await topicConfigs(cluster, [name])).get(name)
  const compacted = !(config instanceof Fault) && config?.compacted === true
  // Consumers belong to groups, and so to the flows on this topic.
  return { exists: true, partitions, compacted, consumers: null, room: null }
}
