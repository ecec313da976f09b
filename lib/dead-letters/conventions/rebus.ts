import type { Convention } from './convention.ts'

export const rebus: Convention = {
  name: 'Rebus',
  broker: 'amqp',
  marks: ['rbs2-error-details', 'rbs2-source-queue'],
  fields: { queue: 'rbs2-source-queue', stack: 'rbs2-error-details', attempts: 'rbs2-delivery-count' },
  stale: ['rbs2-source-queue', 'rbs2-error-details', 'rbs2-delivery-count'],
}
