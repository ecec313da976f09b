// How a kafkajs application dead-letters a record so that Lagwise can explain and re-drive it: the topic name and
// headers of Spring Kafka's DeadLetterPublishingRecoverer.
import type { EachMessageHandler, EachMessagePayload, IHeaders, Producer } from 'kafkajs'

/** Wraps a handler so that a record it cannot process goes to `<topic>-dlt`, which needs as many partitions. */
export function withDeadLetterTopic(producer: Producer, group: string, handle: EachMessageHandler): EachMessageHandler {
  return async (record: EachMessagePayload): Promise<void> => {
    try {
      await handle(record)
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown))
      // The key and value go on as the bytes that arrived. If this send fails, kafkajs does not commit the record.
      const { key, value, headers } = record.message
      await producer.send({
        topic: `${record.topic}-dlt`,
        messages: [
          { key, value, partition: record.partition, headers: { ...headers, ...failureHeaders(record, group, error) } },
        ],
      })
    }
  }
}

function failureHeaders({ topic, partition, message }: EachMessagePayload, group: string, error: Error): IHeaders {
  return {
    'kafka_dlt-original-topic': topic,
    // Numbers are big-endian binary, not digits.
    'kafka_dlt-original-partition': int32(partition),
    'kafka_dlt-original-offset': int64(message.offset),
    'kafka_dlt-original-timestamp': int64(message.timestamp),
    'kafka_dlt-original-timestamp-type': 'CreateTime',
    'kafka_dlt-original-consumer-group': group,
    'kafka_dlt-exception-fqcn': error.name,
    'kafka_dlt-exception-message': error.message,
    'kafka_dlt-exception-stacktrace': error.stack ?? '',
  }
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(value)
  return bytes
}

function int64(digits: string): Buffer {
  const bytes = Buffer.alloc(8)
  bytes.writeBigInt64BE(BigInt(digits))
  return bytes
}
