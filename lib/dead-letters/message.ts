/** One header as it stood on the wire. Order, repeats and types are all kept. */
export interface Header {
  name: Buffer
  /** `bytes` on Kafka. On AMQP, the field's one-letter type tag, such as `S` for a long string. */
  type: string
  /** The encoded value, without its tag or length prefix. Null differs from empty. */
  value: Buffer | null
}

/** A message, byte for byte. It is decoded only to show and search it. */
export interface Message {
  key: Buffer | null
  body: Buffer | null
  headers: Header[]
  /** The record's or publisher's timestamp. */
  timestampMs: number | null
  amqp?: {
    exchange: string
    routingKey: string
    /** The basic properties that are set, other than headers: `content-type`, `message-id` and so on, in wire order. */
    properties: Header[]
  }
}

/** Where a DLQ lives within its source. */
export type DlqAddress = { topic: string } | { vhost: string; queue: string }

export interface DeadLetter {
  /**
   * How its broker finds it again. On Kafka, a position: unique, and sorting as text in partition and offset order.
   * AMQP has no message identity, so there it is a content hash, which identical messages share.
   */
  ref: string
  position?: { partition: number; offset: bigint }
  message: Message
}

/** Where a re-driven message goes. A null partition is chosen from the key, as Kafka's Java client would. */
export type Target = { topic: string; partition: number | null } | { vhost: string; queue: string }

export function textHeader(name: string, text: string, type: 'bytes' | 'S'): Header {
  return { name: Buffer.from(name), type, value: Buffer.from(text) }
}
