import { lastText } from '../headers.ts'
import { endpointName } from './address.ts'
import type { Convention } from './convention.ts'

export const wolverine: Convention = {
  name: 'Wolverine',
  marks: ['original-destination', 'exception-stack'],
  fields: {
    partition: 'original-partition',
    offset: 'original-offset',
    exception: 'exception-type',
    error: 'exception-message',
    stack: 'exception-stack',
    attempts: 'attempts',
    failedAtMs: 'failed-at',
  },
  derive({ headers, message }) {
    const name = endpointName(lastText(headers, 'original-destination'))
    return message.amqp ? { queue: name } : { topic: name }
  },
  stale: [
    'original-destination',
    'original-partition',
    'original-offset',
    'exception-type',
    'exception-message',
    'exception-stack',
    'failed-at',
    'attempts',
    'wolverine-kafka-retry-*',
  ],
}
