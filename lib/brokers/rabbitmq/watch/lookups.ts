import type { QueueSample } from '../../../lag/sample.ts'
import { orNull } from '../client/cluster.ts'
import type { Management, Query } from '../client/management.ts'
import type { QueueRow } from '../queue-row.ts'
import { backfillOf, prefetchOf } from './sample.ts'

/** Per poll. Each costs the broker a few milliseconds. */
const MAX_BACKFILLS = 100
const MAX_PREFETCH_LOOKUPS = 8
const PREFETCH_FRESH_MS = 60_000
/** What the broker keeps by default: ten minutes finely, and an hour by the minute. */
const SPANS = [
  { age: '600', incr: '5' },
  { age: '3600', incr: '60' },
]

export interface SampledQueue {
  key: string
  row: QueueRow
  sample: QueueSample
}

interface Remembered {
  completed: number | null
  prefetch?: { sum: number | null; consumers: number | null; atMs: number }
}

/** Adds to samples what only a request per queue can tell, for a bounded number of queues in each poll. */
export function queueLookups(api: Management): (queues: SampledQueue[], signal: AbortSignal) => Promise<void> {
  const memory = new Map<string, Remembered>()

  function lookUp({ vhost, name }: QueueRow, query: Query, signal: AbortSignal): Promise<QueueRow | null> {
    return orNull(api.find<QueueRow>(['queues', vhost, name], query, signal))
  }

  async function addBackfill({ row, sample }: SampledQueue, signal: AbortSignal): Promise<void> {
    const columns = 'messages_details,message_stats'
    const spans = await Promise.all(
      SPANS.map(({ age, incr }) =>
        lookUp(
          row,
          { columns, lengths_age: age, lengths_incr: incr, msg_rates_age: age, msg_rates_incr: incr },
          signal,
        ),
      ),
    )
    const points = backfillOf(
      spans.filter((span) => span !== null),
      api.clockAheadMs,
      sample.atMs,
    )
    if (points.length > 0) sample.backfill = points
  }

  async function refreshPrefetch({ key, row, sample }: SampledQueue, signal: AbortSignal): Promise<void> {
    const columns = 'consumer_details'
    const sum = prefetchOf((await lookUp(row, { columns }, signal)) ?? row)
    const remembered = memory.get(key)
    if (remembered && sum !== undefined) remembered.prefetch = { sum, consumers: sample.consumers, atMs: sample.atMs }
  }

  /** Null when no lookup is needed. Otherwise lowest first: the queues that acknowledge nothing, then the stalest. */
  function prefetchUrgency({ key, sample }: SampledQueue): number | null {
    const { prefetch, completed } = memory.get(key) ?? {}
    const lookedUpMs = prefetch?.consumers === sample.consumers ? prefetch.atMs : 0
    if (!sample.consumers || !sample.unacked || sample.atMs - lookedUpMs < PREFETCH_FRESH_MS) return null
    return completed === sample.completed ? lookedUpMs - sample.atMs : lookedUpMs
  }

  return async (queues: SampledQueue[], signal: AbortSignal): Promise<void> => {
    const readable = queues.filter(({ sample }) => !sample.problem)
    const backlogged = readable.filter((queue) => !memory.has(queue.key) && depth(queue) > 0)
    const unsure = readable.flatMap((queue) => {
      const urgency = prefetchUrgency(queue)
      return urgency === null ? [] : [{ queue, urgency }]
    })
    for (const { key, sample } of readable) {
      const remembered = memory.get(key)
      if (remembered) remembered.completed = sample.completed
      else memory.set(key, { completed: sample.completed })
    }
    if (memory.size > readable.length) {
      const present = new Set(queues.map((queue) => queue.key))
      for (const key of memory.keys()) if (!present.has(key)) memory.delete(key)
    }

    await Promise.all([
      ...backlogged
        .sort((a, b) => depth(b) - depth(a))
        .slice(0, MAX_BACKFILLS)
        .map((queue) => addBackfill(queue, signal)),
      ...unsure
        .sort((a, b) => a.urgency - b.urgency)
        .slice(0, MAX_PREFETCH_LOOKUPS)
        .map(({ queue }) => refreshPrefetch(queue, signal)),
    ])
    for (const { key, sample } of readable) {
      const prefetch = memory.get(key)?.prefetch
      if (prefetch?.consumers === sample.consumers) sample.prefetch = prefetch.sum
    }
  }
}

function depth({ sample }: SampledQueue): number {
  return (sample.ready ?? 0) + (sample.unacked ?? 0)
}
