import type { DeadLetter, DlqAddress, Message, Target } from '../dead-letters/message.ts'
import type { Pointed } from '../dead-letters/pointer.ts'

/** Reading and moving dead letters. The caller runs one scan or re-drive on a DLQ at a time. */
export interface DeadLetterAccess {
  /** How the DLQ could be read now. Takes no message. */
  survey(dlq: DlqAddress, signal: AbortSignal): Promise<Survey>
  /** Read-only facts for a preview. */
  describeTarget(target: Target, signal: AbortSignal): Promise<TargetFacts>
  /** The queues that a message published there would reach, on a broker that has exchanges. */
  queuesBound?(vhost: string, exchange: string, routingKey: string, signal: AbortSignal): Promise<string[]>
  /** Reads what the DLQ held when the call began, and leaves it there. */
  scan(dlq: DlqAddress, scan: Scan): Promise<ScanEnd>
  /** Sends the selection on. Safe to call again after a crash at any point. */
  redrive(dlq: DlqAddress, redrive: Redrive): Promise<RedriveEnd>
  /** Sends messages that are in no DLQ. Throws unless the broker has confirmed them all; some may then have arrived. */
  send?(letters: { target: Target; message: Message }[], signal: AbortSignal): Promise<void>
  /** On a broker whose consumers keep a place in a log. */
  log?: LogAccess
}

export interface GroupPartition {
  group: string
  topic: string
  partition: number
}

/** A log's identity, which a topic that is created again does not keep, and the offsets that each partition holds. */
export interface LogExtent {
  id: string
  partitions: { id: number; start: bigint; end: bigint }[]
}

export interface LogAccess {
  /** Without the partitions that cannot be read now. */
  extent(topic: string, signal: AbortSignal): Promise<LogExtent>
  /** Up to `most` committed records of any topic, and about 2 MB of them. It joins no group. */
  read(topic: string, partition: number, from: bigint, most: number, signal: AbortSignal): Promise<LogRead>
  commitOf(group: string, topic: string, partition: number, signal: AbortSignal): Promise<Standing>
  commit(
    group: string,
    topic: string,
    partition: number,
    offset: bigint,
    signal: AbortSignal,
  ): Promise<'moved' | 'has-members'>
}

export interface LogRead {
  letters: DeadLetter[]
  atEnd: boolean
  /** A damaged batch that the read stopped at. */
  unreadable?: { offset: bigint; reason: string }
}

/** A group's commit on one partition, and the members of the whole group, as its coordinator has them now. */
export interface Standing {
  offset: bigint | null
  members: number
}

export interface Survey {
  /** `rotation` republishes each message to the DLQ's tail, and needs a person's consent. */
  mode: 'in-place' | 'rotation' | 'refused'
  /** Why; when refused, also the fix. */
  reason: string
  depth: number
  guarantee: 'exactly-once' | 'at-least-once'
  warnings: string[]
}

export type TargetFacts =
  | { exists: false }
  | {
      exists: true
      partitions: number | null
      compacted: boolean
      consumers: number | null
      /** How many more messages fit before any is dropped or refused; null is no limit. */
      room: number | null
    }

/** One allowance is used for this long at most, after which a pause or a slowdown must be heard. */
export const ALLOWANCE_FRESH_MS = 500

interface Pass {
  jobId: string
  allowRotation: boolean
  /** Aborts when the worker stops or loses its lease. */
  signal: AbortSignal
  /**
   * Awaited with no batch in hand, and free to wait. Gives the most messages to keep or send before it is asked again,
   * or 0 to end the pass. The caller stores the attempt here, so that a crash loop cannot spend a delivery limit.
   */
  allowance(): Promise<number>
}

export interface Scan extends Pass {
  /** The `cursor` of the last batch kept, on a broker that can go on from there. */
  cursor: string | null
  keep(letters: DeadLetter[], cursor: string | null): Promise<void>
}

export interface ScanEnd {
  /** Why part of the DLQ was not read; null when all of it was. */
  partial: string | null
}

/** One selected dead letter. Several may share a `ref`, and then that many are taken. */
export interface Selected {
  id: number
  ref: string
}

export interface Redrive extends Pass {
  /** The selected letters that have no final outcome yet, a page at a time. Within a partition, offsets rise. */
  pending(): AsyncIterable<Selected[]>
  /** Pure: the message as it is to be sent, and where. On a queue, `drop` takes out one that has been archived. */
  prepare(
    letter: DeadLetter,
    selected: Selected,
  ): { target: Target; message: Message } | ({ target: Target } & Pointed) | { failure: string } | { drop: true }
  /** Resolves once the outcomes are stored. */
  record(outcomes: Outcome[]): Promise<void>
}

export type Outcome =
  /** The target has it, but it may still be in the DLQ. It stays pending, and counts as sent if it is then missing. */
  | { id: number; result: 'confirmed' }
  | { id: number; result: 'sent' }
  /** Not in the DLQ any more. */
  | { id: number; result: 'missing' }
  /** Not sent, and still in the DLQ. */
  | { id: number; result: 'failed'; reason: string }

export interface RedriveEnd {
  /** False when `allowance` ended the pass with letters still pending. */
  finished: boolean
  guarantee: 'exactly-once' | 'at-least-once'
}
