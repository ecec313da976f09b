import type { z } from 'zod'
import type { BatchShape } from '../alerts/batches.ts'
import type { Notice } from '../alerts/notice.ts'
import type { ChannelForm } from './form.ts'

/** All that the rest of Lagwise knows about one kind of channel. */
export interface ChannelDriver<Schema extends z.ZodType, Settings = z.output<Schema>> extends BatchShape {
  /** What stands under the kind's key in a channel. */
  schema: Schema
  form: ChannelForm
  /** The least time between two messages. */
  gapMs: number
  /** Never shown again once stored. */
  secrets: (keyof Settings & string)[]
  /** Where the secrets are sent. A change to one of these needs the secrets again. */
  address: (keyof Settings & string)[]
  /** Its receiver keeps an alert open until told otherwise, so a test has to be resolved. */
  staysOpen?: true
  /** It wakes people, so it gets warnings only from a route that names it for them. */
  pagesOnly?: true
  /** Its receiver forgets an alert that is not sent again. */
  leases?: true
  /** The hosts or addresses that it sends to, with no secret. */
  target(settings: Settings): string
  /** Never throws. */
  send(settings: Settings, message: Message, signal: AbortSignal): Promise<Outcome>
}

export interface Message {
  /** The same on every attempt. */
  id: string
  channel: string
  /** All resolved, or none; and one for each thread. */
  notices: [Notice, ...Notice[]]
  publicUrl: string
  nowMs: number
  /** Set once some recipients have it: it then goes to these alone. */
  owed?: string[]
}

/** `detail` is shown in the delivery log, so it never holds a secret. */
export interface Outcome {
  /** `withheld` had nothing to send, and so says nothing of the receiver. */
  result: 'sent' | 'withheld' | 'failed' | 'retry'
  detail: string
  /** Set when the receiver asked for a pause, which then holds for all of its messages. 0 leaves its length to us. */
  pauseMs?: number
  /** The recipients that were refused, when others have the message. */
  owed?: string[]
}

export const SEND_TIMEOUT_MS = 15_000
