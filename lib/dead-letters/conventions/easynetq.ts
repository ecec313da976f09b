import { plausibleMs } from '../headers.ts'
import type { Convention } from './convention.ts'
import { unwrapReport } from './easynetq-report.ts'
import { jsonReader, stringOrNull } from './json.ts'

const REPORT_TYPE = Buffer.from('EasyNetQ.SystemMessages.Error')

export const easyNetQ: Convention = {
  name: 'EasyNetQ',
  broker: 'amqp',
  marks: [],
  recognises: ({ amqp }) =>
    amqp?.properties.some(({ value }) => value && value.length >= REPORT_TYPE.length && value.includes(REPORT_TYPE)) ??
    false,
  fields: {},
  derive({ message }) {
    const at = jsonReader(message.body?.toString())
    const unwrapped = unwrapReport(message)
    return {
      queue: stringOrNull(at('Queue')),
      exchange: stringOrNull(at('Exchange')),
      routingKey: stringOrNull(at('RoutingKey')),
      stack: stringOrNull(at('Exception')),
      failedAtMs: plausibleMs(Date.parse(stringOrNull(at('DateTime')) ?? '')),
      refusal: typeof unwrapped === 'string' ? unwrapped : null,
    }
  },
  unwrap: unwrapReport,
  stale: [],
  note: 'EasyNetQ wraps a failed message in an error report. The message is sent, with its own properties, and the report is not.',
}
