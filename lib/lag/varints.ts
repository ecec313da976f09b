/** Numbers as bytes: a small whole number takes one or two, and any other is a marker byte and a double. */
export interface Writer {
  number(value: number): void
  text(value: string): void
  finish(): Uint8Array
}

export interface Reader {
  number(): number
  text(): string
}

const DOUBLE = 0

export function createWriter(): Writer {
  let bytes = new Uint8Array(1 << 12)
  let view = new DataView(bytes.buffer)
  let length = 0

  function reserve(more: number): void {
    if (length + more <= bytes.length) return
    bytes = new Uint8Array(bytes.buffer.transferToFixedLength(2 * (length + more)))
    view = new DataView(bytes.buffer)
  }

  function number(value: number): void {
    reserve(9)
    if (!Number.isInteger(value) || value < 0 || value >= Number.MAX_SAFE_INTEGER) {
      bytes[length] = DOUBLE
      view.setFloat64(length + 1, value)
      length += 9
      return
    }
    let rest = value + 1
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes[length++] = rest | 128
    bytes[length++] = rest
  }

  function text(value: string): void {
    const encoded = new TextEncoder().encode(value)
    number(encoded.length)
    reserve(encoded.length)
    bytes.set(encoded, length)
    length += encoded.length
  }

  return { number, text, finish: () => new Uint8Array(bytes.buffer.transferToFixedLength(length)) }
}

/** Reading past the end throws a RangeError. */
export function createReader(bytes: Uint8Array): Reader {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  let at = 0

  function number(): number {
    let byte = view.getUint8(at++)
    if (byte === DOUBLE) {
      at += 8
      return view.getFloat64(at - 8)
    }
    let value = byte & 127
    for (let scale = 128; byte >= 128; scale *= 128) {
      byte = view.getUint8(at++)
      value += (byte & 127) * scale
    }
    return value - 1
  }

  function text(): string {
    const length = number()
    at += length
    return new TextDecoder().decode(bytes.subarray(at - length, at))
  }

  return { number, text }
}
