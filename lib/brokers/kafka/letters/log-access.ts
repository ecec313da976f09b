import { offsetCommitV8 } from '@platformatic/kafka'
import type { DeadLetter } from '../../../dead-letters/message.ts'
import type { GroupPartition, LogExtent, LogRead, Standing } from '../../dead-letter-access.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault, faultOf, orThrow, retrying } from '../client/fault.ts'
import { describeGroups, fetchCommits, listGroups } from '../client/groups.ts'
import type { Link } from '../client/link.ts'
import { logIdOf } from '../watch/log.ts'
import { PartitionReader } from './partition-reader.ts'
import { extentsOf, letterOf } from './scan.ts'

const MOST_BYTES = 2 * 1024 * 1024

/** How a coordinator turns away a commit from outside a group that is in use. */
const IN_USE = ['UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION', 'REBALANCE_IN_PROGRESS', 'STALE_MEMBER_EPOCH']

export async function readExtent(cluster: Cluster, name: string): Promise<LogExtent> {
  const topic = orThrow(await cluster.describe(name))
  const extents = await extentsOf(cluster, topic)
  return { id: logIdOf(topic), partitions: extents.flatMap((extent) => (extent instanceof Fault ? [] : extent)) }
}

export async function readLog(
  cluster: Cluster,
  ask: { topic: string; partition: number; from: bigint; most: number },
  signal: AbortSignal,
): Promise<LogRead> {
  const topic = orThrow(await cluster.describe(ask.topic))
  if (ask.partition >= topic.leaders.length) return { letters: [], atEnd: true }
  const reader = new PartitionReader(cluster, topic, ask.partition, signal)
  const letters: DeadLetter[] = []
  let bytes = 0
  for (let from = ask.from; ; ) {
    const { records, next, unreadable } = orThrow(await reader.read(from))
    if (unreadable) return { letters, atEnd: false, unreadable: { offset: from, reason: unreadable } }
    for (const record of records) {
      letters.push(letterOf(topic, ask.partition, record))
      bytes += record.contentBytes
      if (letters.length >= ask.most || bytes >= MOST_BYTES) return { letters, atEnd: false }
    }
    if (next === null) return { letters, atEnd: true }
    from = next
  }
}

async function askCoordinator<Answer>(
  cluster: Cluster,
  group: string,
  signal: AbortSignal,
  ask: (coordinator: Link) => Promise<Answer | Fault>,
): Promise<Answer> {
  return orThrow(
    await retrying(signal, async () => {
      const coordinator = await cluster.coordinator('group', group)
      return coordinator instanceof Fault ? coordinator : ask(coordinator)
    }),
  )
}

export async function commitOf(cluster: Cluster, at: GroupPartition, signal: AbortSignal): Promise<Standing> {
  // Members first: once there are none, nobody is left to move the commit that is read next.
  const members = await askCoordinator(cluster, at.group, signal, (link) => countMembers(link, at.group))
  const offset = await askCoordinator(cluster, at.group, signal, (link) => readCommit(link, at))
  return { offset, members }
}

async function countMembers(coordinator: Link, group: string): Promise<number | Fault> {
  const listed = await listGroups(coordinator)
  if (listed instanceof Fault) return listed
  const described = await describeGroups(coordinator, listed.find(({ name }) => name === group)?.type ?? 'classic', [
    group,
  ])
  if (described instanceof Fault) return described
  const [found] = described
  return found?.errorCode ? faultOf(found.errorCode, `group ${group}`) : (found?.members.length ?? 0)
}

async function readCommit(coordinator: Link, at: GroupPartition): Promise<bigint | null | Fault> {
  const reply = await fetchCommits(coordinator, false, [at.group])
  if (reply instanceof Fault) return reply
  const commit = reply[0]?.topics.find(({ name }) => name === at.topic)?.commits.find(({ id }) => id === at.partition)
  const errorCode = reply[0]?.errorCode || commit?.errorCode
  if (errorCode) return faultOf(errorCode, `group ${at.group}`)
  return commit && commit.offset >= 0n ? commit.offset : null
}

export function commit(
  cluster: Cluster,
  { group, topic, partition }: GroupPartition,
  offset: bigint,
  signal: AbortSignal,
): Promise<'moved' | 'has-members'> {
  const partitions = [{ partitionIndex: partition, committedOffset: offset, committedLeaderEpoch: -1 }]
  return askCoordinator<'moved' | 'has-members'>(cluster, group, signal, async (coordinator) => {
    // No generation and no member id: a commit from outside the group, as Kafka's own reset tool makes.
    const reply = await coordinator.call([offsetCommitV8.api], group, -1, '', null, [{ name: topic, partitions }])
    if (reply instanceof Fault) return reply
    const errorCode = reply.topics[0]?.partitions[0]?.errorCode
    if (errorCode === 0) return 'moved'
    const fault = faultOf(errorCode ?? -1, `group ${group}`, 'Read')
    return IN_USE.includes(fault.id) ? 'has-members' : fault
  })
}
