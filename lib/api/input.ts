import type { HonoRequest } from 'hono'
import { messageOf, UserError } from '../errors.ts'

/**
 * A request's JSON object. No body at all is an empty one. Hono's `bodyLimit` would fail on a chunked body, since it
 * needs the global Request replaced, which Next shares.
 */
export async function readBody(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length
    if (bytes > maxBytes) throw new UserError('too-large', `This request may carry at most ${maxBytes / 1024} KB.`)
    chunks.push(chunk)
  }
  const text = Buffer.concat(chunks).toString()
  let body: unknown
  try {
    body = JSON.parse(text.trim() || '{}')
  } catch (error) {
    // Only the position: the parser's own message quotes the text around it, which may be a password.
    const position = /at position \d+/.exec(messageOf(error))?.[0]
    throw new UserError('invalid', `The body is not valid JSON${position ? ` ${position}` : ''}.`)
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw new UserError('invalid', 'The body must be a JSON object.')
  }
  return body as Record<string, unknown>
}

/** A list may have commas or repeat its key, as Prometheus and generated clients do. `?source=&q=` filters by neither. */
export function readQuery(request: HonoRequest): Record<string, string> {
  const given = Object.entries(request.queries()).map(([key, values = []]) => [key, values.filter(Boolean).join()])
  return Object.fromEntries(given.filter(([, value]) => value !== ''))
}
