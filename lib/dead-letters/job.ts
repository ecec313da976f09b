import type { Edit } from './edit.ts'
import type { Facts, Origin } from './facts.ts'
import type { DlqAddress, Target } from './message.ts'
import { nameOf } from './policy.ts'
import type { Skip } from './skip.ts'

export const JOB_KINDS = ['scan', 'redrive', 'discard', 'restore', 'skip'] as const
export const JOB_STATES = ['preview', 'queued', 'running', 'paused', 'done', 'failed', 'cancelled'] as const

export type JobKind = (typeof JOB_KINDS)[number]
export type JobState = (typeof JOB_STATES)[number]
export type Guarantee = 'exactly-once' | 'at-least-once'

export interface Pace {
  ratePerSecond: number | null
  /** How many to send before watching, and for how long to watch. */
  canary: number
  watchSeconds: number
  stopOnReturn: boolean
  protectSla: boolean
}

const DEFAULT_PACE: Pace = {
  ratePerSecond: null,
  canary: 0,
  // Covers a framework's usual few quick retries, and RabbitMQ's delay in counting.
  watchSeconds: 10,
  stopOnReturn: true,
  protectSla: true,
}

/** For a job that sends nothing on to a consumer. */
export const UNPACED = { stopOnReturn: false, protectSla: false }

/** What a job is to do, beside its selection. Stored as JSON. */
export interface Order extends Pace {
  version: 1
  source: string
  address: DlqAddress
  allowRotation: boolean
  /** Where everything goes, in place of its origin. */
  target: string | null
  /** Set when `target` has lost recorded partitions. Its keys then hash differently, so none is kept. */
  byKey?: true
  /** The queue that each exchange and routing key led to when it was previewed, by `routeKey`. */
  routes: Record<string, string>
  /** The topics or queues that it sends to. */
  targets: string[]
  /** How many will have succeeded when the canary is out. Null when there is none to wait for. */
  watchAt: number | null
  /** How many had come back when it was last resumed after stopping for that. Null from the stop until then. */
  returnsAccepted: number | null
  /** The changes to its one dead letter. */
  edit?: Edit
  /** Why these are discarded. */
  note?: string
  /** The discard or skip that this restores. */
  restores?: string
  /** Set on a skip and on its restore. `address` is then the flow's topic, and the job's `dlqId` the flow's id. */
  skip?: Skip
}

export function routeKey({ exchange, routingKey }: { exchange: string; routingKey: string }): string {
  return JSON.stringify([exchange, routingKey])
}

/** Null when nothing says where it came from. That is never guessed. */
export function targetOf(
  origin: Origin | null,
  order: Pick<Order, 'address' | 'target' | 'routes' | 'byKey'>,
): Target | null {
  const { address, target, routes } = order
  if ('topic' in address) {
    const from = origin && 'topic' in origin ? origin : null
    const topic = target ?? from?.topic
    // Clients hash keys differently, so the recorded partition is kept wherever it applies.
    return topic ? { topic, partition: topic === from?.topic && !order.byKey ? from.partition : null } : null
  }
  const recorded = origin && ('queue' in origin ? origin.queue : 'exchange' in origin ? routes[routeKey(origin)] : null)
  const queue = target ?? recorded
  return queue ? { vhost: address.vhost, queue } : null
}

/** Why these cannot be sent. */
export function refusalOf({ refusal, pointer, origin }: Facts, order: Order): string | null {
  const { address, target, edit } = order
  const to = targetOf(origin, order)
  // They would be dead letters still, and have lost their origin and error.
  if (to && nameOf(to) === nameOf(address)) return 'The target is the DLQ itself. Choose another.'
  // Anyone may have written a pointer, so its record is never copied out of its own topic.
  const home = origin && 'topic' in origin && (target ?? origin.topic) === origin.topic
  return pointer && home && !edit ? null : refusal
}

/** A selected dead letter's outcome, as the one character that stands for it in a job's page. */
export const RESULT = { pending: '.', confirmed: 'c', succeeded: 's', failed: 'f', missing: 'm', skipped: 'k' } as const

export type Result = keyof typeof RESULT

export function isPending(char: string | undefined): boolean {
  return char === RESULT.pending || char === RESULT.confirmed
}

export function newOrder(given: Pick<Order, 'source' | 'address' | 'allowRotation'> & Partial<Order>): Order {
  return {
    version: 1,
    ...DEFAULT_PACE,
    target: null,
    routes: {},
    targets: [],
    watchAt: null,
    returnsAccepted: 0,
    ...given,
  }
}

/** `order` with what a person has changed of its pace. A canary counts from the `succeeded` so far. */
export function withPace(order: Order, pace: Partial<Pace>, succeeded: number): Order {
  const given = Object.fromEntries(Object.entries(pace).filter(([, value]) => value !== undefined))
  const { canary } = pace
  return { ...order, ...given, watchAt: canary === undefined ? order.watchAt : canary > 0 ? succeeded + canary : null }
}
