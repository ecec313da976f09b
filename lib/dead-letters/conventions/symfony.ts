import { lastText } from '../headers.ts'
import type { Convention } from './convention.ts'
import { jsonReader, stringOrNull } from './json.ts'

function stamp(name: string): string {
  return `X-Message-Stamp-Symfony\\Component\\Messenger\\Stamp\\${name}Stamp`
}

/** Its stamps name a transport and not a queue, so a re-drive asks for a target. */
export const symfony: Convention = {
  name: 'Symfony Messenger',
  broker: 'amqp',
  marks: [stamp('SentToFailureTransport'), stamp('ErrorDetails')],
  fields: {},
  derive({ headers }) {
    const at = jsonReader(lastText(headers, stamp('ErrorDetails')))
    const newest = Number(at('length')) - 1
    return {
      exception: stringOrNull(at(newest, 'exceptionClass')),
      error: stringOrNull(at(newest, 'exceptionMessage')),
    }
  },
  stale: ['SentToFailureTransport', 'ErrorDetails', 'Redelivery', 'Delay'].map(stamp),
}

export const symfonySerialized: Convention = {
  name: 'Symfony Messenger',
  broker: 'amqp',
  marks: [],
  recognises: ({ body }) => body?.toString('latin1', 0, 13) === 'O:36:\\"Symfon',
  fields: {},
  stale: [],
  note: "Symfony's PHP serializer keeps its stamps inside the body, which is left alone: a message that fails again may be dropped and not dead-lettered.",
}
