import type { Convention } from './convention.ts'

/** The headers on the copy that a skip leaves in a DLQ. */
export const SKIPPED = {
  topic: 'x-lagwise-skipped-topic',
  partition: 'x-lagwise-skipped-partition',
  offset: 'x-lagwise-skipped-offset',
  group: 'x-lagwise-skipped-group',
  error: 'x-lagwise-skipped-reason',
  timestamp: 'x-lagwise-skipped-timestamp',
} as const

const { timestamp, ...fields } = SKIPPED

export const lagwiseSkip: Convention = {
  name: 'Skipped by Lagwise',
  broker: 'kafka',
  marks: [SKIPPED.topic],
  fields,
  stale: ['x-lagwise-skipped-*'],
}
