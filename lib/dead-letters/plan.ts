import { type Explained, explain, type Reader } from './failure.ts'
import { nameText } from './header-name.ts'
import { lastText } from './headers.ts'
import type { Header, Message } from './message.ts'
import { STAMPS, timesRedriven } from './stamps.ts'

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

interface RewriteFacts {
  stale: string[]
  redrives: number
  route?: Route
}

function lessStale(headers: Header[], stale: Set<string>): Header[] {
  return headers.filter(({ name }) => !stale.has(nameText(name)))
}

/** For the Kafka records that share these facts. They were read when scanned, so no header is decoded again. */
export function recordRewrite(facts: RewriteFacts): Rewrite {
  const stale = new Set(facts.stale)
  const count: Header = { name: NAMES.count, type: 'bytes', value: Buffer.from(String(facts.redrives + 1)) }
  return ({ key, body, headers, timestampMs }, redriveId) => {
    const kept = lessStale(headers, stale)
    kept.push({ name: NAMES.id, type: 'bytes', value: Buffer.from(redriveId, 'latin1') }, count)
    if (timestampMs !== null) {
      kept.push({ name: NAMES.previousTimestamp, type: 'bytes', value: Buffer.from(String(timestampMs), 'latin1') })
    }
    return { key, body, headers: kept, timestampMs: null }
  }
}

/** Where an AMQP message was first published. Null is where it stands now. */
export interface Route {
  exchange: string | null
  routingKey: string | null
}

/** `own` differs from `failure` only for a message that a framework has wrapped in a report of its own. */
function routeOf(message: Message, failure: Explained, own: Explained): Route {
  // Dead-lettering may have replaced the routing key, and consumers dispatch on the original.
  const replaced = failure.routingKey !== message.amqp?.routingKey && fitsAmqp(failure.routingKey)
  return {
    exchange: lastText(own.headers, STAMPS.exchange) ?? failure.exchange,
    routingKey: replaced ? failure.routingKey : null,
  }
}

function fitsAmqp(name: string | null): boolean {
  return Buffer.byteLength(name ?? '') <= 255
}

/** The route that a scan may note among a dead letter's facts, to spare a re-drive from reading its headers again. */
export function notedRoute(message: Message, failure: Explained): Route | undefined {
  if (!message.amqp || failure.conventions.some(({ unwrap }) => unwrap)) return undefined
  const route = routeOf(message, failure, failure)
  return fitsAmqp(route.exchange) ? route : undefined
}

/** For the AMQP messages that share these facts and are bound for `queue`. */
export function deliveryRewrite(facts: RewriteFacts, queue: string, reader: Reader): Rewrite {
  if (facts.route) return rewriteAlong(facts.route, facts, queue)
  return (letter, redriveId) => {
    const failure = explain(letter, reader)
    const message = failure.conventions.find(({ unwrap }) => unwrap)?.unwrap?.(letter) ?? letter
    if (typeof message === 'string') throw new Error(`A refused dead letter was selected. ${message}`)
    const own = message === letter ? failure : explain(message, reader)
    const redrives = message === letter ? facts.redrives : timesRedriven(own.headers)
    const stale = [...facts.stale, ...staleHeaders(message, own, reader.denied)]
    return rewriteAlong(routeOf(message, failure, own), { stale, redrives }, queue)(message, redriveId)
  }
}

function rewriteAlong(route: Route, facts: RewriteFacts, queue: string): Rewrite {
  // The broker adds its counts with every delivery, so the scan may not have seen them.
  const stale = new Set([...facts.stale, ...STALE_ON_AMQP])
  const stamp = (name: Buffer, text: string): Header => ({ name, type: 'S', value: Buffer.from(text) })
  const [count, target] = [stamp(NAMES.count, String(facts.redrives + 1)), stamp(NAMES.queue, queue)]
  const origin = route.exchange === null ? null : stamp(NAMES.exchange, route.exchange)
  return ({ key, body, headers, timestampMs, amqp }, redriveId) => {
    const { exchange = '', routingKey = '', properties = [] } = amqp ?? {}
    const kept = lessStale(headers, stale)
    kept.push(stamp(NAMES.id, redriveId), count, target, origin ?? stamp(NAMES.exchange, exchange))
    return {
      key,
      body,
      headers: kept,
      timestampMs,
      amqp: { exchange, properties, routingKey: route.routingKey ?? routingKey },
    }
  }
}
