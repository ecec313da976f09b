import { dlqOrigins, retryTier } from '../../../dead-letters/names.ts'
import type { Definition } from '../definition.ts'
import { keyOf } from '../queue-row.ts'

/** What a queue is for. `feeds` names the queues of the same vhost whose failures land in it. */
export type Role =
  | { is: 'flow' }
  | { is: 'tier'; holdSeconds: number | null; feeds: string[] }
  | { is: 'dlq'; evidence: string; feeds: string[] }

export interface RoutedQueue {
  definition: Definition
  /** The names of the queues that its dead letters reach. */
  deadLettersTo: string[]
  /** Whether it is known ever to have had a consumer. A work queue stays one when its consumers die. */
  served: boolean
  /** What a person has said, which outranks all else. */
  isDlq?: boolean
}

interface Node extends RoutedQueue {
  next: Node[]
  previous: Node[]
  /** By its name, or by a person. */
  namedDlq: boolean
}

const WAITING_WORD = /(^|[^a-z])(wait(ing)?|delay(ed)?|retry|retries|backoff)([^a-z]|$)/i

/** Each queue's role, by `keyOf`. In doubt a queue is a flow, since a flow taken for a DLQ would go unwatched. */
export function rolesOf(queues: RoutedQueue[]): Map<string, Role> {
  const nodes = linked(queues)
  const waitQueues = new Set([...nodes.values()].filter(isWaitQueue))

  function existing({ definition }: Node, names: string[]): string[] {
    return names.filter((name) => nodes.has(keyOf(definition.vhost, name)))
  }

  function tierRole(node: Node): Role | null {
    const { name, messageTtlMs } = node.definition
    if (node.isDlq) return null
    const named = retryTier(name)
    const bases = existing(node, named ? [named.base] : [])
    // A queue whose consumers do the waiting shows it by its name alone.
    if (!waitQueues.has(node)) {
      return bases.length > 0 ? { is: 'tier', holdSeconds: named?.holdSeconds ?? null, feeds: bases } : null
    }
    const feeds = unique([...namesOf(node.previous), ...bases])
    return {
      is: 'tier',
      holdSeconds: messageTtlMs === null ? (named?.holdSeconds ?? null) : messageTtlMs / 1000,
      feeds: feeds.length > 0 ? feeds : namesOf(node.next),
    }
  }

  function dlqRole(node: Node): Role | null {
    if (node.isDlq === false) return null
    const failing = node.previous.filter((feeder) => !waitQueues.has(feeder))
    const isWorkQueue =
      failing.length < node.previous.length || (node.next.length > 0 && !failing.some(sharesDeadLetterRoute(node)))
    if (!node.namedDlq && (failing.length === 0 || isWorkQueue)) return null
    const bases = (dlqOrigins(node.definition.name) ?? []).map((origin) => origin.base)
    const feeds = unique([...namesOf(node.previous), ...existing(node, bases)])
    return { is: 'dlq', evidence: node.isDlq ? 'Added by a person' : evidence(namesOf(node.previous)), feeds }
  }

  return new Map([...nodes].map(([key, node]) => [key, tierRole(node) ?? dlqRole(node) ?? { is: 'flow' }]))
}

function linked(queues: RoutedQueue[]): Map<string, Node> {
  const nodes = new Map<string, Node>()
  for (const queue of queues) {
    const { vhost, name } = queue.definition
    nodes.set(keyOf(vhost, name), {
      ...queue,
      next: [],
      previous: [],
      namedDlq: queue.isDlq ?? dlqOrigins(name) !== null,
    })
  }
  for (const node of nodes.values()) {
    for (const name of unique(node.deadLettersTo)) {
      const next = nodes.get(keyOf(node.definition.vhost, name))
      if (!next || next === node) continue
      node.next.push(next)
      next.previous.push(node)
    }
  }
  return nodes
}

/** Nobody reads a wait queue: its messages expire into a work queue. A work queue's expire into a DLQ. */
function isWaitQueue(node: Node): boolean {
  const { name, messageTtlMs } = node.definition
  const work = node.next.filter((next) => !next.namedDlq)
  if (node.isDlq || node.served || work.length === 0) return false
  if (retryTier(name) || WAITING_WORD.test(name)) return true
  // Each message may carry its own expiry, and then only the loop shows what the queue is for.
  if (messageTtlMs === null) return !node.namedDlq && work.some((next) => next.served && next.next.includes(node))
  return work.some((next) => next.served || (next.next.length > 0 && next.definition.messageTtlMs === null))
}

/** A policy that covers every queue gives the DLQ the same route as the queues that feed it. */
function sharesDeadLetterRoute(node: Node): (feeder: Node) => boolean {
  const own = node.definition.deadLetter
  return ({ definition: { deadLetter } }: Node): boolean =>
    !node.served && own?.exchange === deadLetter?.exchange && own?.routingKey === deadLetter?.routingKey
}

function evidence([first, ...others]: string[]): string {
  if (first === undefined) return 'Its name is that of a dead-letter queue'
  if (others.length === 0) return `The queue ${first} dead-letters into it`
  return `The queue ${first} and ${others.length} more dead-letter into it`
}

function namesOf(nodes: Node[]): string[] {
  return nodes.map((node) => node.definition.name)
}

function unique(names: string[]): string[] {
  return [...new Set(names)]
}
