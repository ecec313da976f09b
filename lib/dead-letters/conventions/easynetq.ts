import { plausibleMs } from '../headers.ts'
import type { Convention } from './convention.ts'
import { jsonReader, stringOrNull } from './json.ts'

const WRAPPED =
  'EasyNetQ wraps the failed message in an error report, which its consumer cannot read. Unwrap it with EasyNetQ.Hosepipe.'

export const easyNetQ: Convention = {
  name: 'EasyNetQ',
  broker: 'amqp',
  marks: [],
  recognises: ({ amqp }) =>
    amqp?.properties.some(({ value }) => value?.includes('EasyNetQ.SystemMessages.Error')) ?? false,
  fields: {},
  derive({ message }) {
    const at = jsonReader(message.body?.toString())
    return {
      queue: stringOrNull(at('Queue')),
      exchange: stringOrNull(at('Exchange')),
      routingKey: stringOrNull(at('RoutingKey')),
      stack: stringOrNull(at('Exception')),
      failedAtMs: plausibleMs(Date.parse(stringOrNull(at('DateTime')) ?? '')),
      refusal: WRAPPED,
    }
  },
  stale: [],
}
