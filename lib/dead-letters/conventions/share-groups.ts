import type { Convention } from './convention.ts'

const NO_COPY =
  'It only points at its record, which can be sent only to its own topic, unedited. To get copies, set errors.deadletterqueue.copy.record.enable on the share group.'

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
  derive: ({ message, failure }) =>
    message.key === null && message.body === null
      ? { refusal: NO_COPY, pointer: failure.partition !== null && /^\d{1,18}$/.test(failure.offset ?? '') }
      : {},
  stale: ['__dlq.errors.*'],
  note: "A share group's copy of a record lacks its headers, and goes back without them. Where it made no copy, the record is read from its topic, if that still has it.",
}
