import { asCount, asInteger, asText, plainValue } from '../headers.ts'
import type { Convention } from './convention.ts'

function fields(prefix: string): Convention['fields'] {
  return {
    topic: `${prefix}topic`,
    partition: `${prefix}partition`,
    offset: `${prefix}offset`,
    exception: [`${prefix}cause-class-name`, `${prefix}exception-class-name`],
    error: [`${prefix}reason`, `${prefix}cause`],
  }
}

const STALE = ['dead-letter-*', 'delayed-retry-*', 'deserialization-failure-*']

export const smallryeDelayedRetry: Convention = {
  name: 'SmallRye delayed retry',
  broker: 'kafka',
  marks: ['delayed-retry-topic'],
  fields: { ...fields('delayed-retry-'), attempts: 'delayed-retry-count' },
  newestFirst: true,
  derive({ headers }) {
    // Each later hop names a retry tier, so the source is the oldest.
    const [topic, partition, offset] = ['topic', 'partition', 'offset'].map((name) =>
      plainValue(headers.get(`delayed-retry-${name}`)?.at(-1)),
    )
    return { topic: asText(topic), partition: asCount(partition), offset: asText(asInteger(offset)) }
  },
  stale: STALE,
}

export const smallrye: Convention = {
  name: 'SmallRye',
  broker: 'kafka',
  marks: ['dead-letter-topic', 'dead-letter-reason'],
  fields: fields('dead-letter-'),
  newestFirst: true,
  stale: STALE,
}
