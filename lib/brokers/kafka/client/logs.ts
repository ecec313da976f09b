import { describeConfigsV2 } from '@platformatic/kafka'
import {
  type FetchAsk,
  type Fetched,
  fetchV10,
  type ListedOffset,
  listOffsetsV3,
  type OffsetAsk,
} from '../wire/partition-codecs.ts'
import type { Cluster } from './cluster.ts'
import { Fault, faultOf } from './fault.ts'

const LATEST = -1n
const EARLIEST = -2n

/** `end` is the high watermark. An ask with a timestamp gets the first record at or after it, whatever `which` is. */
export function listOffsets(
  cluster: Cluster,
  which: 'start' | 'stable' | 'end',
  asks: OffsetAsk[],
): Promise<(ListedOffset | Fault)[]> {
  return cluster.toLeaders(asks, 'Describe', (leader, byTopic) =>
    leader.call([listOffsetsV3], byTopic, which === 'start' ? EARLIEST : LATEST, which === 'stable'),
  )
}

/** Only the first partition in a request is sure to get a batch that is larger than its `maxBytes`. */
export function fetchBatches(cluster: Cluster, asks: FetchAsk[]): Promise<(Fetched | Fault)[]> {
  const maxBytes = asks.reduce((sum, ask) => sum + ask.maxBytes, 0)
  return cluster.toLeaders(asks, 'Read', (leader, byTopic) => leader.call([fetchV10], byTopic, maxBytes))
}

export interface TopicConfig {
  /** Null is kept for ever. */
  retentionMs: number | null
  /** For each partition. Null is no limit. */
  retentionBytes: number | null
  compacted: boolean
  /** Older segments are in remote storage, where a read is slow and may be billed. */
  tiered: boolean
  maxBatchBytes: number | undefined
}

const TOPIC_RESOURCE = 2
const CONFIG_KEYS = ['retention.ms', 'retention.bytes', 'cleanup.policy', 'remote.storage.enable', 'max.message.bytes']

export async function topicConfigs(cluster: Cluster, topics: string[]): Promise<Map<string, TopicConfig | Fault>> {
  if (topics.length === 0) return new Map()
  const reply = await cluster.toAny(
    [describeConfigsV2.api],
    topics.map((topic) => ({ resourceType: TOPIC_RESOURCE, resourceName: topic, configurationKeys: CONFIG_KEYS })),
  )
  if (reply instanceof Fault) return new Map(topics.map((topic) => [topic, reply]))
  return new Map(
    reply.results.map(({ resourceName, errorCode, configs }) => [
      resourceName,
      errorCode
        ? faultOf(errorCode, `topic ${resourceName}`, 'DescribeConfigs')
        : topicConfig(new Map(configs.map(({ name, value }) => [name, value]))),
    ]),
  )
}

function topicConfig(values: Map<string, string | null | undefined>): TopicConfig {
  const policy = values.get('cleanup.policy') ?? 'delete'
  const retentionMs = Number(values.get('retention.ms') ?? -1)
  const retentionBytes = Number(values.get('retention.bytes') ?? -1)
  return {
    retentionMs: policy.includes('delete') && retentionMs >= 0 ? retentionMs : null,
    retentionBytes: policy.includes('delete') && retentionBytes >= 0 ? retentionBytes : null,
    compacted: policy.includes('compact'),
    tiered: values.get('remote.storage.enable') === 'true',
    maxBatchBytes: Number(values.get('max.message.bytes')) || undefined,
  }
}
