import type { Convention } from './convention.ts'

export const watermill: Convention = {
  name: 'Watermill',
  broker: 'kafka',
  marks: ['topic_poisoned', 'reason_poisoned'],
  fields: { topic: 'topic_poisoned', error: 'reason_poisoned', attempts: '_watermill_requeuer_retries' },
  stale: [
    'topic_poisoned',
    'handler_poisoned',
    'subscriber_poisoned',
    'reason_poisoned',
    '_watermill_requeuer_retries',
  ],
}
