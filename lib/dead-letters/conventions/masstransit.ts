import { lastText } from '../headers.ts'
import { endpointName } from './address.ts'
import type { Convention } from './convention.ts'

export const massTransit: Convention = {
  name: 'MassTransit',
  broker: 'amqp',
  marks: ['MT-Reason', 'MT-Fault-Message'],
  fields: {
    exception: 'MT-Fault-ExceptionType',
    error: ['MT-Fault-Message', 'MT-Reason'],
    stack: 'MT-Fault-StackTrace',
    attempts: 'MT-Fault-RetryCount',
    failedAtMs: 'MT-Fault-Timestamp',
  },
  countsRetries: true,
  // MassTransit itself names these queues after the endpoint, so the name is no guess.
  derive: ({ headers, dlq }) => ({
    queue: endpointName(lastText(headers, 'MT-Fault-InputAddress')) ?? /^(.+)_(?:error|skipped)$/.exec(dlq)?.[1],
  }),
  stale: ['MT-Fault*', 'MT-Reason', 'MT-Redelivery-Count'],
  note: 'MassTransit also counts redeliveries inside the body, which is left alone: one that has used them up gets no more.',
}
