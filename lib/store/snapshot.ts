import type { ObservedDlq, Problem } from '../brokers/broker.ts'
import type { DlqAddress } from '../dead-letters/message.ts'
import type { Headroom } from '../lag/headroom.ts'
import { STATUSES, type Status } from '../lag/reading.ts'
import type { FlowAddress } from '../lag/sample.ts'

/** What the last poll of a source found, less the readings. Plain JSON. */
export interface SnapshotHead {
  source: string
  lastPoll: { atMs: number; requests: number }
  /** The first and the latest poll that saw the source. */
  firstSeenAtMs: number | null
  lastSeenAtMs: number | null
  /** Why the last poll saw nothing. The flows and DLQs are then those last seen. */
  blind: Problem | null
  warnings: Problem[]
  /** Worst first. */
  flows: FlowEntry[]
  dlqs: DlqEntry[]
}

/** Enough to filter and sort by without unpacking the reading. */
export interface FlowEntry {
  id: string
  address: FlowAddress
  status: Status
  /** Orders flows of one status, lowest first. */
  rank: number
  rule: string | null
  /** Where its detail is in the snapshot's body. Without it, where the entry is in the head. */
  place?: number
  /** Absent in a snapshot that an earlier release stored. */
  headroom?: Headroom
  /** When it became late, failing or at risk. A spell of being unknown does not end that. */
  troubledSinceMs?: number
  retired?: true
  tier?: { holdSeconds: number | null; flowIds: string[] }
}

export interface DlqEntry extends Pick<ObservedDlq, 'depth' | 'evidence'> {
  id: string
  address: DlqAddress
  /** The flows whose failures land here. */
  flowIds: string[]
  /** A running total of the dead letters seen to arrive, and their recent rate. */
  arrived: number
  arrivalsPerSecond: number | null
  foundAtMs?: number
  log?: { id: string; partitions: { id: number; start: string; end: string }[] }
}

export function worstFirst(a: FlowEntry, b: FlowEntry): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) || a.rank - b.rank
}
