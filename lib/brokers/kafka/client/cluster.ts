import { type API, findCoordinatorV4, metadataV8, metadataV10, metadataV12 } from '@platformatic/kafka'
import { type Address, formatAddress, parseAddress } from '../settings.ts'
import type { ByTopic, PartitionRef } from '../wire/partition-codecs.ts'
import {
  COORDINATOR_NOT_AVAILABLE,
  Fault,
  faultOf,
  LEADER_NOT_AVAILABLE,
  THROTTLED,
  UNKNOWN_TOPIC_OR_PARTITION,
} from './fault.ts'
import { Link } from './link.ts'
import type { Security } from './sign-in.ts'

export interface Topic {
  name: string
  /** Changes when the topic is recreated. All zeros on a broker that has no topic ids. */
  id: string
  /** The leader of each partition; -1 where there is none. */
  leaders: number[]
}

const METADATA = [metadataV12.api, metadataV10.api, metadataV8.api] as (typeof metadataV12.api)[]
const KEY_TYPES = { group: 0, 'transactional id': 1 }

/** Routes requests to the brokers that can answer them. Each user has its own, so none queues behind another. */
export class Cluster {
  topics = new Map<string, Topic>()
  /** Why a topic that was asked for by name is not in `topics`. */
  readonly absent = new Map<string, Fault>()
  brokers = new Map<number, Link>()
  readonly #seeds: string[]
  readonly #links = new Map<string, Link>()
  readonly #security: Security
  readonly #requestTimeoutMs: number
  #advertised: { addresses: Address[] } = { addresses: [] }
  #closed = false

  constructor(seeds: string[], security: Security, requestTimeoutMs: number) {
    this.#security = security
    this.#requestTimeoutMs = requestTimeoutMs
    this.#seeds = seeds
  }

  /** Other connections to the same cluster. They share the brokers' addresses, and so outlive a dead seed together. */
  sibling(requestTimeoutMs: number = this.#requestTimeoutMs): Cluster {
    const sibling = new Cluster(this.#seeds, this.#security, requestTimeoutMs)
    sibling.#advertised = this.#advertised
    return sibling
  }

  get requests(): number {
    return this.#links.values().reduce((sum, link) => sum + link.requests, 0)
  }

  get throttledMs(): number {
    return this.#links.values().reduce((sum, link) => sum + link.throttledMs, 0)
  }

  /** Whether the settings name this address, as opposed to a broker having advertised it. */
  isSeed(link: Link): boolean {
    return this.#seedLinks().includes(link)
  }

  /** Reads the brokers and the named topics, or all topics. Never creates one. */
  async refresh(names: string[] | null): Promise<Fault | undefined> {
    const autoCreate = false
    const reply = await this.toAny(METADATA, names, autoCreate)
    if (reply instanceof Fault) return reply
    this.#advertised.addresses = reply.brokers
    this.brokers = new Map(reply.brokers.map((broker) => [broker.nodeId, this.#linkTo(broker)]))
    if (names === null) {
      this.topics = new Map()
      this.absent.clear()
    }
    for (const { name, topicId, errorCode, partitions } of reply.topics) {
      if (!name) continue
      if (partitions.length === 0) {
        this.topics.delete(name)
        this.absent.set(name, faultOf(errorCode || UNKNOWN_TOPIC_OR_PARTITION, `topic ${name}`))
        continue
      }
      const leaders = partitions.map(() => -1)
      for (const partition of partitions) leaders[partition.partitionIndex] = partition.leaderId
      this.topics.set(name, { name, id: topicId, leaders })
      this.absent.delete(name)
    }
    return undefined
  }

  /** One topic as it is now. */
  async describe(name: string): Promise<Topic | Fault> {
    return (await this.refresh([name])) ?? this.topics.get(name) ?? this.#whyAbsent(name)
  }

  async toAny<Args extends unknown[], Reply>(versions: API<Args, Reply>[], ...args: Args): Promise<Reply | Fault> {
    const links = [...new Set([...this.#seedLinks(), ...this.#advertised.addresses.map((each) => this.#linkTo(each))])]
    const open = links.find((link) => link.isOpen)
    const reply = await open?.call(versions, ...args)
    if (reply !== undefined && !(reply instanceof Fault && reply.id === 'NETWORK')) return reply
    const link = await firstToConnect(links)
    return link instanceof Fault ? link : link.call(versions, ...args)
  }

  /** One request per leader, and one more, with fresh metadata, for what may have moved. Answers follow `asks`. */
  async toLeaders<Ask extends PartitionRef, Answer extends { errorCode: number }>(
    asks: Ask[],
    right: string,
    send: (leader: Link, asks: ByTopic<Ask>) => Promise<ByTopic<Answer> | Fault>,
  ): Promise<(Answer | Fault)[]> {
    const answers = await this.#route(asks, right, send)
    const mayPass = (answer: Answer | Fault | undefined): boolean => answer instanceof Fault && answer.retriable
    if (!answers.some(mayPass)) return answers
    const again = asks.filter((_, index) => mayPass(answers[index]))
    const unreachable = await this.refresh([...new Set(again.map((ask) => ask.topic))])
    const retried = unreachable ? [] : await this.#route(again, right, send)
    let next = 0
    return answers.map((answer) => (mayPass(answer) ? (retried[next++] ?? unreachable ?? answer) : answer))
  }

  async coordinators(kind: keyof typeof KEY_TYPES, keys: string[]): Promise<Map<string, Link | Fault>> {
    const reply = await this.toAny([findCoordinatorV4.api], KEY_TYPES[kind], keys)
    if (reply instanceof Fault) return new Map(keys.map((key) => [key, reply]))
    return new Map(
      reply.coordinators.map((found) => [
        found.key,
        found.errorCode ? faultOf(found.errorCode, `${kind} ${found.key}`) : this.#linkTo(found),
      ]),
    )
  }

  async coordinator(kind: keyof typeof KEY_TYPES, key: string): Promise<Link | Fault> {
    return (await this.coordinators(kind, [key])).get(key) ?? faultOf(COORDINATOR_NOT_AVAILABLE, `${kind} ${key}`)
  }

  close(): void {
    this.#closed = true
    for (const link of this.#links.values()) link.close()
  }

  async #route<Ask extends PartitionRef, Answer extends { errorCode: number }>(
    asks: Ask[],
    right: string,
    send: (leader: Link, asks: ByTopic<Ask>) => Promise<ByTopic<Answer> | Fault>,
  ): Promise<(Answer | Fault)[]> {
    const requests = new Map<Link, ByTopic<Ask>>()
    const leaders = asks.map((ask): Link | Fault => {
      const topic = this.topics.get(ask.topic)
      if (!topic) return this.#whyAbsent(ask.topic)
      const leader = this.brokers.get(topic.leaders[ask.id] ?? -1)
      if (!leader) return partitionFault(ask, LEADER_NOT_AVAILABLE, right)
      let request = requests.get(leader)
      if (!request) {
        request = new Map()
        requests.set(leader, request)
      }
      if (!request.get(ask.topic)?.push(ask)) request.set(ask.topic, [ask])
      return leader
    })
    const replies = new Map<Link, ByTopic<Answer> | Fault>()
    await Promise.all([...requests].map(async ([leader, request]) => replies.set(leader, await send(leader, request))))
    return asks.map((ask, index) => {
      const leader = leaders[index]
      const reply = leader instanceof Link ? replies.get(leader) : leader
      if (reply instanceof Fault) return reply
      if (reply?.size === 0) return THROTTLED
      const answer = reply?.get(ask.topic)?.[ask.id]
      return answer?.errorCode === 0 ? answer : partitionFault(ask, answer?.errorCode ?? LEADER_NOT_AVAILABLE, right)
    })
  }

  #seedLinks(): Link[] {
    return this.#seeds.flatMap((seed) => parseAddress(seed) ?? []).map((address) => this.#linkTo(address))
  }

  #whyAbsent(name: string): Fault {
    return this.absent.get(name) ?? faultOf(UNKNOWN_TOPIC_OR_PARTITION, `topic ${name}`)
  }

  #linkTo(address: Address): Link {
    const name = formatAddress(address)
    const link = this.#links.get(name) ?? new Link(address, this.#security, this.#requestTimeoutMs)
    this.#links.set(name, link)
    if (this.#closed) link.close()
    return link
  }
}

function partitionFault({ topic, id }: PartitionRef, errorCode: number, right: string): Fault {
  const fault = faultOf(errorCode, `partition ${id} of ${topic}`, right)
  return fault.denied ? faultOf(errorCode, `topic ${topic}`, right) : fault
}

/** When none connects, a refusal by a live broker says more than one that is down. */
async function firstToConnect(links: Link[]): Promise<Link | Fault> {
  const attempts = links.map(async (link) => {
    const result = await link.connect()
    return result instanceof Fault ? Promise.reject(result) : result
  })
  return Promise.any(attempts).catch(
    ({ errors }: AggregateError) =>
      errors.find((fault: Fault) => ['credentials', 'tls'].includes(fault.problem.code)) ?? errors[0],
  )
}
