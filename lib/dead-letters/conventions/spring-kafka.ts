import { asCount, plainValue } from '../headers.ts'
import type { Convention } from './convention.ts'

function fields(prefix: string): Convention['fields'] {
  return {
    topic: `${prefix}original-topic`,
    partition: `${prefix}original-partition`,
    offset: `${prefix}original-offset`,
    group: 'kafka_dlt-original-consumer-group',
    // The outer exception is nearly always the listener's wrapper.
    exception: [`${prefix}exception-cause-fqcn`, `${prefix}exception-fqcn`, `${prefix}key-exception-fqcn`],
    error: [`${prefix}exception-message`, `${prefix}key-exception-message`],
    stack: [`${prefix}exception-stacktrace`, `${prefix}key-exception-stacktrace`],
  }
}

const STALE = ['kafka_dlt-*', 'springDeserializerExceptionKey', 'springDeserializerExceptionValue']

export const springRetryTopics: Convention = {
  name: 'Spring Kafka retry topics',
  broker: 'kafka',
  marks: ['kafka_original-topic', 'retry_topic-attempts'],
  fields: fields('kafka_'),
  derive({ headers }) {
    // The header numbers the attempt that would have come next.
    const next = asCount(plainValue(headers.get('retry_topic-attempts')?.at(-1)))
    return { attempts: next ? next - 1 : null }
  },
  stale: [...STALE, 'retry_topic-*', 'kafka_original-*', 'kafka_exception-*', 'kafka_key-exception-*'],
}

export const springKafka: Convention = {
  name: 'Spring Kafka',
  broker: 'kafka',
  marks: ['kafka_dlt-original-topic', 'kafka_dlt-exception-fqcn', 'kafka_dlt-exception-message'],
  fields: fields('kafka_dlt-'),
  stale: STALE,
}
