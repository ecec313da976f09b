import type { Convention } from './convention.ts'

export const kafkaStreams: Convention = {
  name: 'Kafka Streams',
  broker: 'kafka',
  marks: ['__streams.errors.topic', '__streams.errors.exception'],
  fields: {
    topic: '__streams.errors.topic',
    partition: '__streams.errors.partition',
    offset: '__streams.errors.offset',
    exception: '__streams.errors.exception',
    error: '__streams.errors.message',
    stack: '__streams.errors.stacktrace',
  },
  stale: ['__streams.errors.*'],
}
