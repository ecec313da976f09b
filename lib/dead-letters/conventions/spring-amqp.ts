import { lastText } from '../headers.ts'
import { STAMPS } from '../stamps.ts'
import type { Convention } from './convention.ts'

/** Spring Cloud Stream's RabbitMQ binder writes the same headers. Neither names the queue. */
export const springAmqp: Convention = {
  name: 'Spring AMQP',
  broker: 'amqp',
  marks: ['x-exception-message', 'x-exception-stacktrace', 'x-original-exchange', 'x-original-routingKey'],
  fields: {
    exchange: 'x-original-exchange',
    routingKey: 'x-original-routingKey',
    error: 'x-exception-message',
    stack: 'x-exception-stacktrace',
    attempts: 'retry-count',
  },
  // The default exchange routes by queue name.
  derive: ({ failure, headers }) => ({
    queue: failure.exchange === '' ? failure.routingKey : lastText(headers, STAMPS.queue),
  }),
  stale: [
    'x-original-exchange',
    'x-original-routingKey',
    'x-exception-message',
    'x-exception-stacktrace',
    'retry-count',
    'x-retries',
  ],
}
