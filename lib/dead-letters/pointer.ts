import { explain, type Reader } from './failure.ts'
import type { Message } from './message.ts'
import { recordRewrite, staleHeaders } from './plan.ts'
import { timesRedriven } from './stamps.ts'

/** The record that is sent in place of a dead letter that only says where it is. */
export interface Pointed {
  pointsAt: { topic: string; partition: number; offset: bigint }
  /** Given what stands there now, the message to send, or why there is none. */
  resolve(record: Message | null): Message | string
}

// For the producer's clock against the broker's.
const SKEW_MS = 60_000

export function followPointer(letter: Message, redriveId: string, reader: Reader): Pointed {
  const { topic, partition, offset } = explain(letter, reader)
  return {
    pointsAt: { topic: topic ?? '', partition: partition ?? 0, offset: BigInt(offset ?? 0) },
    resolve(record) {
      if (!record) return 'It only points at its record, which its topic no longer has.'
      if ((record.timestampMs ?? 0) > (letter.timestampMs ?? Number.POSITIVE_INFINITY) + SKEW_MS)
        return 'It only points at its record, and the one at that offset is newer: the topic may have been created again.'
      const own = explain(record, reader)
      const redrives = timesRedriven(own.headers)
      return recordRewrite({ stale: staleHeaders(record, own, reader.denied), redrives })(record, redriveId)
    },
  }
}
