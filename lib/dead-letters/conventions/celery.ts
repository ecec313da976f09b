import type { Convention } from './convention.ts'

/** Only the broker records a Celery task's failure, so x-death has the rest. */
export const celery: Convention = {
  name: 'Celery',
  broker: 'amqp',
  marks: ['argsrepr'],
  fields: { attempts: 'retries' },
  countsRetries: true,
  // A worker reads an absent count as 0.
  stale: ['retries'],
  note: 'Celery revokes a task whose `expires` has passed, and does not run it.',
}
