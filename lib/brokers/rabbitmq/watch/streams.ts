import type { QueueSample } from '../../../lag/sample.ts'
import { orNull } from '../client/cluster.ts'
import type { Management } from '../client/management.ts'
import { keyOf, outage, type QueueRow } from '../queue-row.ts'
import { unreadable } from './sample.ts'

export interface StreamReader {
  queue: { vhost: string; name: string }
  offset: number
  offset_lag: number
  active?: boolean
}

/** The stream-protocol consumers of each stream, by `keyOf`. None without the plugin rabbitmq_stream_management. */
export async function fetchStreamReaders(api: Management, signal: AbortSignal): Promise<Map<string, StreamReader[]>> {
  const query = { columns: 'queue,offset,offset_lag,active' }
  const readers = await orNull(api.find<StreamReader[]>(['stream', 'consumers'], query, signal))
  const active = (readers ?? []).filter((reader) => reader.active !== false)
  return Map.groupBy(active, ({ queue }) => keyOf(queue.vhost, queue.name))
}

/** A stream keeps what has been read, so its backlog is not its depth but what its slowest reader has yet to get. */
export function streamSample(row: QueueRow, readers: StreamReader[], atMs: number): QueueSample {
  const [slowest] = readers.toSorted((a, b) => b.offset_lag - a.offset_lag)
  const down = outage(row)
  if (down) return unreadable(atMs, down)
  if (!slowest) {
    const reason =
      "A stream's depth is not a backlog, and no reader's position is known. The broker reports one only for a " +
      'connected stream-protocol consumer, through the plugin rabbitmq_stream_management.'
    return unreadable(atMs, reason, row.consumers ?? null)
  }
  // A reader that joined at the end shows offset 0 until its first message.
  const placed = slowest.offset + slowest.offset_lag > 0
  return {
    kind: 'queue',
    atMs,
    // Each reader gets every message, so adding one shares no work.
    consumers: 1,
    stream: true,
    ready: slowest.offset_lag,
    unacked: 0,
    published: placed ? slowest.offset + slowest.offset_lag : null,
    completed: placed ? slowest.offset : null,
  }
}
