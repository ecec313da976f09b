import { offsetCommitV8 } from '@platformatic/kafka'
import type { Cluster } from '../../lib/brokers/kafka/client/cluster.ts'
import { Fault, faultOf, orThrow, retrying } from '../../lib/brokers/kafka/client/fault.ts'

/** Commits without joining, as Flink and Kafka's reset tool do; kafkajs cannot. Offsets are indexed by partition. */
export async function commitOffsets(
  cluster: Cluster,
  group: string,
  offsets: Record<string, (number | null)[]>,
): Promise<void> {
  const topics = Object.entries(offsets).map(([name, its]) => ({
    name,
    partitions: its.flatMap((offset, partitionIndex) =>
      offset === null ? [] : [{ partitionIndex, committedOffset: BigInt(offset), committedLeaderEpoch: -1 }],
    ),
  }))
  const attempt = async (): Promise<Fault | undefined> => {
    const coordinator = await cluster.coordinator('group', group)
    if (coordinator instanceof Fault) return coordinator
    const reply = await coordinator.call([offsetCommitV8.api], group, -1, '', null, topics)
    if (reply instanceof Fault) return reply
    const refused = reply.topics.flatMap((topic) => topic.partitions).find((partition) => partition.errorCode)
    return refused && faultOf(refused.errorCode, `group ${group}`, 'Read')
  }
  orThrow(await retrying(new AbortController().signal, attempt, 60_000))
}
