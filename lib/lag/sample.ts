/** Where a flow lives within its source. */
export type FlowAddress = { group: string; topic: string } | { vhost: string; queue: string }

/** What one poll saw of a flow. Optional fields are those that a broker, its rights or a recording may not give. */
export type Sample = LogSample | QueueSample

interface SampleBase {
  atMs: number
  /** Null when the broker would not say. */
  consumers: number | null
  /** Why the flow as a whole could not be read. Its figures are then unknown. */
  problem?: string
  /** A running total of what it has dead-lettered, where a DLQ is linked to it. Null while that cannot be counted. */
  deadLettered?: number | null
  /** Where others feed that DLQ too: the same, were every dead letter of unknown origin this flow's. */
  deadLetteredAtMost?: number
}

export interface LogSample extends SampleBase {
  kind: 'log'
  /** Names the log, and changes when a topic is recreated. Flows on one log share its end-offset history. */
  logId: string
  partitions: PartitionSample[]
  groupType?: 'classic' | 'consumer' | 'share' | 'streams'
  /** As the coordinator names it: Stable, Empty, PreparingRebalance, Reconciling and so on. */
  groupState?: string
  /** The members that read this topic, idle ones included. */
  members?: Member[]
  /** Null is kept for ever; absent is unknown. */
  retentionMs?: number | null
  /** Retention also goes by bytes, which offsets do not show. */
  limitedBySize?: boolean
  /** How many messages of the present size that limit lets a partition keep, where it has been measured. */
  messagesKept?: number
  compacted?: boolean
}

export interface Member {
  id: string
  clientId: string
  host: string
  partitions: number[]
}

export interface PartitionSample {
  id: number
  /** The high watermark, read after the commit. Null when it could not be read. */
  end: bigint | null
  /** Null when nothing is committed, or, with `problem`, when it could not be read. */
  committed: bigint | null
  start?: bigint | null
  /** The last stable offset, given when an open transaction holds it below `end`. */
  stable?: bigint
  /** The broker's own count, where it is not `end - committed` (share groups). */
  backlog?: number
  problem?: string
  /** What stands at a commit that has not moved. */
  probe?: Probe
  /** When older offsets arrived. Given once, when the commit predates what the engine has seen. */
  landmarks?: Landmarks
}

export type Probe =
  /** The first deliverable record at or after the commit. */
  | { found: 'record'; offset: bigint; timestampMs: number }
  /** Nothing deliverable lies between the commit and `upTo`. */
  | { found: 'markers-only' | 'aborted-only'; upTo: bigint }
  | { found: 'unreadable'; reason: string }

export interface Landmarks {
  /** Record timestamps are set by producers' clocks, so they yield to what polls have seen. */
  origin: 'timestamps' | 'polls'
  /** Oldest first. At `atMs` the log ended at `end`: every lower offset had arrived, and no other. */
  points: { atMs: number; end: bigint }[]
}

export interface QueueSample extends SampleBase {
  kind: 'queue'
  ready: number | null
  unacked: number | null
  /** Running totals that restart with the node or queue. Arrivals by dead-lettering and exits by reject or purge are in neither. */
  published: number | null
  completed: number | null
  redelivered?: number
  /** First deliveries to consumers. Those that are neither completed nor unacked were rejected. */
  delivered?: number
  /** Set on a stream, whose readers each get every message. The counts are those of the slowest. */
  stream?: true
  /** The publisher's timestamp on the oldest message, where the broker gives it. */
  headTimestampMs?: number
  /** The consumers' prefetch, summed. Null is unlimited. */
  prefetch?: number | null
  /** Null is no limit; absent is unknown. */
  messageTtlMs?: number | null
  /** The length past which the oldest messages are dropped. */
  dropHeadLength?: number | null
  /** Whether what expires or overflows is dead-lettered, and so not lost. */
  deadLetters?: boolean
  /** The broker alarm that blocks publishers, if any. */
  alarm?: string
  /** The broker's own earlier counts, oldest first. Given once, at first sight. */
  backfill?: { atMs: number; depth: number; published: number | null; completed: number | null }[]
}
