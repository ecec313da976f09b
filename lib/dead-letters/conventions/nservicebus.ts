import { lastText, plausibleMs } from '../headers.ts'
import type { Convention } from './convention.ts'

export const nServiceBus: Convention = {
  name: 'NServiceBus',
  broker: 'amqp',
  marks: ['NServiceBus.FailedQ'],
  fields: {
    queue: 'NServiceBus.FailedQ',
    exception: 'NServiceBus.ExceptionInfo.ExceptionType',
    error: 'NServiceBus.ExceptionInfo.Message',
    stack: 'NServiceBus.ExceptionInfo.StackTrace',
    attempts: 'NServiceBus.Retries',
  },
  derive({ headers }) {
    const written = lastText(headers, 'NServiceBus.TimeOfFailure') ?? ''
    return { failedAtMs: plausibleMs(Date.parse(written.replace(/^(\S{10}) (\S{8}):(\d{3})\d* Z$/, '$1T$2.$3Z'))) }
  },
  stale: [
    'NServiceBus.Retries*',
    'NServiceBus.FLRetries',
    'NServiceBus.FailedQ',
    'NServiceBus.TimeOfFailure',
    'NServiceBus.ExceptionInfo.*',
    'ServiceControl.EditOf',
  ],
}
