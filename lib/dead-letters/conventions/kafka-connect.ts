import { lastText } from '../headers.ts'
import type { Convention } from './convention.ts'

export const kafkaConnect: Convention = {
  name: 'Kafka Connect',
  broker: 'kafka',
  marks: ['__connect.errors.topic', '__connect.errors.stage'],
  fields: {
    topic: '__connect.errors.topic',
    partition: '__connect.errors.partition',
    offset: '__connect.errors.offset',
    exception: '__connect.errors.exception.class.name',
    error: '__connect.errors.exception.message',
    stack: '__connect.errors.exception.stacktrace',
  },
  derive({ headers }) {
    const connector = lastText(headers, '__connect.errors.connector.name')
    return { group: connector && `connect-${connector}` }
  },
  stale: ['__connect.errors.*'],
}
