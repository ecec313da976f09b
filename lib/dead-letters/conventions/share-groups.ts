import type { Convention } from './convention.ts'

const NO_COPY =
  'This dead letter only points at its record, and would arrive empty. Set errors.deadletterqueue.copy.record.enable on the share group.'

export const shareGroups: Convention = {
  name: 'Kafka share group',
  broker: 'kafka',
  marks: ['__dlq.errors.topic'],
  fields: {
    topic: '__dlq.errors.topic',
    partition: '__dlq.errors.partition',
    offset: '__dlq.errors.offset',
    group: '__dlq.errors.group',
    error: '__dlq.errors.message',
    attempts: '__dlq.errors.delivery.count',
  },
  derive: ({ message }) => ({ refusal: message.key === null && message.body === null ? NO_COPY : null }),
  stale: ['__dlq.errors.*'],
  note: "A share group's dead letter lacks the record's own headers, so it goes back without them.",
}
