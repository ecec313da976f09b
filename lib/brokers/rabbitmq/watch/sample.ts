import { epochMs } from '../../../dead-letters/headers.ts'
import type { QueueSample } from '../../../lag/sample.ts'
import type { Definition } from '../definition.ts'
import { COMPLETIONS, outage, type QueueRow, type Series } from '../queue-row.ts'

export type Backfill = NonNullable<QueueSample['backfill']>

/** All that a poll asks of every queue. The reply is a fifth of the size of the full list. */
export const SAMPLE_COLUMNS = [
  ...['vhost', 'name', 'state', 'exclusive'],
  ...['messages_ready', 'messages_unacknowledged', 'consumers', 'head_message_timestamp'],
  ...['publish', 'deliver_get', 'redeliver', ...COMPLETIONS].map((counter) => `message_stats.${counter}`),
]

export function unreadable(atMs: number, problem: string, consumers: number | null = null): QueueSample {
  return { kind: 'queue', atMs, consumers, ready: null, unacked: null, published: null, completed: null, problem }
}

export function depthOf(row: QueueRow): number | null {
  const { messages_ready: ready, messages_unacknowledged: unacked } = row
  return ready === undefined || unacked === undefined || outage(row) ? null : ready + unacked
}

export function sampleOf(row: QueueRow, definition: Definition, atMs: number): QueueSample {
  if (depthOf(row) === null) {
    return unreadable(atMs, outage(row) ?? 'The broker has not counted this queue yet, which takes a few seconds.')
  }
  // Once the broker counts anything for a queue, a counter that it leaves out is one that has not moved.
  const counters = row.message_stats ?? {}
  const counted = Object.keys(counters).length > 0
  const sample: QueueSample = {
    kind: 'queue',
    atMs,
    consumers: row.consumers ?? null,
    ready: row.messages_ready ?? null,
    unacked: row.messages_unacknowledged ?? null,
    published: counted ? (counters.publish ?? 0) : null,
    completed: counted ? COMPLETIONS.reduce((sum, counter) => sum + (counters[counter] ?? 0), 0) : null,
    messageTtlMs: definition.messageTtlMs,
    dropHeadLength: definition.dropsHead ? definition.maxLength : null,
    deadLetters: definition.deadLetter !== null,
  }
  if (counted) {
    sample.redelivered = counters.redeliver ?? 0
    sample.delivered = (counters.deliver_get ?? 0) - sample.redelivered
  }
  const head = row.head_message_timestamp
  // Any publisher can put any 64 bits there.
  const headMs = typeof head === 'number' ? epochMs(head) : null
  if (headMs !== null) sample.headTimestampMs = headMs
  return sample
}

/** The consumers' prefetch, summed; null when any has none. Undefined until the broker lists them. */
export function prefetchOf({ consumer_details: details = [] }: QueueRow): number | null | undefined {
  const active = details.filter((consumer) => consumer.active !== false)
  if (active.length === 0) return undefined
  if (active.some((consumer) => !consumer.ack_required || consumer.prefetch_count === 0)) return null
  return active.reduce((sum, consumer) => sum + consumer.prefetch_count, 0)
}

/** The broker's own history of a queue, from replies that each cover a span, the finest first. */
export function backfillOf(spans: QueueRow[], clockAheadMs: number, beforeMs: number): Backfill {
  let points: Backfill = []
  for (const span of spans) {
    const untilMs = points[0]?.atMs ?? beforeMs
    points = [...pointsOf(span, clockAheadMs).filter((point) => point.atMs < untilMs), ...points]
  }
  // The broker pads the time before it started with zeros. A backlog that outlived a restart did not arrive then.
  const first = points.findIndex((point) => point.depth > 0)
  if (first === -1) return points
  const publishedSoonAfter = (points[first + 2] ?? points.at(-1))?.published ?? 0
  return publishedSoonAfter >= (points[first]?.depth ?? 0) ? points : points.slice(first)
}

function pointsOf({ messages_details: depths, message_stats: counters }: QueueRow, clockAheadMs: number): Backfill {
  const published = byTime(counters?.publish_details)
  const completions = COMPLETIONS.map((counter) => byTime(counters?.[`${counter}_details`]))
  const counted = [published, ...completions].filter((series) => series.size > 0)
  return [...byTime(depths)]
    .filter(([timestamp]) => counted.every((series) => series.has(timestamp)))
    .map(([timestamp, depth]) => ({
      atMs: timestamp - clockAheadMs,
      depth,
      published: counted.length > 0 ? (published.get(timestamp) ?? 0) : null,
      completed: counted.length > 0 ? completions.reduce((sum, series) => sum + (series.get(timestamp) ?? 0), 0) : null,
    }))
    .sort((a, b) => a.atMs - b.atMs)
}

function byTime(series: Series | undefined): Map<number, number> {
  return new Map(series?.samples?.map(({ timestamp, sample }) => [timestamp, sample]))
}
