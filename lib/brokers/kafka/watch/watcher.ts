import { BrokerError, type Observation, type ObservedFlow, type OpenOptions, type Problem } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { orThrow } from '../client/fault.ts'
import type { Commit } from '../wire/commit-codecs.ts'
import { observeDlq, observeTier, type Role, roleOf } from './chains.ts'
import { Directory, type Group } from './directory.ts'
import { createFlow, type Flow, hide, takeSample, topicsOf, updateFlow } from './flow.ts'
import { findLandmarks } from './landmarks.ts'
import { type Log, logOf, readConfigs, readEnds, readStables, readStarts } from './log.ts'
import { probe } from './probes.ts'
import { distinctPartitions, needsProbe, needsStable, needsSurvey, positionsInQuestion } from './questions.ts'
import { Errand, isDue, type Pace } from './schedule.ts'
import { brokerProblem, deniedConfigs, deniedGroups, deniedTopics, hiddenByRights } from './warnings.ts'

/** Few changes wait for this, such as a new DLQ or partition: most show at once in a commit, an offset or an error. */
const METADATA: Pace = { perPoll: 2000, maxPolls: 5 }

const ERRAND_WAIT_MS = 1000

type Wanted = Map<Group, Map<string, Commit[]>>

/** Polls one cluster, one poll at a time. */
export class Watcher {
  readonly #cluster: Cluster
  /** Probes and surveys read the broker's disk, so each has connections of its own. */
  readonly #probes: Cluster
  readonly #surveys: Cluster
  readonly #probing = new Errand()
  readonly #surveying = new Errand()
  readonly #directory: Directory
  readonly #options: OpenOptions
  readonly #roles = new Map<string, Role>()
  #logs = new Map<string, Log>()
  #flows: Flow[] = []
  #dlqs: Log[] = []
  #poll = 0
  #requestsReported = 0

  constructor(cluster: Cluster, options: OpenOptions) {
    this.#cluster = cluster
    this.#probes = cluster.sibling()
    this.#surveys = cluster.sibling()
    this.#directory = new Directory(this.#cluster)
    this.#options = options
  }

  async poll(signal: AbortSignal, lastDlqs: string[]): Promise<Observation> {
    const unreachable = await this.#listGroups()
    // Commits come before ends: the other way round, a busy consumer would seem to be ahead of its log.
    await this.#directory.read(this.#poll)
    const wanted: Wanted = new Map(this.#directory.groups.values().map((group) => [group, topicsOf(group)]))
    await this.#refresh(this.#unknownTopics(wanted))
    await this.#readLogs(wanted)
    await this.#investigate()
    const deniedDlqs = await this.#denied(lastDlqs)
    const hidden = this.#flows.length > 0 ? [] : await hiddenByRights(this.#cluster, this.#directory.groups.size)
    // Landmarks are given once, so they must not go into a result that nobody awaits.
    signal.throwIfAborted()
    this.#poll++
    return this.#observe([...unreachable, ...hidden], deniedDlqs)
  }

  close(): void {
    for (const cluster of [this.#cluster, this.#probes, this.#surveys]) cluster.close()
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
      for (const name of group.flows.keys()) if (!commitsByTopic.has(name) && !absent.has(name)) unknown.add(name)
    }
    return [...unknown]
  }

  /** The list of all topics leaves out a denied one as it does a deleted one. Asking by name tells them apart. */
  async #denied(dlqs: string[]): Promise<string[]> {
    const { topics, absent } = this.#cluster
    const missing = dlqs.filter(
      (topic) => !topics.has(topic) && this.#roleOf(topic).origins && this.#options.admits({ topic }),
    )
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
    await Promise.all([readStarts(cluster, logs, this.#poll), readConfigs(cluster, logs, this.#poll)])
  }

  /** Brings the flows, the DLQs and their logs into line with the metadata and the groups. */
  #track(wanted: Wanted): void {
    const { topics, absent } = this.#cluster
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
        const fault = absent.get(topic)
        // Kafka leaves out the commits on a topic that we may not describe, just as if it had been deleted.
        if (flow && fault?.denied) this.#flows.push(hide(flow, fault, nowMs))
        else if (!commitsByTopic.has(topic) || !topics.has(topic)) group.flows.delete(topic)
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

    this.#dlqs = []
    for (const topic of topics.keys()) {
      const log = this.#roleOf(topic).origins && this.#options.admits({ topic }) && logFor(topic)
      if (log) this.#dlqs.push(log)
    }
    this.#logs = logs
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

  /** Asks what offsets alone cannot tell. In a steady cluster this asks nothing. */
  async #investigate(): Promise<void> {
    const nowMs = Date.now()
    const behind = positionsInQuestion(this.#flows, nowMs)
    await readStables(this.#cluster, distinctPartitions(behind.filter(needsStable)))

    const unprobed = this.#probing.busy ? [] : behind.filter((each) => needsProbe(each, nowMs))
    if (unprobed.length > 0) await this.#probing.run(() => probe(this.#probes, unprobed), ERRAND_WAIT_MS)
    const undated = this.#surveying.busy ? [] : behind.filter(needsSurvey)
    if (undated.length > 0) await this.#surveying.run(() => findLandmarks(this.#surveys, undated), ERRAND_WAIT_MS)
  }

  #observe(problems: Problem[], deniedDlqs: string[]): Observation {
    const byTopic = Map.groupBy(this.#flows, (flow) => flow.log.name)
    const flows = this.#flows.map((flow): ObservedFlow => {
      const observed = { address: flow.address, sample: takeSample(flow) }
      const tier = this.#roleOf(flow.log.name).tier
      return tier ? { ...observed, tier: observeTier(flow, tier, byTopic) } : observed
    })
    const sent = this.#cluster.requests + this.#probes.requests + this.#surveys.requests
    const requests = sent - this.#requestsReported
    this.#requestsReported = sent
    return {
      flows,
      dlqs: [
        ...this.#dlqs.map((log) => observeDlq(log.name, log, this.#roleOf(log.name), byTopic)),
        ...deniedDlqs.map((topic) => observeDlq(topic, null, this.#roleOf(topic), byTopic)),
      ],
      warnings: [
        ...problems,
        ...deniedGroups(this.#directory.groups.values()),
        ...deniedTopics(this.#cluster),
        ...deniedConfigs([...this.#logs.values()]),
      ],
      requests,
    }
  }
}
