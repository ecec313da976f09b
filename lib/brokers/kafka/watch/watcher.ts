import {
  BrokerError,
  type Listed,
  type Observation,
  type ObservedDlq,
  type ObservedFlow,
  type OpenOptions,
  type Problem,
} from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault, orThrow } from '../client/fault.ts'
import type { Commit } from '../wire/commit-codecs.ts'
import { type FlowsByTopic, feedsOf, observeDlq, observeTier, type Role, roleOf } from './chains.ts'
import { Directory, type Group } from './directory.ts'
import { createFlow, type Flow, takeSample, topicsOf, unseenSample, updateFlow } from './flow.ts'
import { Investigator } from './investigator.ts'
import { type Log, logOf, readConfigs, readDueStarts, readEnds, readMissingStarts } from './log.ts'
import { isDue, type Pace } from './schedule.ts'
import { brokerProblem, deniedConfigs, deniedGroups, deniedTopics, hiddenByRights } from './warnings.ts'

/** Few changes wait for this, such as a new DLQ or partition: most show at once in a commit, an offset or an error. */
const METADATA: Pace = { perPoll: 2000, maxPolls: 5 }

type Wanted = Map<Group, Map<string, Commit[]>>

/** Polls one cluster, one poll at a time. */
export class Watcher {
  readonly #cluster: Cluster
  readonly #investigator: Investigator
  readonly #directory: Directory
  readonly #options: OpenOptions
  readonly #roles = new Map<string, Role>()
  #logs = new Map<string, Log>()
  #flows: Flow[] = []
  #unseen: { address: Flow['address']; fault: Fault }[] = []
  #byTopic: FlowsByTopic = new Map()
  #dlqs: Log[] = []
  #poll = 0
  #requestsReported = 0

  constructor(cluster: Cluster, options: OpenOptions) {
    this.#cluster = cluster
    this.#investigator = new Investigator(cluster, options)
    this.#directory = new Directory(this.#cluster)
    this.#options = options
  }

  async poll(signal: AbortSignal, last: Listed | undefined): Promise<Observation> {
    const unreachable = await this.#listGroups()
    for (const { address } of this.#poll === 0 ? (last?.flows ?? []) : []) {
      if ('topic' in address && this.#options.admits(address)) this.#directory.recall(address)
    }
    await readDueStarts(this.#cluster, [...this.#logs.values()], this.#poll)
    // Commits come before ends: the other way round, a busy consumer would seem to be ahead of its log.
    await this.#directory.read(this.#poll)
    const wanted: Wanted = new Map(this.#directory.groups.values().map((group) => [group, topicsOf(group)]))
    await this.#refresh(this.#unknownTopics(wanted))
    await this.#readLogs(wanted)
    const shared = this.#dlqs.filter(({ name }) => feedsOf(this.#roleOf(name), this.#byTopic).length > 1)
    await this.#investigator.investigate(this.#flows, this.#logs.values(), shared)
    const deniedDlqs = await this.#denied(
      last?.dlqs.flatMap(({ address }) => ('topic' in address ? address.topic : [])) ?? [],
    )
    const hidden = this.#flows.length > 0 ? [] : await hiddenByRights(this.#cluster, this.#directory.groups.size)
    // Landmarks are given once, so they must not go into a result that nobody awaits.
    signal.throwIfAborted()
    this.#poll++
    return this.#observe([...unreachable, ...hidden], deniedDlqs)
  }

  close(): void {
    this.#cluster.close()
    this.#investigator.close()
  }

  /** Gives the problems of the brokers that did not answer, and throws if none did. */
  async #listGroups(): Promise<Problem[]> {
    const cluster = this.#cluster
    const partitions = cluster.topics.values().reduce((sum, topic) => sum + topic.leaders.length, 0)
    const due = isDue(METADATA, partitions, this.#poll)
    if (due) orThrow(await cluster.refresh(null))
    let faults = await this.#directory.list()
    if (!due && faults.size === cluster.brokers.size) {
      orThrow(await cluster.refresh(null))
      faults = await this.#directory.list()
    }
    const problems = [...faults].map(([broker, fault]) => brokerProblem(cluster, broker, fault))
    if (problems[0] && faults.size === cluster.brokers.size) throw new BrokerError(problems[0])
    return problems
  }

  async #refresh(topics: string[]): Promise<void> {
    if (topics.length > 0) orThrow(await this.#cluster.refresh(topics))
  }

  /** Topics that are newer than our metadata, or have grown, or have dropped out of a group's commits. */
  #unknownTopics(wanted: Wanted): string[] {
    const { topics, absent } = this.#cluster
    const unknown = new Set<string>()
    for (const [group, commitsByTopic] of wanted) {
      for (const [name, commits] of commitsByTopic) {
        const size = topics.get(name)?.leaders.length
        if (size === undefined ? !absent.has(name) : commits.some((commit) => commit.id >= size)) unknown.add(name)
      }
      for (const names of [group.flows.keys(), group.unseen]) {
        for (const name of names) if (!commitsByTopic.has(name) && !absent.has(name)) unknown.add(name)
      }
    }
    return [...unknown]
  }

  /** The list of all topics leaves out a denied one as it does a deleted one. Asking by name tells them apart. */
  async #denied(dlqs: string[]): Promise<string[]> {
    const { topics, absent } = this.#cluster
    const missing = dlqs.filter((topic) => !topics.has(topic) && this.#isWatchedDlq(topic))
    await this.#refresh(missing.filter((topic) => !absent.has(topic)))
    return missing.filter((topic) => absent.get(topic)?.denied)
  }

  async #readLogs(wanted: Wanted): Promise<void> {
    const cluster = this.#cluster
    this.#track(wanted)
    const fallen = await readEnds(cluster, [...this.#logs.values()])
    await this.#refresh(fallen.map((log) => log.name))
    if (this.#logs.values().some((log) => cluster.topics.get(log.name)?.id !== log.topicId)) {
      this.#track(wanted)
      await readEnds(cluster, [...this.#logs.values()])
    }
    const logs = [...this.#logs.values()]
    await Promise.all([readMissingStarts(cluster, logs), readConfigs(cluster, logs, this.#poll)])
  }

  /** Brings the flows, the DLQs and their logs into line with the metadata and the groups. */
  #track(wanted: Wanted): void {
    const { topics } = this.#cluster
    const nowMs = Date.now()
    const logs = new Map<string, Log>()
    const logFor = (name: string): Log | undefined => {
      const topic = topics.get(name)
      if (topic && !logs.has(name)) logs.set(name, logOf(topic, this.#logs.get(name)))
      return logs.get(name)
    }

    this.#flows = []
    for (const [group, commitsByTopic] of wanted) {
      for (const [topic, flow] of group.flows) {
        if (commitsByTopic.has(topic) && topics.has(topic)) continue
        group.flows.delete(topic)
        if (flow) group.unseen.add(topic)
      }
      for (const [topic, commits] of commitsByTopic) {
        const known = group.flows.get(topic)
        const admitted = known === undefined ? this.#options.admits({ group: group.name, topic }) : known !== null
        if (!admitted) group.flows.set(topic, null)
        const log = admitted && logFor(topic)
        if (!log) continue
        const flow = known?.log === log ? known : createFlow(group, log)
        group.flows.set(topic, flow)
        updateFlow(flow, commits, nowMs)
        this.#flows.push(flow)
      }
    }

    this.#unseen = [...wanted.keys()].flatMap((group) => (group.unseen.size > 0 ? this.#stillUnseen(group) : []))
    const addresses = [...this.#flows, ...this.#unseen].map(({ address }) => address)
    this.#byTopic = Map.groupBy(addresses, ({ topic }) => topic)

    this.#dlqs = []
    for (const topic of topics.keys()) {
      const log = this.#isWatchedDlq(topic) && logFor(topic)
      if (log) this.#dlqs.push(log)
    }
    this.#logs = logs
  }

  /** Kafka leaves out the commits on a topic that we may not describe, just as if it had been deleted. */
  #stillUnseen({ name, flows, commits, unseen }: Group): { address: Flow['address']; fault: Fault }[] {
    const { topics, absent } = this.#cluster
    return [...unseen].flatMap((topic) => {
      const fault = topics.has(topic) ? commits : absent.get(topic)
      const hidden = !flows.has(topic) && fault instanceof Fault && (topics.has(topic) || fault.denied)
      if (!hidden) unseen.delete(topic)
      return hidden ? [{ address: { group: name, topic }, fault }] : []
    })
  }

  #isWatchedDlq(topic: string): boolean {
    const role = this.#roleOf(topic)
    if (!role.origins) return false
    // An include of groups alone takes in the DLQs that those feed, and those that a person has added.
    const vouchedFor = this.#options.isDlq?.({ topic }) || feedsOf(role, this.#byTopic).length > 0
    return this.#options.admits({ topic }, vouchedFor)
  }

  #roleOf(topic: string): Role {
    const known = this.#roles.get(topic)
    if (known) return known
    // Topics come and go, and their names must not pile up.
    if (this.#roles.size > 2 * this.#cluster.topics.size) this.#roles.clear()
    const role = roleOf(topic, this.#options.isDlq?.({ topic }))
    this.#roles.set(topic, role)
    return role
  }

  #observeDlq(topic: string, log: Log | null): ObservedDlq {
    const role = this.#roleOf(topic)
    const feeds = feedsOf(role, this.#byTopic)
    const dlq = observeDlq(topic, log, role, feeds)
    const groups = feeds.map(({ group }) => group)
    if (log && groups.length > 1) dlq.shares = this.#investigator.senders.sharesOf(log, groups)
    return dlq
  }

  #observe(problems: Problem[], deniedDlqs: string[]): Observation {
    const flows: ObservedFlow[] = [
      ...this.#flows.map((flow) => ({ address: flow.address, sample: takeSample(flow) })),
      ...this.#unseen.map(({ address, fault }) => ({ address, sample: unseenSample(fault, Date.now()) })),
    ].map((observed) => {
      const { tier } = this.#roleOf(observed.address.topic)
      return tier ? { ...observed, tier: observeTier(observed.address, tier, this.#byTopic) } : observed
    })
    const sent = this.#cluster.requests + this.#investigator.requests
    const requests = sent - this.#requestsReported
    this.#requestsReported = sent
    return {
      flows,
      dlqs: [
        ...this.#dlqs.map((log) => this.#observeDlq(log.name, log)),
        ...deniedDlqs.map((topic) => this.#observeDlq(topic, null)),
      ],
      warnings: [
        ...problems,
        ...deniedGroups(this.#directory.groups.values(), this.#options),
        ...deniedTopics(this.#cluster),
        ...deniedConfigs([...this.#logs.values()]),
      ],
      requests,
    }
  }
}
