import { isUtf8 } from 'node:buffer'
import { brotliDecompressSync, gunzipSync, inflateSync, zstdDecompressSync } from 'node:zlib'

/** Bytes, as a person is shown them. */
export interface Content {
  format: 'null' | 'empty' | 'json' | 'text' | 'hex'
  text: string
  bytes: number
  truncated: boolean
  note: string | null
}

export interface Showing {
  limitChars: number
  mask(text: string): string
  indent?: boolean
}

export const MAX_UNPACKED_BYTES = 16 * 2 ** 20
const MAX_INDENTED_DEPTH = 64
/** Read past a cut, so that a secret that straddles it is still known. */
export const LOOKAHEAD_BYTES = 4096

type Unpack = (bytes: Buffer, options: { maxOutputLength: number }) => Buffer

const UNPACKERS = new Map<string, Unpack>([
  ['gzip', gunzipSync],
  ['zstd', zstdDecompressSync],
  ['deflate', inflateSync],
  ['br', brotliDecompressSync],
])

/** How a body is compressed: by its own signature, or else by the `content-encoding` that it declares. */
export function compressionOf(body: Buffer | null, declared: string | null): string | null {
  if (!body || body.length < 4) return null
  if (body.readUInt16BE() === 0x1f8b) return 'gzip'
  if (body.readUInt32BE() === 0x28b52ffd) return 'zstd'
  return declared === 'deflate' || declared === 'br' ? declared : null
}

/** A body that cannot be unpacked stays as it is, with the reason. */
export function unpack(body: Buffer | null, declared: string | null): { bytes: Buffer | null; note: string | null } {
  const name = compressionOf(body, declared)
  const unpacker = UNPACKERS.get(name ?? '')
  if (!body || !unpacker) return { bytes: body, note: null }
  try {
    return { bytes: unpacker(body, { maxOutputLength: MAX_UNPACKED_BYTES }), note: `Decompressed from ${name}` }
  } catch (error) {
    const tooLarge = (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE'
    const why = tooLarge ? `it would be over ${MAX_UNPACKED_BYTES / 2 ** 20} MB` : (error as Error).message
    return { bytes: body, note: `Not decompressed from ${name}: ${why}` }
  }
}

export function show(bytes: Buffer | null, { limitChars, mask, indent }: Showing): Content {
  const shown = { text: '', bytes: bytes?.length ?? 0, truncated: false, note: null }
  if (!bytes?.length) return { ...shown, format: bytes ? 'empty' : 'null' }
  const head = bytes.subarray(0, limitChars + LOOKAHEAD_BYTES)
  const cut = head.length < bytes.length
  const decoded = isUtf8(bytes) ? head.toString() : null
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells binary from text
  if (decoded === null || /[\0-\x08\x0e-\x1a]/.test(decoded)) {
    const hex = Buffer.from(mask(head.toString('latin1')), 'latin1').toString('hex')
    const text = hex.slice(0, limitChars - (limitChars % 2))
    return { ...shown, format: 'hex', text, truncated: cut || text.length < hex.length, note: 'Not text' }
  }
  const masked = mask(decoded)
  const truncated = cut || masked.length > limitChars
  const looksLikeJson = /^\s*[{[]/.test(decoded)
  const problem = looksLikeJson && !cut ? jsonProblem(decoded) : null
  const json = looksLikeJson && problem === null
  const text = truncated ? masked.slice(0, limitChars).toWellFormed() : masked
  const laidOut = json && indent ? indented(text) : text
  const note = laidOut === null ? `Nested over ${MAX_INDENTED_DEPTH} deep, so not indented` : problem
  return { ...shown, format: json ? 'json' : 'text', text: laidOut ?? text, truncated, note }
}

export function jsonProblem(text: string): string | null {
  try {
    JSON.parse(text)
    return null
  } catch (error) {
    // The parser's own message quotes the text, secrets included.
    const [place = ''] = / at position \d+/.exec((error as Error).message) ?? []
    return `Not valid JSON${place}`
  }
}

/** Works on the text and not on parsed values, so that no digit, repeated key or key order is lost. */
function indented(json: string): string | null {
  let depth = 0
  let deepest = 0
  const line = (): string => `\n${'  '.repeat(Math.max(0, Math.min(depth, MAX_INDENTED_DEPTH)))}`
  const text = json.replace(/"[^"\\]*(?:\\.?[^"\\]*)*"?|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') {
      deepest = Math.max(deepest, ++depth)
      return token + line()
    }
    if (token === '}' || token === ']') {
      depth--
      return line() + token
    }
    if (token === ',') return token + line()
    return token === ':' ? ': ' : token.trimStart()
  })
  return deepest > MAX_INDENTED_DEPTH ? null : text
}
