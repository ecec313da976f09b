import type { z } from 'zod'
import type { AddressPattern } from '../config/pattern.ts'
import type { DlqAddress, Message } from '../dead-letters/message.ts'
import type { FlowAddress, Sample } from '../lag/sample.ts'
import type { DeadLetterAccess, LogExtent } from './dead-letter-access.ts'
import type { FormField } from './form.ts'

/** All that the rest of Lagwise knows about one kind of broker. */
export interface BrokerKind<Schema extends z.ZodType, Settings = z.output<Schema>> {
  label: string
  /** A `log` has groups on topics, and keeps what is read. A `queue` is in a vhost, and gives its messages up. */
  shape: Sample['kind']
  /** What stands under this kind's key in a source. */
  settings: Schema
  /** The setting that says where a source is. */
  addressKey: keyof Settings & string
  form: FormField[]
  /** The settings with every secret left out, fit for a page or a log. */
  withoutSecrets(settings: Settings): Record<string, unknown>
  /**
   * Imports its client only now, so that an install pays only for the brokers that it watches. Connects later still, so
   * a broker that is down fails a call and not this one.
   */
  open(settings: Settings, options: OpenOptions): Promise<Broker>
}

export interface OpenOptions {
  /** Whether the source's patterns admit this flow or DLQ or, with `inPart`, could admit one that has these names. */
  admits(names: AddressPattern, inPart?: boolean): boolean
  /** Whether a person has said that this is a DLQ, or that it is not. That overrules its name and its bindings. */
  isDlq?(address: DlqAddress): boolean | undefined
  /** The consumer group that a dead letter says it failed in. */
  groupOf?(dlq: DlqAddress, message: Message): string | null
}

/** What an earlier poll listed, by this connection or another. */
export interface Listed {
  flows: readonly { address: FlowAddress }[]
  dlqs: readonly { address: DlqAddress }[]
}

export interface Broker {
  /**
   * Changes nothing on the broker. Throws a `BrokerError` only when none of the source could be seen. Whatever of
   * `last` may still exist, but is hidden by a lost right or a broker that is down, is listed again as unknown.
   */
  poll(signal: AbortSignal, last?: Listed): Promise<Observation>
  /** Tries what watching needs, step by step, and stops at the first step that fails. Never throws. */
  test(signal: AbortSignal): Promise<Check[]>
  deadLetters: DeadLetterAccess
  close(): Promise<void>
}

export interface Observation {
  /** A flow that still exists but could not be read is listed with a `problem`, never left out. */
  flows: ObservedFlow[]
  dlqs: ObservedDlq[]
  /** What limits this view of the source, each naming its fix. */
  warnings: Problem[]
  requests: number
}

export interface ObservedFlow {
  address: FlowAddress
  sample: Sample
  /** Set on a retry tier, which holds messages on purpose. */
  tier?: { holdSeconds: number | null; feeds: FlowAddress[] }
}

export interface ObservedDlq {
  address: DlqAddress
  /** Messages that the broker holds; null when it could not say. */
  depth: number | null
  /** The flows whose failures land here. */
  feeds: FlowAddress[]
  /** For each of several `feeds`, the share of the newest dead letters that name it, where those have been read. */
  shares?: number[]
  /** Why this is taken to be a DLQ. */
  evidence: string
  /** A log keeps what has been re-driven, so what is open is worked out from its offsets. */
  log?: LogExtent
}

export type ProblemCode =
  | 'dns'
  | 'refused'
  | 'timeout'
  | 'tls'
  | 'credentials'
  | 'permission'
  | 'advertised-address'
  | 'wrong-service'
  | 'metrics-off'
  | 'unavailable'

/** What is wrong and what to do about it. Never holds a secret. */
export interface Problem {
  code: ProblemCode
  message: string
  fix: string
}

export type Check =
  { name: string; result: 'passed'; detail: string } | { name: string; result: 'warning' | 'failed'; problem: Problem }

export class BrokerError extends Error {
  readonly problem: Problem

  constructor(problem: Problem) {
    super(problem.message)
    this.problem = problem
  }

  /** The problem and its fix, for the places that hold one text. */
  get text(): string {
    return `${this.message} ${this.problem.fix}`.trim()
  }
}
