import type { Landmarks, LogSample, Member, PartitionSample, Probe } from '../../../lag/sample.ts'
import { Fault, faultOf } from '../client/fault.ts'
import type { Commit } from '../wire/commit-codecs.ts'
import type { GroupMember } from '../wire/member-codecs.ts'
import type { Group } from './directory.ts'
import type { Log, LogPartition } from './log.ts'

/** A group on a topic, as it is remembered from poll to poll. */
export interface Flow {
  address: { group: string; topic: string }
  group: Group
  log: Log
  /** By partition id, with gaps where the group does not read. */
  positions: (Position | undefined)[]
  /** Whether the group reads all of the topic, and so any partition that is added to it. */
  whole: boolean
  members: Member[] | undefined
  /** The description that `members` was made from. */
  described: GroupMember[] | null
  /** Why nothing of it could be read in this poll. */
  fault: Fault | undefined
}

/** Where a group stands in one partition. */
export interface Position {
  log: Log
  partition: LogPartition
  committed: bigint | null
  /** A share group's own count; -1 elsewhere. */
  lag: number
  fault: Fault | undefined
  /** Polls since the commit last moved, and when that was. */
  stillPolls: number
  movedAtMs: number
  /** Whether this commit was there at first sight or came by a rewind, so that nothing is known of its age. */
  unfamiliar: boolean
  probe: Probe | undefined
  probing: boolean
  survey: 'wanted' | 'running' | 'done'
  /** Waiting to be given with the next sample. */
  landmarks: Landmarks | undefined
}

export function createFlow(group: Group, log: Log): Flow {
  const address = { group: group.name, topic: log.name }
  return { address, group, log, positions: [], whole: false, members: undefined, described: null, fault: undefined }
}

/** The topics that a group has commits on, is assigned or subscribes to, each with its commits. */
export function topicsOf(group: Group): Map<string, Commit[]> {
  const topics = new Map<string, Commit[]>()
  if (group.commits instanceof Fault) for (const topic of group.flows.keys()) topics.set(topic, [])
  for (const member of group.members ?? []) {
    for (const topic of member.subscribed ?? []) topics.set(topic, [])
    for (const topic of member.assigned.keys()) topics.set(topic, [])
  }
  if (!(group.commits instanceof Fault)) for (const { name, commits } of group.commits) topics.set(name, commits)
  return topics
}

export function updateFlow(flow: Flow, commits: Commit[], nowMs: number): void {
  const { group, log, positions } = flow
  flow.fault = group.commits instanceof Fault ? group.commits : undefined
  if (flow.described !== group.members) {
    flow.described = group.members
    flow.members = group.members ? readersOf(log.name, group.members) : undefined
  }
  if (flow.fault) return

  const byPartition: Commit[] = []
  for (const commit of commits) byPartition[commit.id] = commit
  // A subscriber is given every partition, so messages in one that it has never committed are waiting for it too.
  flow.whole ||= group.subscribes || commits.length >= log.partitions.length
  for (const partition of log.partitions) {
    const commit = byPartition[partition.id]
    const known = positions[partition.id]
    if (!commit && !flow.whole) {
      positions[partition.id] = undefined
      continue
    }
    const committed = commit && commit.offset >= 0n ? commit.offset : null
    const position = known ?? createPosition(log, partition, committed, nowMs)
    positions[partition.id] = position
    position.lag = commit?.lag ?? -1
    position.fault = commit?.errorCode ? faultOf(commit.errorCode, `topic ${log.name}`) : undefined
    if (known && !position.fault) move(position, committed, nowMs)
  }
}

function createPosition(log: Log, partition: LogPartition, committed: bigint | null, nowMs: number): Position {
  return {
    log,
    partition,
    committed,
    lag: -1,
    fault: undefined,
    stillPolls: 0,
    movedAtMs: nowMs,
    unfamiliar: true,
    probe: undefined,
    probing: false,
    survey: 'wanted',
    landmarks: undefined,
  }
}

function move(position: Position, committed: bigint | null, nowMs: number): void {
  if (committed === position.committed) {
    position.stillPolls++
    return
  }
  position.unfamiliar = (committed ?? -1n) < (position.committed ?? -1n)
  if (position.unfamiliar) position.survey = 'wanted'
  position.committed = committed
  position.stillPolls = 0
  position.movedAtMs = nowMs
  position.probe = undefined
}

function readersOf(topic: string, members: GroupMember[]): Member[] {
  return members
    .filter((member) => member.assigned.has(topic) || (member.subscribed?.includes(topic) ?? true))
    .map(({ id, clientId, host, assigned }) => ({
      id,
      clientId,
      // Java prints an address as "name/address", and the broker knows no name.
      host: host.replace(/^\//, ''),
      partitions: assigned.get(topic)?.toSorted((a, b) => a - b) ?? [],
    }))
}

export function unseenSample(fault: Fault, atMs: number): LogSample {
  return { kind: 'log', atMs, consumers: null, logId: '', partitions: [], problem: fault.text }
}

/** Hands over any landmarks, which are given once. */
export function takeSample({ group, log, positions, members, fault }: Flow): LogSample {
  const problem = fault?.text
  const partitions: PartitionSample[] = []
  for (const position of positions) if (position) partitions.push(takePartitionSample(position, problem))
  const sample: LogSample = {
    kind: 'log',
    atMs: log.atMs,
    consumers: members?.length ?? null,
    logId: log.logId,
    partitions,
    groupType: group.type,
  }
  if (problem) sample.problem = problem
  if (group.listed) sample.groupState = group.state
  if (members) sample.members = members
  if (log.config) {
    sample.retentionMs = log.config.retentionMs
    if (log.config.retentionBytes !== null) sample.limitedBySize = true
    if (log.messagesKept) sample.messagesKept = log.messagesKept
    sample.compacted = log.config.compacted
  }
  return sample
}

function takePartitionSample(position: Position, flowProblem: string | undefined): PartitionSample {
  const { id, end, start, held, settled, fault } = position.partition
  const problem = flowProblem ?? position.fault?.text
  if (problem) return { id, end, committed: null, start, problem }
  const sample: PartitionSample = { id, end, committed: position.committed, start }
  if (fault) {
    sample.problem = fault.text
    return sample
  }
  if (position.probe) sample.probe = position.probe
  if (held) sample.stable = settled
  if (position.lag >= 0) sample.backlog = position.lag
  if (position.landmarks) {
    sample.landmarks = position.landmarks
    position.landmarks = undefined
  }
  return sample
}
