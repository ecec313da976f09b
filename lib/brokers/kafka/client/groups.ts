import { consumerGroupDescribeV0, describeGroupsV5, listGroupsV4, listGroupsV5 } from '@platformatic/kafka'
import type { LogSample } from '../../../lag/sample.ts'
import { type GroupCommits, offsetFetchV8, shareOffsets } from '../wire/commit-codecs.ts'
import {
  type DescribedGroup,
  readClassicMember,
  shareGroupDescribeV1,
  streamsGroupDescribeV0,
} from '../wire/member-codecs.ts'
import { Fault, faultOf } from './fault.ts'
import type { Link } from './link.ts'

export type GroupType = NonNullable<LogSample['groupType']>

/** Begins the transactional id and the cursor group of every re-drive. */
export const REDRIVE_PREFIX = 'lagwise-redrive-'

export interface ListedGroup {
  name: string
  type: GroupType
  state: string
  /** False for a group that only stores offsets for consumers that pick their own partitions, as Flink's does. */
  subscribes: boolean
}

const TYPES = new Map<string, GroupType>([
  ['', 'classic'],
  ['classic', 'classic'],
  ['consumer', 'consumer'],
  ['share', 'share'],
  ['streams', 'streams'],
])

/** The groups that this broker coordinates. */
export async function listGroups(broker: Link): Promise<ListedGroup[] | Fault> {
  const reply = await broker.call([listGroupsV5.api, listGroupsV4.api] as (typeof listGroupsV4.api)[], [], [])
  if (reply instanceof Fault) return reply
  if (reply.errorCode) return faultOf(reply.errorCode, `the groups on ${broker.name}`)
  return reply.groups
    .filter((group) => !group.groupId.startsWith(REDRIVE_PREFIX))
    .map((group) => ({
      name: group.groupId,
      type: TYPES.get(group.groupType?.toLowerCase() ?? '') ?? 'classic',
      state: group.groupState,
      subscribes: group.protocolType !== '',
    }))
}

export function fetchCommits(coordinator: Link, share: boolean, groups: string[]): Promise<GroupCommits[] | Fault> {
  const requireStable = false
  return coordinator.call(share ? shareOffsets : [offsetFetchV8], groups, requireStable)
}

/** Each type has its own request. The classic one calls a live group of any other type dead, with no error. */
export function describeGroups(
  coordinator: Link,
  type: GroupType,
  groups: string[],
): Promise<DescribedGroup[] | Fault> {
  switch (type) {
    case 'classic':
      return describeClassic(coordinator, groups)
    case 'consumer':
      return describeConsumer(coordinator, groups)
    case 'share':
      return coordinator.call([shareGroupDescribeV1], groups)
    case 'streams':
      return coordinator.call([streamsGroupDescribeV0], groups)
  }
}

async function describeClassic(coordinator: Link, groups: string[]): Promise<DescribedGroup[] | Fault> {
  const reply = await coordinator.call([describeGroupsV5.api], groups, false)
  if (reply instanceof Fault) return reply
  return reply.groups.map((group) => ({
    group: group.groupId,
    errorCode: group.errorCode,
    state: group.groupState,
    // Kafka Connect and schema registries use groups too, to elect a leader and not to read.
    members: (group.protocolType === 'consumer' ? group.members : []).map((member) => ({
      id: member.memberId,
      clientId: member.clientId,
      host: member.clientHost,
      ...readClassicMember(member.memberMetadata, member.memberAssignment),
    })),
  }))
}

async function describeConsumer(coordinator: Link, groups: string[]): Promise<DescribedGroup[] | Fault> {
  const reply = await coordinator.call([consumerGroupDescribeV0.api], groups, false)
  if (reply instanceof Fault) return reply
  return reply.groups.map((group) => {
    const assigned = group.members.flatMap((member) => member.assignment.topicPartitions.map((each) => each.topicName))
    // The broker has matched any pattern already, in its own dialect.
    const matched = [...new Set(assigned)]
    return {
      group: group.groupId,
      errorCode: group.errorCode,
      state: group.groupState,
      members: group.members.map((member) => ({
        id: member.memberId,
        clientId: member.clientId,
        host: member.clientHost,
        subscribed: member.subscribedTopicRegex ? matched : member.subscribedTopicNames,
        assigned: new Map(member.assignment.topicPartitions.map((each) => [each.topicName, each.partitions])),
      })),
    }
  })
}
