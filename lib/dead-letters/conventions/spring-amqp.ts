import { lastText } from '../headers.ts'
import { OWN_EXCHANGE_PREFIX, STAMPS } from '../stamps.ts'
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
  derive({ failure: { exchange, routingKey }, headers }) {
    // The default exchange routes by queue name.
    if (exchange === '') return { queue: routingKey }
    // Spring copies headers onto what a consumer sends on, so our stamp counts only on what came through our exchange.
    return exchange?.startsWith(OWN_EXCHANGE_PREFIX) ? { queue: lastText(headers, STAMPS.queue) } : {}
  },
  stale: [
    'x-original-exchange',
    'x-original-routingKey',
    'x-exception-message',
    'x-exception-stacktrace',
    'retry-count',
    'x-retries',
  ],
}
