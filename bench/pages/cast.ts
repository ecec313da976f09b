import type { ObservedFlow } from '../../lib/brokers/broker.ts'
import { DAY_MS } from '../../lib/history/days.ts'
import type { Member } from '../../lib/lag/sample.ts'

/** Names that a page must show as text, and within its width. */
export const CAST = {
  daily: { group: 'order-history', topic: 'orders' },
  wide: { group: 'clickstream-loader', topic: 'clicks' },
  long: { group: `com.example.${'veryLongNameWithNoSpaceInIt'.repeat(7)}`, topic: `eu-west-1.${'x'.repeat(200)}` },
  foreign: { group: '注文処理サービス-معالجة-الطلبات-🚚', topic: 'bestellungen' },
  markup: { group: '<img src=x onerror=alert(1)> &amp; "{{7*7}}" </title>', topic: 'markup' },
  idle: { group: 'nightly-export', topic: 'ledger' },
}

type Role = keyof typeof CAST

interface Part {
  partitions: number
  consumers: number
  perSecond: number
  /** When what has just been committed arrived. */
  reachedMs(atMs: number, partition: number): number
}

/** A few flows that are a function of time alone, so that they can be given any past. Trouble starts at `troubleMs`. */
export function createCast(troubleMs: number): (role: Role, atMs: number) => ObservedFlow {
  const slowed = (atMs: number, pace: number): number => Math.min(atMs, troubleMs + (atMs - troubleMs) * pace)
  const trailing = (atMs: number, id: number): number => atMs - 4000 * (1 + Math.sin(atMs / 47_000 + id)) - 500
  const parts: Record<Role, Part> = {
    daily: { partitions: 12, consumers: 4, perSecond: 40, reachedMs: trailing },
    wide: {
      partitions: 1000,
      consumers: 50,
      perSecond: 20,
      // One member is slow, and three partitions are stuck.
      reachedMs: (atMs, id) =>
        id % 333 === 77 ? slowed(atMs, 0) : trailing(slowed(atMs, id % 50 === 9 ? 0.7 : 1), id),
    },
    long: { partitions: 3, consumers: 1, perSecond: 900, reachedMs: (atMs) => slowed(atMs, 0.1) },
    foreign: { partitions: 6, consumers: 2, perSecond: 5, reachedMs: (atMs) => slowed(atMs, 0.15) },
    markup: { partitions: 1, consumers: 1, perSecond: 50, reachedMs: (atMs) => slowed(atMs, 0.2) },
    idle: { partitions: 2, consumers: 1, perSecond: 0, reachedMs: (atMs) => atMs },
  }
  return (role, atMs) => {
    const { partitions, consumers, perSecond, reachedMs } = parts[role]
    const address = CAST[role]
    const offsetAt = (ms: number): bigint => {
      const cycleMs = (DAY_MS / (2 * Math.PI)) * 0.6 * Math.sin((2 * Math.PI * ms) / DAY_MS)
      return BigInt(Math.floor(((ms + cycleMs - troubleMs + 100 * DAY_MS) / 1000) * perSecond))
    }
    const ids = Array.from({ length: partitions }, (_, id) => id)
    const members = ids.slice(0, consumers).map(
      (index): Member => ({
        id: `member-${index}`,
        clientId: `${address.group}-${index}`,
        host: `10.0.0.${index + 1}`,
        partitions: ids.filter((id) => id % consumers === index),
      }),
    )
    return {
      address,
      sample: {
        kind: 'log',
        logId: address.topic,
        atMs,
        consumers,
        members,
        partitions: ids.map((id) => ({ id, start: 0n, end: offsetAt(atMs), committed: offsetAt(reachedMs(atMs, id)) })),
        groupType: 'classic',
        groupState: 'Stable',
        retentionMs: 7 * DAY_MS,
      },
    }
  }
}
