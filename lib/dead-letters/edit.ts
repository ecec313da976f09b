import { show } from './content.ts'
import { CONVENTIONS } from './conventions/index.ts'
import { MASK } from './mask.ts'
import type { Message } from './message.ts'
import { judgeBody } from './suspects.ts'

/** A person's changes to one dead letter. A header that is null is removed. */
export interface Edit {
  body?: string
  headers?: Record<string, string | null>
}

const MOST_EDITED_BYTES = 256 * 1024

/** Why this edit would do harm, or null. */
export function editProblem(original: Message, { body, headers = {} }: Edit): string | null {
  if (CONVENTIONS.some(({ unwrap, recognises }) => unwrap && recognises?.(original)))
    return 'This is an error report around the message, and cannot be edited.'
  const texts = [body, ...Object.values(headers)]
  if (texts.some((text) => text?.includes(MASK))) {
    return `The edit holds ${MASK}, which would be sent in place of a secret. Type the real value, or have an admin unmask the message.`
  }
  if (Object.keys(headers).some((name) => name.startsWith('x-lagwise-')))
    return 'The x-lagwise- headers cannot be edited.'
  if (body === undefined) return null
  const seeing = { limitChars: MOST_EDITED_BYTES, mask: (text: string): string => text }
  const before = show(original.body, seeing)
  if (before.format === 'hex') return 'Only a JSON or text body can be edited, and this one is binary or compressed.'
  if (before.truncated) return `Only a body of up to ${MOST_EDITED_BYTES / 1024} KB can be edited.`
  const after = show(Buffer.from(body), seeing)
  if (after.truncated) return `The new body is over ${MOST_EDITED_BYTES / 1024} KB.`
  // Broken JSON is the usual thing to mend, so a body that only looked like JSON has to end up as JSON too.
  const wasJson = before.format === 'json' || 'problem' in judgeBody(original.body, false)
  return wasJson && after.format !== 'json' ? `The new body has to be JSON. ${after.note ?? ''}`.trim() : null
}

/** A header that is set takes the place of the first of its name, as text. The others keep their bytes and order. */
export function applyEdit(message: Message, { body, headers = {} }: Edit): Message {
  let edited = message.headers
  for (const [text, value] of Object.entries(headers)) {
    const name = Buffer.from(text)
    const at = edited.findIndex((header) => header.name.equals(name))
    const others = edited.filter((header) => !header.name.equals(name))
    const type = message.amqp ? 'S' : 'bytes'
    edited =
      value === null
        ? others
        : others.toSpliced(at < 0 ? others.length : at, 0, { name, type, value: Buffer.from(value) })
  }
  return { ...message, headers: edited, body: body === undefined ? message.body : Buffer.from(body) }
}
