import type { Cluster, Topic } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import { listOffsets, type TopicConfig, topicConfigs } from '../client/logs.ts'
import type { PartitionRef } from '../wire/partition-codecs.ts'
import { lower } from './offsets.ts'
import { isDue, type Pace } from './schedule.ts'

const STARTS: Pace = { perPoll: 1000, maxPolls: 10 }
const CONFIGS: Pace = { perPoll: 10, maxPolls: 100 }

/** Each refusal is a line in the broker's security log, so a missing right is tried again only this often. */
export const DENIED_RETRY_MS = 5 * 60_000

/** A topic that a flow reads or that is a DLQ, as it is remembered from poll to poll. */
export interface Log {
  name: string
  topicId: string
  logId: string
  partitions: LogPartition[]
  /** When its ends were last read. */
  atMs: number
  config: TopicConfig | undefined
  configDenied: Denial | undefined
  readDenied: Denial | undefined
  /** How many messages its limit by size lets a partition keep. */
  messagesKept: number | undefined
}

export interface Denial {
  fault: Fault
  untilMs: number
}

export interface LogPartition extends PartitionRef {
  /** Null, with `fault`, when this poll could not read it. */
  end: bigint | null
  fault: Fault | undefined
  /** The last end that was read, and when. */
  lastEnd: bigint
  lastEndAtMs: number
  /** How long before this poll the end was last read. */
  unseenMs: number
  grew: boolean
  start: bigint | null
  /** The last stable offset, at least. */
  settled: bigint
  /** Whether this poll found an open transaction holding `settled` below the end. */
  held: boolean
  /** Whether a probe has met a transaction marker here. */
  hasMarkers: boolean
}

export function logIdOf(topic: Topic): string {
  return `${topic.name}@${topic.id.replaceAll('-', '')}`
}

/** The log that was known, grown to the topic's size, or a new one if the topic is new or was recreated. */
export function logOf(topic: Topic, known: Log | undefined): Log {
  const same = known?.topicId === topic.id && known.partitions.length <= topic.leaders.length
  const log: Log = same
    ? known
    : {
        name: topic.name,
        topicId: topic.id,
        logId: logIdOf(topic),
        partitions: [],
        atMs: 0,
        config: undefined,
        configDenied: undefined,
        readDenied: undefined,
        messagesKept: undefined,
      }
  for (let id = log.partitions.length; id < topic.leaders.length; id++) {
    log.partitions.push({
      topic: topic.name,
      id,
      end: null,
      fault: undefined,
      lastEnd: 0n,
      lastEndAtMs: 0,
      unseenMs: 0,
      grew: false,
      start: null,
      settled: 0n,
      held: false,
      hasMarkers: false,
    })
  }
  return log
}

/** Gives the logs in which an end has fallen: they were truncated, or recreated. */
export async function readEnds(cluster: Cluster, logs: Log[]): Promise<Log[]> {
  const answers = await listOffsets(cluster, 'end', partitionsOf(logs))
  const nowMs = Date.now()
  const fallen = new Set<Log>()
  let index = 0
  for (const log of logs) {
    let atMs = 0
    for (const partition of log.partitions) {
      const answer = answers[index++]
      partition.held = false
      if (answer === undefined || answer instanceof Fault) {
        partition.end = null
        partition.fault = answer
        continue
      }
      if (answer.offset < partition.lastEnd) {
        fallen.add(log)
        partition.start = null
        partition.settled = 0n
      }
      partition.grew = answer.offset !== partition.lastEnd
      partition.unseenMs = answer.atMs - partition.lastEndAtMs
      partition.end = partition.lastEnd = answer.offset
      partition.lastEndAtMs = answer.atMs
      partition.fault = undefined
      atMs = Math.max(atMs, answer.atMs)
    }
    log.atMs = atMs || nowMs
  }
  return [...fallen]
}

/** Before the commits. Kafka Streams purges up to each commit that it makes, and a start past an older one reads as a loss. */
export function readDueStarts(cluster: Cluster, logs: Log[], poll: number): Promise<void> {
  const total = logs.reduce((sum, log) => sum + log.partitions.length, 0)
  const due = partitionsOf(logs.filter((_, index) => isDue(STARTS, total, poll, index)))
  return readStarts(
    cluster,
    due.filter(({ end }) => end !== null),
  )
}

/** After the ends, which a start may have passed since. */
export async function readMissingStarts(cluster: Cluster, logs: Log[]): Promise<void> {
  const missing = partitionsOf(logs).filter(({ start, end }) => start === null && end !== null)
  await readStarts(cluster, missing)
  for (const partition of missing) partition.start &&= lower(partition.start, partition.lastEnd)
}

async function readStarts(cluster: Cluster, partitions: LogPartition[]): Promise<void> {
  const answers = await listOffsets(cluster, 'start', partitions)
  for (const [index, partition] of partitions.entries()) {
    const answer = answers[index]
    if (answer !== undefined && !(answer instanceof Fault)) partition.start = answer.offset
  }
}

export async function readStables(cluster: Cluster, partitions: LogPartition[]): Promise<void> {
  const answers = await listOffsets(cluster, 'stable', partitions)
  for (const [index, partition] of partitions.entries()) {
    const answer = answers[index]
    if (answer === undefined || answer instanceof Fault) continue
    partition.settled = answer.offset
    partition.held = answer.offset < partition.lastEnd
  }
}

export async function readConfigs(cluster: Cluster, logs: Log[], poll: number): Promise<void> {
  const nowMs = Date.now()
  const due = logs.filter((log, index) =>
    log.configDenied ? nowMs > log.configDenied.untilMs : !log.config || isDue(CONFIGS, logs.length, poll, index),
  )
  const configs = await topicConfigs(
    cluster,
    due.map((log) => log.name),
  )
  for (const log of due) {
    const config = configs.get(log.name)
    if (!(config instanceof Fault)) Object.assign(log, { config, configDenied: undefined })
    else if (config.denied) log.configDenied = { fault: config, untilMs: nowMs + DENIED_RETRY_MS }
  }
}

export function partitionsOf(logs: Log[]): LogPartition[] {
  const partitions: LogPartition[] = []
  for (const log of logs) for (const partition of log.partitions) partitions.push(partition)
  return partitions
}
