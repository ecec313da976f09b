import { coveringRule, policyOf } from '../alerts/rules.ts'
import type { ObservedFlow } from '../brokers/broker.ts'
import type { Rule } from '../config/rule.ts'
import { Recorder } from '../history/recorder.ts'
import { flowId } from '../ids.ts'
import { deadLetteringPerSecond, forget, type Memory, read, unknownReading } from '../lag/engine.ts'
import { valueOrNull } from '../lag/figure.ts'
import { headroomOf } from '../lag/headroom.ts'
import { flowName } from '../lag/name.ts'
import { type FlowPolicy, INCIDENT_STATUSES, type Reading } from '../lag/reading.ts'
import type { FlowAddress, Sample } from '../lag/sample.ts'
import type { Log } from '../log.ts'
import type { FlowChunk } from '../store/history.ts'
import { type FlowEntry, worstFirst } from '../store/snapshot.ts'
import { DetailPacker } from '../store/snapshot-body.ts'
import type { Snapshot } from '../store/snapshots.ts'
import type { Charge, FlowRates } from './poll-dlqs.ts'

interface Tracked {
  id: string
  name: string
  address: FlowAddress
  recorder: Recorder
  /** Worked out again only when the rules change. */
  cover: { rules: readonly Rule[]; rule: Rule | null; policy: FlowPolicy } | null
  drainPerSecond: number
  /** Running totals. */
  deadLettered: Charge
  troubledSinceMs: number | undefined
  lastPoll: number
  /** Where it came in the last poll's order. */
  index: number
}

export interface PolledFlow {
  entry: FlowEntry
  reading: Reading
  rule: Rule | null
}

export interface PolledFlows {
  /** Worst first, then by name. */
  entries: FlowEntry[]
  /** The snapshot's. */
  body: Uint8Array
  /** Those that the poll asked to keep, worst first. */
  kept: PolledFlow[]
}

export interface FlowPoll {
  observed: ObservedFlow[]
  rules: readonly Rule[]
  retired: ReadonlySet<string>
  /** What each flow with a DLQ has dead-lettered since the last poll, or null if that is unknown. */
  deadLettered: ReadonlyMap<string, Charge | null>
  /** Thousands of readings that outlive the loop cost more to collect than to make, so the rest are let go. */
  keeps(flow: PolledFlow): boolean
}

/** Carries a source's flows from one poll to the next: through the engine, and into history. */
export class FlowTracker {
  readonly memory: Memory
  /** History that is ready to store. The caller empties it once it has. */
  readonly closed: FlowChunk[] = []
  readonly #source: string
  readonly #log: Log
  readonly #byId = new Map<string, Tracked>()
  /** Spares hashing every flow's names at every poll. */
  readonly #byNames = new Map<string, Map<string, Tracked>>()
  #polls = 0

  constructor(source: string, memory: Memory, last: Snapshot | null, log: Log) {
    this.#log = log
    this.#source = source
    this.memory = memory
    if (!last) return
    for (const flow of last.head.flows) {
      const { recent, sparkline } = last.detail(flow)
      this.#track(flow.address, sparkline).troubledSinceMs = flow.troubledSinceMs
      if (recent.toMs > 0) this.closed.push({ flowId: flow.id, ...recent })
    }
  }

  ratesOf(id: string): FlowRates {
    const drainPerSecond = this.#byId.get(id)?.drainPerSecond ?? 0
    return { drainPerSecond, deadLetteringPerSecond: deadLetteringPerSecond(this.memory, id) }
  }

  advance(poll: FlowPoll): PolledFlows {
    this.#polls++
    const packer = new DetailPacker()
    const done = poll.observed
      .map((observed) => ({ observed, tracked: this.#trackedOf(observed.address) }))
      // The order changes little, so the flows that a page shows together are packed together.
      .sort((a, b) => a.tracked.index - b.tracked.index)
      .map(({ observed, tracked }) => {
        const flow = this.#read(tracked, observed, poll, packer)
        return { tracked, entry: flow.entry, kept: poll.keeps(flow) ? flow : null }
      })
      .sort((a, b) => worstFirst(a.entry, b.entry) || (a.tracked.name < b.tracked.name ? -1 : 1))
    for (const [index, { tracked }] of done.entries()) tracked.index = index
    for (const tracked of this.#byId.values()) if (tracked.lastPoll !== this.#polls) this.#drop(tracked)
    return {
      entries: done.map(({ entry }) => entry),
      body: packer.finish(),
      kept: done.flatMap(({ kept }) => kept ?? []),
    }
  }

  #trackedOf(address: FlowAddress): Tracked {
    const [outer, inner] = namesOf(address)
    return this.#byNames.get(outer)?.get(inner) ?? this.#track(address, [])
  }

  #read(tracked: Tracked, { sample: seen, tier }: ObservedFlow, poll: FlowPoll, packer: DetailPacker): PolledFlow {
    tracked.lastPoll = this.#polls
    const { rule, policy: ruled } = this.#cover(tracked, poll)
    const sample = charged(seen, tracked.deadLettered, poll.deadLettered.get(tracked.id))
    const policy = tier?.holdSeconds ? { ...ruled, holdSeconds: tier.holdSeconds } : ruled

    const reading = this.#readingOf(tracked, sample, policy)
    tracked.drainPerSecond = valueOrNull(reading.figures.drainPerSecond) ?? 0
    const closed = tracked.recorder.record(sample, reading)
    if (closed) this.closed.push({ flowId: tracked.id, ...closed })

    const { sparkline, open: recent } = tracked.recorder
    const members = (sample.kind === 'log' && sample.members) || []
    const entry = entryOf(tracked, reading, rule, poll, packer.add({ reading, members, sparkline, recent }))
    if (tier) {
      entry.tier = { holdSeconds: tier.holdSeconds, flowIds: tier.feeds.map((feed) => flowId(this.#source, feed)) }
    }
    // They are packed, and alerts do not look at them.
    reading.partitions = []
    return { entry, reading, rule }
  }

  /** A damaged checkpoint would otherwise fail every poll of the source, and never be replaced. */
  #readingOf({ id, name }: Tracked, sample: Sample, policy: FlowPolicy): Reading {
    try {
      return read(this.memory, id, sample, policy)
    } catch (error) {
      this.#log.error(
        { err: error, source: this.#source, flow: name },
        'A flow could not be measured, so it starts afresh',
      )
      forget(this.memory, id)
      return unknownReading(
        sample.atMs,
        policy.slaSeconds,
        "This flow could not be measured. The cause is in Lagwise's log",
      )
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
      deadLettered: { likely: 0, atMost: 0 },
      troubledSinceMs: undefined,
      lastPoll: 0,
      index: this.#byId.size,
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

function entryOf(tracked: Tracked, reading: Reading, rule: Rule | null, poll: FlowPoll, place: number): FlowEntry {
  const { id, address } = tracked
  // A retired flow whose consumers are back at work is in use again.
  const retired = (poll.retired.has(id) && tracked.drainPerSecond === 0) || undefined
  if (INCIDENT_STATUSES.includes(reading.status)) tracked.troubledSinceMs ??= reading.atMs
  else if (reading.status !== 'unknown') tracked.troubledSinceMs = undefined
  return {
    id,
    address,
    status: reading.status,
    rank: rankOf(reading),
    rule: rule?.name ?? null,
    place,
    headroom: headroomOf(reading),
    troubledSinceMs: tracked.troubledSinceMs,
    retired,
  }
}

function namesOf(address: FlowAddress): [string, string] {
  return 'topic' in address ? [address.group, address.topic] : [address.vhost, address.queue]
}

/** The totals go into the sample, and so into history and exports. */
function charged(sample: Sample, totals: Charge, fresh: Charge | null | undefined): Sample {
  if (fresh === undefined) return sample
  if (fresh === null) return { ...sample, deadLettered: null }
  totals.likely += fresh.likely
  totals.atMost += fresh.atMost
  const [deadLettered, atMost] = [totals.likely, totals.atMost].map((total) => Math.round(total * 100) / 100)
  return atMost === deadLettered ? { ...sample, deadLettered } : { ...sample, deadLettered, deadLetteredAtMost: atMost }
}

function rankOf({ status, figures, slaSeconds }: Reading): number {
  // Calm flows keep their place by name, so that the list does not shuffle with every poll.
  if (status === 'healthy' || status === 'idle' || status === 'unknown') return 0
  const waitingSeconds = valueOrNull(figures.waitingSeconds) ?? 0
  if (status === 'at-risk') return Math.round(valueOrNull(figures.breachInSeconds) ?? 0)
  return -Math.round(status === 'late' && slaSeconds ? (100 * waitingSeconds) / slaSeconds : waitingSeconds)
}
