import type { Convention } from './convention.ts'

export const springCloudStream: Convention = {
  name: 'Spring Cloud Stream',
  broker: 'kafka',
  marks: ['x-original-topic', 'x-exception-fqcn'],
  fields: {
    topic: 'x-original-topic',
    partition: 'x-original-partition',
    offset: 'x-original-offset',
    exception: 'x-exception-fqcn',
    error: 'x-exception-message',
    stack: 'x-exception-stacktrace',
  },
  derive({ failure, dlq }) {
    const prefix = `error.${failure.topic}.`
    return { group: dlq.startsWith(prefix) ? dlq.slice(prefix.length) : null }
  },
  stale: [
    // By name, as gateways and applications have `x-original-` headers of their own.
    ...['topic', 'partition', 'offset', 'timestamp', 'timestamp-type'].map((name) => `x-original-${name}`),
    ...['fqcn', 'message', 'stacktrace'].map((name) => `x-exception-${name}`),
  ],
}
