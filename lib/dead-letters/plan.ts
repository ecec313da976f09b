import { type Explained, explain, type Reader } from './failure.ts'
import { nameText, sameBytes } from './header-name.ts'
import { asCount, lastText, plainValue } from './headers.ts'
import type { Header, Message } from './message.ts'
import { STAMPS } from './stamps.ts'

/** The counts would be believed by some consumers, and CC and BCC would route the message to other queues again. */
const STALE_ON_AMQP = ['x-delivery-count', 'x-acquired-count', 'CC', 'BCC']
const OURS: string[] = Object.values(STAMPS)

/** The names of the headers that a re-drive takes off this message. Ours are among them, as they are written anew. */
export function staleHeaders(message: Message, { conventions, headers }: Explained, denied: string[]): string[] {
  const lists = [OURS, denied, ...conventions.map(({ stale }) => stale)]
  if (message.amqp) lists.push(STALE_ON_AMQP)
  const tests = lists.map(testFor)
  return [...headers.keys()].filter((name) => tests.some((matches) => matches(name)))
}

const compiled = new WeakMap<string[], (name: string) => boolean>()

/** A final `*` stands for any ending. */
function testFor(patterns: string[]): (name: string) => boolean {
  const known = compiled.get(patterns)
  if (known) return known
  const names = new Set(patterns)
  const starts = patterns.filter((pattern) => pattern.endsWith('*')).map((pattern) => pattern.slice(0, -1))
  const matches = (name: string): boolean => names.has(name) || starts.some((start) => name.startsWith(start))
  compiled.set(patterns, matches)
  return matches
}

export function addedHeaders(amqp: boolean): string[] {
  return [STAMPS.id, STAMPS.count, ...(amqp ? [STAMPS.queue, STAMPS.exchange] : [STAMPS.previousTimestamp])]
}

const NAMES = {
  id: Buffer.from(STAMPS.id),
  count: Buffer.from(STAMPS.count),
  previousTimestamp: Buffer.from(STAMPS.previousTimestamp),
  queue: Buffer.from(STAMPS.queue),
  exchange: Buffer.from(STAMPS.exchange),
}

/** Rewrites a dead letter for its way back. Every byte that is not stale retry state stays as it was. */
export type Rewrite = (message: Message, redriveId: string) => Message

/** For the Kafka records that share these facts. They were read when scanned, so no header is decoded again. */
export function recordRewrite(facts: { stale: string[]; redrives: number }): Rewrite {
  const stale = facts.stale.map((name) => Buffer.from(name))
  const count: Header = { name: NAMES.count, type: 'bytes', value: Buffer.from(String(facts.redrives + 1)) }
  return ({ key, body, headers, timestampMs }, redriveId) => {
    const kept = headers.filter(({ name }) => !stale.some((candidate) => sameBytes(candidate, name)))
    kept.push({ name: NAMES.id, type: 'bytes', value: Buffer.from(redriveId, 'latin1') }, count)
    if (timestampMs !== null) {
      kept.push({ name: NAMES.previousTimestamp, type: 'bytes', value: Buffer.from(String(timestampMs), 'latin1') })
    }
    return { key, body, headers: kept, timestampMs: null }
  }
}

/** For AMQP messages bound for `queue`. Each is read again, since the broker adds headers with every delivery. */
export function deliveryRewrite(facts: { stale: string[]; redrives: number }, queue: string, reader: Reader): Rewrite {
  return (letter, redriveId) => {
    const failure = explain(letter, reader)
    const message = failure.conventions.find(({ unwrap }) => unwrap)?.unwrap?.(letter) ?? letter
    if (typeof message === 'string') throw new Error(`A refused dead letter was selected. ${message}`)
    const own = message === letter ? failure : explain(message, reader)
    const redrives =
      message === letter ? facts.redrives : (asCount(plainValue(own.headers.get(STAMPS.count)?.at(-1))) ?? 0)
    const stale = new Set([...facts.stale, ...staleHeaders(message, own, reader.denied)])
    const { exchange = '', routingKey = '', properties = [] } = message.amqp ?? {}
    const stamps: [Buffer, string][] = [
      [NAMES.id, redriveId],
      [NAMES.count, String(redrives + 1)],
      [NAMES.queue, queue],
      [NAMES.exchange, lastText(own.headers, STAMPS.exchange) ?? failure.exchange ?? exchange],
    ]
    const headers = [
      ...message.headers.filter(({ name }) => !stale.has(nameText(name))),
      ...stamps.map(([name, text]) => ({ name, type: 'S', value: Buffer.from(text) })),
    ]
    // Dead-lettering may have replaced the routing key, and consumers dispatch on the original.
    const original = failure.routingKey !== null && Buffer.byteLength(failure.routingKey) <= 255
    return {
      ...message,
      headers,
      amqp: { exchange, properties, routingKey: original ? (failure.routingKey ?? '') : routingKey },
    }
  }
}
