import { isUtf8 } from 'node:buffer'
import { compressionOf } from './content.ts'
import { property } from './envelope.ts'
import { type HeaderIndex, indexHeaders } from './headers.ts'
import { type Masker, NO_MASK, WITHHELD } from './mask.ts'
import type { Header, Message } from './message.ts'
import { readable, unpackedBody, type Veil, veilFor } from './shown.ts'

/** Bytes in JSON without loss: as text where they are UTF-8. */
type Exported = { text: string } | { base64: string } | null

function exported(bytes: Buffer | null): Exported {
  return bytes && (isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') })
}

/** A message byte for byte, except for each part that holds a secret: that is given decoded and masked. */
export function exportMessage(
  message: Message,
  decoded: Message,
  masker: Masker,
  index: HeaderIndex = indexHeaders(message.headers),
  veil: Veil = veilFor(decoded, index, masker),
): Record<string, unknown> {
  const { key, body, headers, timestampMs, amqp } = message
  let masked = false
  const hidden = (bytes: Buffer): Exported => {
    masked = true
    return exported(bytes)
  }
  const part = (wire: Buffer | null, read: Buffer | null): Exported => {
    if (read === WITHHELD) return hidden(read)
    const encoding = read && isUtf8(read) ? 'utf8' : 'latin1'
    const plain = read?.toString(encoding) ?? ''
    const safe = veil.text(plain)
    return safe === plain ? exported(wire) : hidden(Buffer.from(safe, encoding))
  }
  const entry = (header: Header): Record<string, unknown> => ({
    name: exported(header.name),
    type: header.type,
    value: masker.hides(header.name.toString()) ? hidden(WITHHELD) : part(header.value, readable(header)),
  })
  const unpacked = unpackedBody(decoded, index).bytes
  // What cannot be opened cannot be checked for secrets.
  const sealed =
    masker !== NO_MASK && unpacked === body && compressionOf(body, property(message, index, 'content-encoding'))
  const parts = {
    key: part(key, decoded.key),
    body: part(body, sealed ? WITHHELD : unpacked),
    headers: headers.map(entry),
    timestampMs,
    ...(amqp && {
      exchange: amqp.exchange,
      routingKey: veil.text(amqp.routingKey),
      properties: amqp.properties.map(entry),
    }),
  }
  return { ...parts, masked: masked || veil.used() }
}

/** One line of CSV. A cell that a spreadsheet would run as a formula gets an apostrophe before it. */
export function csvLine(cells: (string | number | null)[]): string {
  const cell = (value: string | number | null): string =>
    `"${String(value ?? '')
      .replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'")
      .replaceAll('"', '""')}"`
  return `${cells.map(cell).join(',')}\r\n`
}
