import { type FlowPlan, planCapacity, planFlow } from './capacity.ts'
import { valueOrNull } from './figure.ts'
import type { DiagnosisCode, Reading } from './reading.ts'
import { formatCount, formatRate, formatSeconds } from './words.ts'

/** Advice falls only as far as the busiest moment of this long allows, and by half at most. */
const CALM_SECONDS = 300
/** The engine needs this long, and this many polls, to see whether new consumers got any more done. */
const SETTLE_SECONDS = 120
const SETTLE_POLLS = 6

/** One earlier poll of a flow. Null is unknown. */
export interface Moment {
  atMs: number
  consumers: number | null
  arrivalsPerSecond: number | null
  backlog: number | null
}

export interface Advised {
  state: 'known'
  /** Never below one. */
  consumers: number
  present: number
  reason: string
  /** More consumers would not help, and may do harm. */
  blocked: boolean
  downstreamLimit: number
}

export type ScalingAdvice = Advised | { state: 'unknown'; reason: string }

type KnownPlan = Extract<FlowPlan, { state: 'known' }>
type Step = Pick<Advised, 'consumers' | 'reason'>

/** Causes of a backlog that more consumers do not cure. */
const NOT_CAPACITY = new Set<DiagnosisCode>([
  'downstream-bound',
  'failing',
  'stalled-partition',
  'stalled',
  'hot-partition',
  'rebalancing',
  'prefetch-full',
  'redelivery-loop',
  'publishers-blocked',
  'open-transaction',
])

/** How far back `recent` has to reach. */
export function lookBackSeconds(pollSeconds: number): number {
  return Math.max(CALM_SECONDS, SETTLE_POLLS * pollSeconds) + 2 * pollSeconds
}

/** How many consumers a flow should have. `recent` is oldest first, and ends with the poll that gave `reading`. */
export function adviseFlow(reading: Reading, recent: Moment[]): ScalingAdvice {
  const present = reading.consumers
  if (reading.status === 'unknown') return { state: 'unknown', reason: reading.diagnosis.summary }
  if (present === null) return { state: 'unknown', reason: 'The broker did not say how many consumers there are.' }
  if (
    present === 0 &&
    !reading.signals.noConsumers &&
    !recent.some(({ consumers }) => consumers) &&
    isDraining(reading)
  )
    return { state: 'unknown', reason: 'This group commits without members, so its consumers cannot be counted.' }

  const obstacle = present > 0 ? obstacleOf(reading) : null
  const step = obstacle
    ? { consumers: present, reason: `More consumers would not help. ${obstacle}` }
    : stepOf(reading, present, recent)
  const downstreamLimit = reading.downstreamLimit ?? Infinity
  const limit = Math.min((!reading.sharesPartitions && reading.partitionCount) || Infinity, downstreamLimit)
  const cap = limit === downstreamLimit ? `the downstream limit of ${limit}` : formatCount(limit, 'partition')
  return {
    state: 'known',
    consumers: Math.max(1, Math.min(step.consumers, limit)),
    present,
    reason: step.consumers > limit ? `${step.reason} Capped by ${cap}.` : step.reason,
    blocked: obstacle !== null,
    downstreamLimit,
  }
}

function isDraining({ figures }: Reading): boolean {
  return (valueOrNull(figures.drainPerSecond) ?? 0) > 0
}

/** A diagnosis names only the gravest thing, so the signals under it are read too. */
function obstacleOf({ diagnosis, signals, partitions, scaledInVain }: Reading): string | null {
  if (NOT_CAPACITY.has(diagnosis.code)) return diagnosis.summary
  if (scaledInVain) return 'The last ones added got no more done.'
  if (signals.failing === true) return 'Messages are failing.'
  const stuck = signals.stalled === true || partitions.some(({ state }) => state === 'stalled')
  return stuck ? 'Part of the flow is stuck.' : null
}

function stepOf(reading: Reading, present: number, recent: Moment[]): Step {
  // Consumers that a bad message crashes leave a backlog too, so it is no reason to start more than there were.
  if (present === 0) return { consumers: peak(recent, 'consumers'), reason: 'No consumer is connected.' }
  const hold = (reason: string): Step => ({ consumers: present, reason })
  const plan = planFlow(reading)
  if (plan.state === 'known' && plan.wanted > present) {
    if (plan.atMost) return hold('The consumers are keeping up.')
    if (isSettling(recent)) return hold('Consumers were just added, and what they add is still being measured.')
    return { consumers: plan.wanted, reason: demandInWords(reading, plan) }
  }
  if (reading.status !== 'healthy' && reading.status !== 'idle') return hold(reading.diagnosis.summary)
  const needed = neededAtPeak(reading, plan, recent)
  if (needed === null) return hold(`Scaling down waits for ${formatSeconds(CALM_SECONDS)} of known figures.`)
  return {
    consumers: Math.min(present, Math.max(needed, Math.ceil(peak(recent, 'consumers') / 2))),
    reason: `The busiest moment of the last ${formatSeconds(CALM_SECONDS)} needed ${formatCount(needed, 'consumer')}.`,
  }
}

function peak(recent: Moment[], figure: Exclude<keyof Moment, 'atMs'>): number {
  return recent.reduce((most, moment) => Math.max(most, moment[figure] ?? 0), 0)
}

/** Consumers that come back after a restart are not new. */
function isSettling(recent: Moment[]): boolean {
  const most = peak(recent, 'consumers')
  const reached = recent.findIndex(({ consumers }) => consumers === most)
  const sinceMs = (recent.at(-1)?.atMs ?? 0) - (recent[reached]?.atMs ?? 0)
  return reached > 0 && (sinceMs < SETTLE_SECONDS * 1000 || recent.length - reached <= SETTLE_POLLS)
}

function demandInWords({ figures }: Reading, { wanted, processingMs }: KnownPlan): string {
  const arrivals = formatRate(valueOrNull(figures.arrivalsPerSecond) ?? 0)
  const backlog = formatCount(valueOrNull(figures.backlog) ?? 0)
  return `${arrivals} arriving and ${backlog} waiting need ${wanted} consumers at ${formatRate(1000 / processingMs)} each.`
}

function neededAtPeak(reading: Reading, plan: FlowPlan, recent: Moment[]): number | null {
  const unseen = recent.some(({ arrivalsPerSecond, backlog }) => arrivalsPerSecond === null || backlog === null)
  if (unseen || reading.atMs - (recent[0]?.atMs ?? Infinity) < CALM_SECONDS * 1000) return null
  const [arrivalsPerSecond, backlog] = [peak(recent, 'arrivalsPerSecond'), peak(recent, 'backlog')]
  if (arrivalsPerSecond === 0 && backlog === 0) return 1
  if (plan.state === 'unknown') return null
  const { processingMs } = plan
  const { slaSeconds, utilisation } = reading
  return planCapacity({ arrivalsPerSecond, backlog, processingMs, slaSeconds, utilisation }).wanted
}

/** The same consumers serve each of a group's topics, so the neediest decides, and trouble on any stops a rise. */
export function adviseGroup(flows: { topic: string; advice: ScalingAdvice }[]): ScalingAdvice {
  const named = flows.map(({ topic, advice }) => ({ ...advice, reason: `${topic}: ${advice.reason}` }))
  const known = named.filter((advice) => advice.state === 'known').sort((a, b) => b.consumers - a.consumers)
  const unknown = named.find((advice) => advice.state === 'unknown')
  const [neediest] = known
  if (!neediest) return unknown ?? { state: 'unknown', reason: 'The group has no flow.' }

  const present = Math.max(...known.map((advice) => advice.present))
  const blocked = known.find((advice) => advice.blocked)
  let { consumers, reason } = neediest
  if (blocked && consumers > present) [consumers, reason] = [present, blocked.reason]
  if (unknown && consumers < present) [consumers, reason] = [present, unknown.reason]
  const downstreamLimit = Math.min(...known.map((advice) => advice.downstreamLimit))
  if (consumers > downstreamLimit) {
    consumers = downstreamLimit
    reason += ` Capped by the downstream limit of ${downstreamLimit}.`
  }
  return { state: 'known', consumers, present, reason, blocked: blocked !== undefined, downstreamLimit }
}

/** Rounds up, except past the downstream limit: a spare consumer is harmless to a partition but not to a database. */
export function replicasFor({ consumers, downstreamLimit }: Advised, consumersPerReplica: number): number {
  const allowed = Math.floor(downstreamLimit / consumersPerReplica)
  return Math.max(1, Math.min(Math.ceil(consumers / consumersPerReplica), allowed))
}
