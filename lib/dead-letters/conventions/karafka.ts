import type { Convention } from './convention.ts'

/** The prefix was `original_` before Karafka 2.5. */
function named(suffix: string): string[] {
  return [`source_${suffix}`, `original_${suffix}`]
}

export const karafka: Convention = {
  name: 'Karafka',
  broker: 'kafka',
  marks: named('topic'),
  fields: {
    topic: named('topic'),
    partition: named('partition'),
    offset: named('offset'),
    group: named('consumer_group'),
    attempts: named('attempts'),
  },
  stale: ['topic', 'partition', 'offset', 'consumer_group', 'attempts', 'trace_id'].flatMap(named),
}
