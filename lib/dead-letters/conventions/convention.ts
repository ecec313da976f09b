import type { HeaderIndex } from '../headers.ts'
import type { Message } from '../message.ts'

/** What a framework recorded about a failure. Null is what it did not record. */
export interface Failure {
  topic: string | null
  partition: number | null
  offset: string | null
  group: string | null
  queue: string | null
  exchange: string | null
  routingKey: string | null
  exception: string | null
  error: string | null
  stack: string | null
  attempts: number | null
  failedAtMs: number | null
  /** Why sending this message back would do harm. */
  refusal: string | null
  /** It holds nothing of its record but the place. The refusal is lifted where that record may be sent instead. */
  pointer?: boolean
}

/** How one framework marks a dead letter. */
export interface Convention {
  name: string
  /** Set on the one that a source's settings make. */
  own?: true
  /** Absent where it is the same on both. */
  broker?: 'kafka' | 'amqp'
  /** A message with any of these headers follows the convention. */
  marks: string[]
  /** For a framework that sets no header of its own. */
  recognises?(message: Message): boolean
  /** The header that holds each fact. Of several, the first that is there. */
  fields: { [Field in keyof Failure]?: string | string[] }
  /** Set where the count read as `attempts` leaves out the first. */
  countsRetries?: true
  /** Set where a second failure's headers go before the first's. */
  newestFirst?: true
  /** The facts that are not simply one header's value. */
  derive?(found: { failure: Failure; headers: HeaderIndex; message: Message; dlq: string }): Partial<Failure>
  /** Where the dead letter is a report around the message: that message, or why it cannot be had. */
  unwrap?(message: Message): Message | string
  /** Retry state that would send a re-driven message straight back. A final `*` stands for any ending. */
  stale: string[]
  /** What to know before a re-drive. */
  note?: string
}
