import { z } from 'zod'
import type { DeadLetterSettings, RegistrySettings } from '../config/dead-letters.ts'
import { WITHHELD } from '../dead-letters/mask.ts'
import type { Message } from '../dead-letters/message.ts'
import { compile, type Decoder, type Framed, framed, type Schema } from '../dead-letters/schemas.ts'
import { messageOf } from '../errors.ts'

/** A message with its key and body as JSON where a schema decodes them. The notes say how, or why not. */
export interface Decoded {
  message: Message
  keyNote: string | null
  bodyNote: string | null
}

export type Decode = (message: Message) => Promise<Decoded>

const reply = z.object({
  schema: z.string().max(2 ** 20),
  schemaType: z.string().default('AVRO'),
  references: z.array(z.object({ subject: z.string(), version: z.number() })).nullish(),
})

const ANSWER_WITHIN_MS = 3000
const RETRY_AFTER_MS = 30_000
const MOST_REFERENCES = 100
const MOST_CACHED = 1000
/** Binary data that merely starts with a zero seems to name a different schema each time. */
const MOST_LOOKUPS_PER_CALL = 100
const MOST_DECODED_BYTES = 4 * 2 ** 20

/** By registry and schema. A schema never changes, so only a failure, which is its reason, runs out. */
const cache = new Map<string, { decoder: Promise<Decoder | string>; untilMs: number }>()

class Unreachable extends Error {}

const UNKNOWN_SCHEMA = 'the registry does not have it'

async function ask({ url, username, password }: RegistrySettings, path: string): Promise<z.output<typeof reply>> {
  const credentials = Buffer.from(`${username}:${password ?? ''}`).toString('base64')
  const response = await fetch(`${url.replace(/\/+$/, '')}/${path}`, {
    headers: username ? { authorization: `Basic ${credentials}` } : {},
    redirect: 'error',
    signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
  }).catch(() => Promise.reject(new Unreachable('the schema registry could not be reached')))
  if (response.ok) return reply.parse(await response.json())
  await response.body?.cancel()
  throw new Error(response.status === 404 ? UNKNOWN_SCHEMA : `the registry answered ${response.status}`)
}

async function fetchSchema(registry: RegistrySettings, path: string): Promise<Schema> {
  const seen = new Set<string>()
  const references: string[] = []
  async function gather(found: z.output<typeof reply>): Promise<void> {
    for (const { subject, version } of found.references ?? []) {
      const next = `subjects/${encodeURIComponent(subject)}/versions/${version}`
      if (seen.has(next)) continue
      if (seen.add(next).size > MOST_REFERENCES) throw new Error(`it refers to over ${MOST_REFERENCES} schemas`)
      const referred = await ask(registry, next)
      await gather(referred)
      references.push(referred.schema)
    }
  }
  const main = await ask(registry, `schemas/${path}`)
  await gather(main)
  return { type: main.schemaType, text: main.schema, references }
}

/**
 * For one call. It never throws: what cannot be decoded stays as it is. But fields named in `mask` cannot be found in
 * bytes, so what is only undecoded for want of its schema is then withheld.
 */
export function createDecoder({ schemaRegistry: registry, mask = [] }: DeadLetterSettings = {}): Decode {
  let lookups = 0

  function decoderFor(settings: RegistrySettings, { path }: Framed): Promise<Decoder | string> | string {
    const key = JSON.stringify([settings, path])
    const held = cache.get(key)
    if (held && held.untilMs > Date.now()) return held.decoder
    if (++lookups > MOST_LOOKUPS_PER_CALL) return 'the registry was not asked again'
    if (cache.size >= MOST_CACHED) cache.clear()
    const decoder = fetchSchema(settings, path)
      .then(compile)
      .catch((error: unknown) => {
        if (error instanceof Unreachable) lookups = MOST_LOOKUPS_PER_CALL
        cache.set(key, { decoder, untilMs: Date.now() + RETRY_AFTER_MS })
        return messageOf(error).slice(0, 200)
      })
    cache.set(key, { decoder, untilMs: Number.POSITIVE_INFINITY })
    return decoder
  }

  async function part(bytes: Buffer | null, found: Framed | null): Promise<[Buffer | null, string | null]> {
    if (!found) return [bytes, null]
    if (!registry) return [bytes, `Not text. If it is in ${found.name} of a registry, give the source a schemaRegistry`]
    const decoder = found.rest.length > MOST_DECODED_BYTES ? 'it is over 4 MB' : await decoderFor(registry, found)
    if (typeof decoder === 'string') {
      const note = `Not decoded with ${found.name}: ${decoder}`
      const withheld = mask.length > 0 && decoder !== UNKNOWN_SCHEMA
      return withheld ? [WITHHELD, `${note}. It is hidden, as it may hold a masked field`] : [bytes, note]
    }
    try {
      return [Buffer.from(decoder.decode(found.rest)), `Decoded from ${decoder.format} with ${found.name}`]
    } catch (error) {
      return [bytes, `Not valid ${decoder.format} for ${found.name}: ${messageOf(error).slice(0, 200)}`]
    }
  }

  return async (message) => {
    const [key, keyNote] = await part(message.key, framed(message.key, message.headers, 'key'))
    const [body, bodyNote] = await part(message.body, framed(message.body, message.headers, 'value'))
    return { message: { ...message, key, body }, keyNote, bodyNote }
  }
}
