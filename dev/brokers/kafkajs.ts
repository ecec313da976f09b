import { createRequire } from 'node:module'
import { Kafka, logLevel } from 'kafkajs'

interface RequestQueue {
  pending: unknown[]
  scheduleCheckPendingRequests(): void
}

// kafkajs 2.2.4 re-arms a 1 ms timer on every connection for as long as it is open, even with no request waiting. With
// a few dozen connections that costs more than the messages do, and Node warns of a negative timeout.
const queue: RequestQueue = createRequire(import.meta.url)('kafkajs/src/network/requestQueue').prototype
const scheduleCheck = queue.scheduleCheckPendingRequests
queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
  if (this.pending.length > 0) scheduleCheck.call(this)
}

process.env.KAFKAJS_NO_PARTITIONER_WARNING = '1'

/** A quiet kafkajs client, to play the applications that Lagwise watches. */
export function createKafkajs(brokers: string[], clientId: string): Kafka {
  return new Kafka({
    clientId,
    brokers,
    logLevel: logLevel.NOTHING,
    connectionTimeout: 10_000,
    retry: { initialRetryTime: 100, retries: 10 },
  })
}
