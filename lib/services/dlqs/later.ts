import { hash } from 'node:crypto'
import { BrokerError } from '../../brokers/broker.ts'
import type { LogAccess } from '../../brokers/dead-letter-access.ts'
import { explain } from '../../dead-letters/failure.ts'
import { counted, type Warning } from '../../dead-letters/preview.ts'
import { STAMPS } from '../../dead-letters/stamps.ts'
import { formatCount } from '../../lag/words.ts'
import { withBlocks } from '../../store/dead-letters/letters.ts'
import type { Context } from '../service.ts'
import type { Hits } from './find.ts'
import type { Place } from './place.ts'

/** Finds Kafka dead letters whose key has a later record where they came from. Sent again, they would undo it. */
export interface LaterCheck {
  /** The slots of those among `hits`. */
  superseded(hits: Hits): Promise<Set<number>>
  warnings(leftOut: boolean): Warning[]
}

/** What has been read of one partition: from which offset, and the last offset of each key. */
interface Tail {
  from: bigint | null
  lastOffsets: Map<string, bigint>
}

// A preview should not take long, nor read a whole topic.
const MOST_LETTERS = 10_000
const MOST_RECORDS = 50_000
const READ_WITHIN_MS = 3000

export function createLaterCheck({ store, signal }: Context, { policy }: Place, log: LogAccess): LaterCheck {
  const tails = new Map<string, Tail>()
  let [checked, records, readMs, found] = [0, 0, 0, 0]
  let partial: string | null = null

  async function readBack(tail: Tail, topic: string, partition: number, from: bigint): Promise<void> {
    const upTo = tail.from
    if (upTo !== null && upTo <= from) return
    tail.from = from
    for (let next = from; upTo === null || next < upTo; ) {
      if (records >= MOST_RECORDS || readMs > READ_WITHIN_MS) {
        partial ??= `it stopped after ${formatCount(records)} later records`
        return
      }
      const startedMs = performance.now()
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(2 * READ_WITHIN_MS)])
      const { letters, atEnd } = await log
        .read(topic, partition, next, MOST_RECORDS - records, deadline)
        .finally(() => {
          readMs += performance.now() - startedMs
        })
      records += letters.length
      for (const { position, message } of letters) {
        const offset = position?.offset ?? next
        next = offset + 1n
        // An earlier re-drive stands later in the log, but is no newer.
        if (!message.key || message.headers.some(({ name }) => name.toString() === STAMPS.id)) continue
        const key = hash('sha1', message.key)
        if (offset > (tail.lastOffsets.get(key) ?? -1n)) tail.lastOffsets.set(key, offset)
      }
      if (!atEnd && letters.length === 0) partial ??= `part of ${topic} cannot be read`
      if (atEnd || letters.length === 0) return
    }
  }

  async function hasLater(topic: string, partition: number, offset: bigint, key: Buffer): Promise<boolean> {
    const tail = tails.get(`${partition}:${topic}`) ?? { from: null, lastOffsets: new Map() }
    tails.set(`${partition}:${topic}`, tail)
    await readBack(tail, topic, partition, offset + 1n).catch((error: unknown) => {
      if (!(error instanceof BrokerError)) throw error
      tail.from = 0n
      partial ??= `${topic} could not be read`
    })
    return (tail.lastOffsets.get(hash('sha1', key)) ?? -1n) > offset
  }

  return {
    async superseded(hits) {
      const slots = new Set<number>()
      if (hits.slots.length === 0) return slots
      if (checked >= MOST_LETTERS) {
        if (tails.size > 0) partial ??= `it stopped after ${counted(checked)}`
        return slots
      }
      checked += hits.slots.length
      for await (const [, block] of withBlocks(store.db, [hits])) {
        for (const slot of hits.slots) {
          const message = block.message(slot)
          const { topic, partition, offset } = explain(message, policy.reader)
          // Past Kafka's range, an offset is no offset.
          if (!message.key || !topic || partition === null || !offset || !/^\d{1,18}$/.test(offset)) continue
          if (await hasLater(topic, partition, BigInt(offset), message.key)) slots.add(slot)
        }
      }
      found += slots.size
      return slots
    },
    warnings(leftOut) {
      const fate = leftOut ? 'Left out' : 'Out of date, which `skipSuperseded` leaves out'
      return [
        ...(found > 0
          ? [{ code: 'superseded', message: `${fate}: ${counted(found)} whose key has a later record.` }]
          : []),
        ...(partial
          ? [
              {
                code: 'partial-check',
                message: `The check for later records with the same key is partial: ${partial}.`,
              },
            ]
          : []),
      ]
    },
  }
}
