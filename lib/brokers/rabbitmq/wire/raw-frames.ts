import type { Channel, ChannelModel, ConfirmChannel } from 'amqplib'

/*
 * amqplib decodes a message's properties into JavaScript values and loses their wire types: of 22 kinds of header, 12
 * come out changed after one hop. This file goes around it in both directions, and is the only one that touches its
 * private parts. That is why its version is pinned, and a test compares the bytes.
 */

interface PrivateConnection {
  frameMax: number
  unparsed: { bytes: Buffer; keepOnly(rest: Buffer): void }
  channels: ({ channel: unknown; buffer: { write(frames: Buffer): boolean } } | null)[]
  recvFrame(): unknown
}

interface PrivateChannel {
  ch: number
  connection: PrivateConnection
  pushConfirmCallback(confirmed: (error: Error | null) => void): void
  rpc(method: number, fields: object, reply: number): Promise<unknown>
}

export interface RawMessage {
  routingKey: string
  /** The content header's property flags and values, as on the wire. */
  properties: Buffer
  body: Buffer
}

const METHOD_FRAME = 1
const HEADER_FRAME = 2
const BODY_FRAME = 3
const FRAME_END = 0xce
/** Type, channel and size. */
const FRAME_START_BYTES = 7
const FRAME_OVERHEAD_BYTES = FRAME_START_BYTES + 1
/** Class, weight and body size, which come before the properties. */
const HEADER_START_BYTES = 12
const BASIC_CLASS = 60
const PUBLISH_METHOD = 40
const MANDATORY = 1
const TX_SELECT = 0x5a000a
const TX_ROLLBACK = 0x5a001e

/** From now on, the `properties` of each message that this connection receives are its undecoded bytes. */
export function keepPropertiesRaw(model: ChannelModel): void {
  const connection = model.connection as unknown as PrivateConnection
  const decodeNext = connection.recvFrame.bind(connection)
  connection.recvFrame = (): unknown => {
    const { bytes } = connection.unparsed
    if (bytes[0] !== HEADER_FRAME || bytes.length < FRAME_START_BYTES) return decodeNext()
    const end = FRAME_START_BYTES + bytes.readUInt32BE(3)
    // amqplib reads more of an incomplete frame and calls back here, and rejects a malformed one.
    if (bytes[end] !== FRAME_END) return decodeNext()
    connection.unparsed.keepOnly(bytes.subarray(end + 1))
    return {
      id: BASIC_CLASS,
      channel: bytes.readUInt16BE(1),
      size: Number(bytes.readBigUInt64BE(FRAME_START_BYTES + 4)),
      fields: bytes.subarray(FRAME_START_BYTES + HEADER_START_BYTES, end),
    }
  }
}

/** Properties cannot be split over frames, and larger ones would make the broker close the connection. */
export function maxPropertyBytes(model: ChannelModel): number {
  return (model.connection as unknown as PrivateConnection).frameMax - FRAME_OVERHEAD_BYTES - HEADER_START_BYTES
}

/** Publishes as mandatory, in one write. `confirmed` is called once for each message, with its index. */
export function publishRaw(
  publisher: ConfirmChannel,
  exchange: string,
  messages: RawMessage[],
  confirmed: (index: number, error: Error | null) => void,
): void {
  const channel = publisher as unknown as PrivateChannel
  const slot = channel.connection.channels[channel.ch]
  // A closed channel's number is given to the next one that opens.
  if (slot?.channel !== channel) throw new Error('Channel closed')
  const frames = framesOf(messages, exchange, channel.ch, channel.connection.frameMax - FRAME_OVERHEAD_BYTES)
  for (const index of messages.keys()) channel.pushConfirmCallback((error) => confirmed(index, error))
  slot.buffer.write(frames)
}

/** Fails as a publish would, for want of a right, but delivers nothing. amqplib has no calls for transactions. */
export async function rehearsePublish(spare: Channel, exchange: string): Promise<void> {
  const channel = spare as unknown as PrivateChannel
  await channel.rpc(TX_SELECT, {}, TX_SELECT + 1)
  spare.publish(exchange, '', Buffer.alloc(0))
  await channel.rpc(TX_ROLLBACK, {}, TX_ROLLBACK + 1)
}

function framesOf(messages: RawMessage[], exchange: string, channel: number, maxBodyBytes: number): Buffer {
  const exchangeBytes = Buffer.byteLength(exchange)
  const methodBytes = (routingKey: string): number => 9 + exchangeBytes + Buffer.byteLength(routingKey)
  let total = 0
  for (const { routingKey, properties, body } of messages) {
    const frameCount = 2 + Math.ceil(body.length / maxBodyBytes)
    total += frameCount * FRAME_OVERHEAD_BYTES + methodBytes(routingKey) + HEADER_START_BYTES
    total += properties.length + body.length
  }
  const out = Buffer.allocUnsafe(total)
  let at = 0

  function begin(type: number, size: number): void {
    at = out.writeUInt32BE(size, out.writeUInt16BE(channel, out.writeUInt8(type, at)))
  }
  function shortString(text: string): void {
    at = out.writeUInt8(Buffer.byteLength(text), at)
    at += out.write(text, at)
  }
  function endWith(bytes: Buffer): void {
    out.set(bytes, at)
    at = out.writeUInt8(FRAME_END, at + bytes.length)
  }

  const flags = Buffer.of(MANDATORY)
  for (const { routingKey, properties, body } of messages) {
    begin(METHOD_FRAME, methodBytes(routingKey))
    at = out.writeUInt16BE(0, out.writeUInt16BE(PUBLISH_METHOD, out.writeUInt16BE(BASIC_CLASS, at)))
    shortString(exchange)
    shortString(routingKey)
    endWith(flags)
    begin(HEADER_FRAME, HEADER_START_BYTES + properties.length)
    at = out.writeBigUInt64BE(BigInt(body.length), out.writeUInt16BE(0, out.writeUInt16BE(BASIC_CLASS, at)))
    endWith(properties)
    for (let start = 0; start < body.length; start += maxBodyBytes) {
      const part = body.subarray(start, start + maxBodyBytes)
      begin(BODY_FRAME, part.length)
      endWith(part)
    }
  }
  return out
}
