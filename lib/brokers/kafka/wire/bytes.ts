import { type Reader, Writer } from '@platformatic/kafka'

/**
 * Reads one flat buffer. The library's reader searches a list of chunks for every field, which is most of the cost of
 * a reply with 20,000 offsets or 8,000 records.
 */
export class ByteReader {
  position = 0
  readonly #bytes: Buffer
  readonly #view: DataView

  constructor(bytes: Buffer) {
    this.#bytes = bytes
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  static ofReply(reply: Reader): ByteReader {
    return new ByteReader(reply.buffer.buffer)
  }

  /** Moves on, and gives the position that it left. */
  skip(length: number): number {
    const from = this.position
    if (length < 0 || from + length > this.#bytes.length) throw new RangeError('The data ends too soon')
    this.position += length
    return from
  }

  int8(): number {
    return this.#view.getInt8(this.position++)
  }

  int16(): number {
    return this.#view.getInt16(this.skip(2))
  }

  int32(): number {
    return this.#view.getInt32(this.skip(4))
  }

  int64(): bigint {
    return this.#view.getBigInt64(this.skip(8))
  }

  /** Exact up to 2^53, which covers lengths and timestamps. */
  unsignedVarint(): number {
    const first = this.#view.getUint8(this.position++)
    if (first < 0x80) return first
    let value = first & 0x7f
    for (let scale = 128; ; scale *= 128) {
      const byte = this.#view.getUint8(this.position++)
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
  }

  varint(): number {
    const zigzag = this.unsignedVarint()
    if (zigzag < 2 ** 31) return (zigzag >> 1) ^ -(zigzag & 1)
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
  }

  /** A negative length is null. */
  bytes(length: number): Buffer | null {
    return length < 0 ? null : this.#bytes.subarray(this.skip(length), this.position)
  }

  skipVarintBytes(): this {
    this.skip(Math.max(0, this.varint()))
    return this
  }

  string(length: number = this.int16()): string {
    return length <= 0 ? '' : this.#bytes.toString('utf8', this.skip(length), this.position)
  }

  /** Flexible versions write a length plus one, so that null is 0. */
  compactLength(): number {
    return this.unsignedVarint() - 1
  }

  compactString(): string {
    return this.string(this.compactLength())
  }

  skipTags(): void {
    for (let count = this.unsignedVarint(); count > 0; count--) {
      this.unsignedVarint()
      this.skip(this.unsignedVarint())
    }
  }
}

/** Fills one buffer whose size the caller has worked out. The library's writer allocates one for every field. */
export class ByteWriter {
  position = 0
  readonly buffer: Buffer
  readonly #view: DataView

  constructor(size: number) {
    this.buffer = Buffer.allocUnsafe(size)
    this.#view = new DataView(this.buffer.buffer, this.buffer.byteOffset, size)
  }

  int8(value: number): this {
    this.#view.setInt8(this.position++, value)
    return this
  }

  int16(value: number): this {
    this.#view.setInt16(this.position, value)
    this.position += 2
    return this
  }

  int32(value: number): this {
    this.#view.setInt32(this.position, value)
    this.position += 4
    return this
  }

  int64(value: bigint): this {
    this.#view.setBigInt64(this.position, value)
    this.position += 8
    return this
  }

  varint(value: number): this {
    let zigzag = (value << 1) ^ (value >> 31)
    for (; zigzag > 0x7f; zigzag >>>= 7) this.int8((zigzag & 0x7f) | 0x80)
    return this.int8(zigzag)
  }

  bytes(value: Buffer): this {
    this.buffer.set(value, this.position)
    this.position += value.length
    return this
  }

  varintBytes(value: Buffer | null): this {
    return value ? this.varint(value.length).bytes(value) : this.varint(-1)
  }

  string(value: string): this {
    const length = this.buffer.write(value, this.position + 2)
    this.int16(length).position += length
    return this
  }

  toRequest(): Writer {
    return Writer.create().append(this.buffer)
  }
}

export function varintSize(value: number): number {
  return Math.max(1, Math.ceil((32 - Math.clz32((value << 1) ^ (value >> 31))) / 7))
}
