import type { Convention } from './convention.ts'
import { jsonReader, numberOrNull, stringOrNull } from './json.ts'

export const dramatiq: Convention = {
  name: 'Dramatiq',
  broker: 'amqp',
  marks: [],
  recognises: ({ body }) => body?.toString('latin1', 0, 14) === '{"queue_name":' && body.includes('"actor_name":'),
  fields: {},
  countsRetries: true,
  derive({ message }) {
    const at = jsonReader(message.body?.toString())
    return { stack: stringOrNull(at('options', 'traceback')), attempts: numberOrNull(at('options', 'retries')) }
  },
  stale: [],
  note: 'Dramatiq counts retries inside the body, which is left alone: these get one more attempt, and an age limit may refuse them.',
}
