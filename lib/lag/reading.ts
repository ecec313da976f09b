import type { Figure } from './figure.ts'

/** What the engine is told about a flow beside its samples. */
export interface FlowPolicy {
  slaSeconds: number | null
  /** One consumer's time per message, where a rule declares it. */
  processingMs?: number
  /** The most consumers that whatever they call can bear. */
  downstreamLimit?: number
  /** The share of their time that consumers should be busy. */
  utilisation?: number
  /** The consumers commit the last offset that they processed, and not the next, as a rule may declare. */
  commitsLastOffset?: boolean
  /** A retry tier holds each message this long on purpose; only the time past it counts. */
  holdSeconds?: number
}

export const FIGURE_NAMES = [
  'backlog',
  'arrivalsPerSecond',
  'drainPerSecond',
  'capacityPerSecond',
  'waitingSeconds',
  'projectedDelaySeconds',
  'catchUpSeconds',
  'breachInSeconds',
  'lossInSeconds',
] as const

export type FigureName = (typeof FIGURE_NAMES)[number]

/** Worst first. Only `healthy` and `idle` may be shown as fine. */
export const STATUSES = ['late', 'failing', 'at-risk', 'warning', 'unknown', 'draining', 'healthy', 'idle'] as const

export type Status = (typeof STATUSES)[number]

export const INCIDENT_STATUSES: Status[] = ['late', 'failing', 'at-risk']

/** Which way waiting is heading. */
export const TRENDS = ['rising', 'steady', 'falling', 'unknown'] as const

export type Trend = (typeof TRENDS)[number]

export const DIAGNOSIS_CODES = [
  'healthy',
  'idle',
  'absorbing-spike',
  'under-capacity',
  'downstream-bound',
  'failing',
  'stalled-partition',
  'stalled',
  'no-consumers',
  'partition-ceiling',
  'idle-consumers',
  'hot-partition',
  'rebalancing',
  'prefetch-full',
  'redelivery-loop',
  'publishers-blocked',
  'open-transaction',
  'possible-marker',
  'offsets-reset',
  'loss-ahead',
  'loss-suffered',
  'unknown',
] as const

export type DiagnosisCode = (typeof DIAGNOSIS_CODES)[number]

export interface Diagnosis {
  code: DiagnosisCode
  /** One plain sentence. */
  summary: string
  evidence: string[]
  nextStep: string | null
}

/** What the engine makes of a flow's samples. Plain JSON, since it is stored and served as it is. */
export interface Reading {
  atMs: number
  consumers: number | null
  slaSeconds: number | null
  figures: Record<FigureName, Figure>
  trend: Trend
  status: Status
  diagnosis: Diagnosis
  /** Empty for a queue. */
  partitions: PartitionReading[]
  /** Stays when `partitions` is left out of a reply. */
  partitionCount: number
  signals: Signals
  /** What one consumer gets through in a second. A lower bound until the flow has had a backlog. */
  perConsumerPerSecond: Figure
  /** The most consumers that whatever they call can bear, where a rule declares it. */
  downstreamLimit?: number
  /** The share of their time that consumers should be busy, where a rule declares it. */
  utilisation?: number
  /** Set for a share group, whose consumers may outnumber its partitions. */
  sharesPartitions?: true
  /** Set while consumers that were added during this backlog get no more done, whatever the diagnosis. */
  scaledInVain?: true
  /** Given while the flow is behind or stopped. */
  outlook?: Outlook
}

/**
 * How the flow stands against its SLA. `possible` is a breach on the best estimate; `likely` is one that survives
 * every benefit of the doubt, or is too close to wait for more evidence.
 */
export type Risk = 'clear' | 'unknown' | 'possible' | 'likely' | 'breached'

/** What alerts are decided on. */
export interface Signals {
  sla: Risk
  rising: boolean | 'unknown'
  stalled: boolean | 'unknown'
  noConsumers: boolean | 'unknown'
  loss: 'ahead' | 'suffered' | false | 'unknown'
  failing: boolean | 'unknown'
  /** How long nothing has arrived. */
  quietSeconds: number | null
  /** Whether the silence began before Lagwise was watching, and so may be longer. */
  quietAtLeast: boolean
}

/** The worst partition (or the queue) as the forecast saw it: enough to draw the projection again. */
export interface Outlook {
  partition: number | null
  /** Oldest first, with straight lines between them. */
  queued: Queued[]
  arrivalsPerSecond: number
  /** Zero when stopped. */
  capacityPerSecond: number
  capacityLow: number
  capacityHigh: number
  /** How many of those queued have probably been processed since the last commit. */
  uncommitted: number
}

/** Bare numbers, as there may be 100,000 of these in a poll. Null is unknown. */
export interface PartitionReading {
  id: number
  backlog: number | null
  waitingSeconds: number | null
  arrivalsPerSecond: number | null
  drainPerSecond: number | null
  state: 'caught-up' | 'moving' | 'stalled' | 'never-committed' | 'unknown'
}

/** The message with `ahead` others before it has waited `ageSeconds` so far. */
export interface Queued {
  ahead: number
  ageSeconds: number
}
