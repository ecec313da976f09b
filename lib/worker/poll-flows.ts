import { coveringRule, policyOf } from '../alerts/rules.ts'
import type { ObservedFlow, Problem } from '../brokers/broker.ts'
import type { Rule } from '../config/rule.ts'
import { Recorder } from '../history/recorder.ts'
import { flowId } from '../ids.ts'
import { forget, type Memory, read, unknownReading } from '../lag/engine.ts'
import { valueOrNull } from '../lag/figure.ts'
import { headroomOf } from '../lag/headroom.ts'
import { flowName } from '../lag/name.ts'
import { type FlowPolicy, INCIDENT_STATUSES, type Reading } from '../lag/reading.ts'
import type { FlowAddress } from '../lag/sample.ts'
import type { FlowChunk } from '../store/history.ts'
import { type FlowEntry, worstFirst } from '../store/snapshot.ts'
import type { FlowDetail } from '../store/snapshot-body.ts'
import type { Snapshot } from '../store/snapshots.ts'

interface Tracked {
  id: string
  name: string
  address: FlowAddress
  recorder: Recorder
  /** Worked out again only when the rules change. */
  cover: { rules: readonly Rule[]; rule: Rule | null; policy: FlowPolicy } | null
  drainPerSecond: number
  deadLettered: number
  hiddenBy: Problem['code'] | undefined
  /** Unknown to the last worker. Its connection remembered the flow, and a new one may not be able to find it. */
  inheritedUnknown: boolean
  troubledSinceMs: number | undefined
  lastPoll: number
}

export interface PolledFlow extends FlowDetail {
  entry: FlowEntry
  name: string
  rule: Rule | null
}

export interface FlowPoll {
  atMs: number
  observed: ObservedFlow[]
  rules: readonly Rule[]
  retired: ReadonlySet<string>
  /** What each flow with a DLQ has dead-lettered since the last poll, or null if that is unknown. */
  deadLettered: ReadonlyMap<string, number | null>
  /** The flows whose DLQ is fed by others too. */
  sharingDlq: ReadonlySet<string>
  warnings: Problem[]
  lastWarnings: Problem[]
}

/** Carries a source's flows from one poll to the next: through the engine, and into history. */
export class FlowTracker {
  readonly memory: Memory
  /** History that is ready to store. The caller empties it once it has. */
  readonly closed: FlowChunk[] = []
  readonly #source: string
  readonly #byId = new Map<string, Tracked>()
  /** Spares hashing every flow's names at every poll. */
  readonly #byNames = new Map<string, Map<string, Tracked>>()
  #polls = 0

  constructor(source: string, memory: Memory, last: Snapshot | null, admits: (address: FlowAddress) => boolean) {
    this.#source = source
    this.memory = memory
    for (const flow of last?.head.flows ?? []) {
      const { recent, sparkline } = (last as Snapshot).detail(flow)
      const tracked = this.#track(flow.address, sparkline)
      tracked.troubledSinceMs = flow.troubledSinceMs
      if (admits(flow.address)) {
        tracked.hiddenBy = flow.hiddenBy
        tracked.inheritedUnknown = flow.status === 'unknown'
      }
      if (recent.toMs > 0) this.closed.push({ flowId: flow.id, ...recent })
    }
  }

  drainOf(id: string): number {
    return this.#byId.get(id)?.drainPerSecond ?? 0
  }

  /** Worst first, then by name. */
  advance(poll: FlowPoll): PolledFlow[] {
    this.#polls++
    const flows = poll.observed.map((observed) => this.#read(observed, poll))
    for (const tracked of this.#byId.values()) {
      if (tracked.lastPoll === this.#polls) continue
      const warning =
        warningThatHides(tracked, poll) ??
        stillDenied(tracked, poll) ??
        (this.#polls === 1 && tracked.inheritedUnknown ? poll.warnings[0] : undefined)
      tracked.hiddenBy = warning?.code
      if (!warning) this.#drop(tracked)
      else
        flows.push(
          this.#polled(
            tracked,
            unknownReading(poll.atMs, this.#cover(tracked, poll).policy.slaSeconds, warning.message),
            poll,
          ),
        )
    }
    return flows.sort((a, b) => worstFirst(a.entry, b.entry) || (a.name < b.name ? -1 : 1))
  }

  #read({ address, sample, tier }: ObservedFlow, poll: FlowPoll): PolledFlow {
    const [outer, inner] = namesOf(address)
    const tracked = this.#byNames.get(outer)?.get(inner) ?? this.#track(address, [])
    tracked.lastPoll = this.#polls
    tracked.hiddenBy = undefined

    let { policy } = this.#cover(tracked, poll)
    const fresh = poll.deadLettered.get(tracked.id)
    if (fresh !== undefined) {
      tracked.deadLettered += fresh ?? 0
      policy = { ...policy, deadLettered: fresh === null ? null : tracked.deadLettered }
      if (poll.sharingDlq.has(tracked.id)) policy.sharesDlq = true
    }
    if (tier?.holdSeconds) policy = { ...policy, holdSeconds: tier.holdSeconds }

    const reading = read(this.memory, tracked.id, sample, policy)
    tracked.drainPerSecond = valueOrNull(reading.figures.drainPerSecond) ?? 0
    const closed = tracked.recorder.record(sample, reading)
    if (closed) this.closed.push({ flowId: tracked.id, ...closed })

    const polled = this.#polled(tracked, reading, poll)
    if (sample.kind === 'log' && sample.members) polled.members = sample.members
    if (tier)
      polled.entry.tier = {
        holdSeconds: tier.holdSeconds,
        flowIds: tier.feeds.map((feed) => flowId(this.#source, feed)),
      }
    return polled
  }

  #polled(tracked: Tracked, reading: Reading, poll: FlowPoll): PolledFlow {
    const { id, name, address, recorder, hiddenBy } = tracked
    const { rule } = this.#cover(tracked, poll)
    // A retired flow whose consumers are back at work is in use again.
    const retired = (poll.retired.has(id) && tracked.drainPerSecond === 0) || undefined
    if (INCIDENT_STATUSES.includes(reading.status)) tracked.troubledSinceMs ??= reading.atMs
    else if (reading.status !== 'unknown') tracked.troubledSinceMs = undefined
    return {
      entry: {
        id,
        address,
        status: reading.status,
        rank: rankOf(reading),
        rule: rule?.name ?? null,
        headroom: headroomOf(reading),
        troubledSinceMs: tracked.troubledSinceMs,
        retired,
        hiddenBy,
      },
      name,
      rule,
      reading,
      members: [],
      sparkline: recorder.sparkline,
      recent: recorder.open,
    }
  }

  #cover(tracked: Tracked, { rules }: FlowPoll): NonNullable<Tracked['cover']> {
    if (tracked.cover?.rules !== rules) {
      const rule = coveringRule(rules, { source: this.#source, ...tracked.address })
      tracked.cover = { rules, rule, policy: policyOf(rule) }
    }
    return tracked.cover
  }

  #track(address: FlowAddress, sparkline: (number | null)[]): Tracked {
    const tracked: Tracked = {
      id: flowId(this.#source, address),
      name: flowName(address),
      address,
      recorder: new Recorder(this.#byId.size, sparkline),
      cover: null,
      drainPerSecond: 0,
      deadLettered: 0,
      hiddenBy: undefined,
      inheritedUnknown: false,
      troubledSinceMs: undefined,
      lastPoll: 0,
    }
    const [outer, inner] = namesOf(address)
    this.#byNames.set(outer, (this.#byNames.get(outer) ?? new Map()).set(inner, tracked))
    this.#byId.set(tracked.id, tracked)
    return tracked
  }

  #drop({ id, address, recorder }: Tracked): void {
    if (recorder.open.toMs > 0) this.closed.push({ flowId: id, ...recorder.open })
    forget(this.memory, id)
    this.#byId.delete(id)
    const [outer, inner] = namesOf(address)
    const siblings = this.#byNames.get(outer)
    siblings?.delete(inner)
    if (siblings?.size === 0) this.#byNames.delete(outer)
  }
}

function namesOf(address: FlowAddress): [string, string] {
  return 'topic' in address ? [address.group, address.topic] : [address.vhost, address.queue]
}

/** A flow that goes missing just as a warning appears is unknown, not gone, for as long as that warning stands. */
function warningThatHides({ hiddenBy }: Tracked, { warnings, lastWarnings }: FlowPoll): Problem | undefined {
  return warnings.find(({ code }) => code === hiddenBy || !lastWarnings.some((last) => last.code === code))
}

const DENIED: Problem = {
  code: 'permission',
  message: 'This flow has not been seen since Lagwise lost a right on it.',
  fix: 'Grant the right again, or retire the flow.',
}

/** After a restart, a broker no longer knows what it is being denied. Only the flow's return, or a person, ends that. */
function stillDenied({ id, inheritedUnknown, hiddenBy, lastPoll }: Tracked, poll: FlowPoll): Problem | undefined {
  if (!inheritedUnknown || lastPoll > 0 || poll.retired.has(id)) return undefined
  return hiddenBy === DENIED.code || poll.lastWarnings.some(({ code }) => code === DENIED.code) ? DENIED : undefined
}

function rankOf({ status, figures, slaSeconds }: Reading): number {
  // Calm flows keep their place by name, so that the list does not shuffle with every poll.
  if (status === 'healthy' || status === 'idle' || status === 'unknown') return 0
  const waitingSeconds = valueOrNull(figures.waitingSeconds) ?? 0
  if (status === 'at-risk') return Math.round(valueOrNull(figures.breachInSeconds) ?? 0)
  return -Math.round(status === 'late' && slaSeconds ? (100 * waitingSeconds) / slaSeconds : waitingSeconds)
}
