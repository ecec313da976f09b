import { Readable } from 'node:stream'
import { setImmediate as breathe } from 'node:timers/promises'
import { z } from 'zod'

/** The `output` of a service that answers with `streamText`. */
export function download(...mediaTypes: string[]): z.ZodType<Response> {
  return z.custom<Response>().meta({ mediaTypes })
}

/** Made as the caller reads it, with other requests let in between pieces. A failure cuts the connection. */
export function streamText(pieces: AsyncIterable<string> | Iterable<string>, contentType: string): Response {
  async function* bytes(): AsyncGenerator<Buffer> {
    for await (const piece of pieces) {
      if (piece) yield Buffer.from(piece)
      await breathe()
    }
  }
  return new Response(Readable.toWeb(Readable.from(bytes(), { highWaterMark: 1 })) as ReadableStream, {
    headers: { 'content-type': contentType },
  })
}
