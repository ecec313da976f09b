import type { Intake } from './intake.ts'
import type { Taken } from './letter.ts'
import type { QueueFacts } from './queue-facts.ts'
import type { ReadingPlan } from './reading-plan.ts'

const MAX_TAKE_BYTES = 16 * 1024 * 1024

/** What a scan or a re-drive does with the messages that a walk through the DLQ brings it. */
export interface Visitor {
  /** How many more it is looking for. */
  readonly wanted: number
  /** Whether this is one of them. It then counts as found. */
  claim(taken: Taken): boolean
  /** May be called for the next batch before this one has settled. */
  act(claimed: Taken[]): Promise<Acted>
  /** No batch is in hand, and none follows until the next allowance. */
  rest(): Promise<void>
  /** The walk goes back to the head, and will bring what stayed again. */
  restart(): void
}

export interface Acted {
  /** Those that are now to leave the DLQ. They stay if `beforeAck` fails. */
  leaving: Taken[]
  beforeAck(): Promise<void>
  afterAck(): Promise<void>
}

export interface Walk {
  queue: QueueFacts
  plan: ReadingPlan
  intake: Intake
  visitor: Visitor
  signal: AbortSignal
  allowance(): Promise<number>
}

/** `stopped` by the allowance, or `too-deep` to hold; `starved` of its lower priorities. */
export type WalkEnd = 'complete' | 'stopped' | 'too-deep' | 'starved'

/** A walk starts with one message and doubles, so that a crash loop touches few, and large bodies are noticed in time. */
export function nextTakeSize(size: number, taken: { body: Buffer | null }[], most: number): number {
  const bytes = taken.reduce((sum, { body }) => sum + (body?.length ?? 0), 1)
  return Math.max(1, Math.min(2 * size, most, Math.floor((MAX_TAKE_BYTES * taken.length) / bytes)))
}

export const STARVED = 'The queue kept delivering its highest priority, so messages of lower ones were not reached.'
