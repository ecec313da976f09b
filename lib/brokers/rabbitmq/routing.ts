import { OWN_EXCHANGE_PREFIX } from '../../dead-letters/stamps.ts'
import type { Definition } from './definition.ts'
import { keyOf } from './queue-row.ts'

export interface ExchangeRow {
  vhost: string
  name: string
  type: string
}

export interface BindingRow {
  vhost: string
  source: string
  destination: string
  destination_type: 'queue' | 'exchange'
  routing_key: string
}

export const BINDING_COLUMNS = 'vhost,source,destination,destination_type,routing_key'

/** Routing keys, and topic patterns that stand for keys. Null is any key at all. */
type KeySet = string[] | null

interface Exchange {
  type: string
  bindings: BindingRow[]
  /** The bindings without a wildcard, so that a DLX shared by thousands of queues is not searched for each. */
  exact: Map<string, BindingRow[]>
  wild: BindingRow[]
}

/** Each gives the names of queues. */
export interface Router {
  reached(vhost: string, exchange: string, keys: KeySet): string[]
  deadLettersOf(queue: Definition): string[]
}

export function router(exchangeRows: ExchangeRow[], rows: BindingRow[]): Router {
  // Our own exchanges say nothing of how applications route.
  const bindings = rows.filter(({ source }) => source !== '' && !source.startsWith(OWN_EXCHANGE_PREFIX))
  const bySource = Map.groupBy(bindings, ({ vhost, source }) => keyOf(vhost, source))
  const byQueue = Map.groupBy(
    bindings.filter((binding) => binding.destination_type === 'queue'),
    ({ vhost, destination }) => keyOf(vhost, destination),
  )
  const exchanges = new Map(
    exchangeRows.map(({ vhost, name, type }) => [keyOf(vhost, name), indexed(type, bySource.get(keyOf(vhost, name)))]),
  )

  function reached(vhost: string, start: string, keys: KeySet): string[] {
    const queues = new Set<string>()
    const visited = new Set([start])
    for (const name of visited) {
      const exchange = exchanges.get(keyOf(vhost, name))
      for (const { destination, destination_type } of exchange ? matching(exchange, keys) : []) {
        if (destination_type === 'queue') queues.add(destination)
        else visited.add(destination)
      }
    }
    return [...queues]
  }

  function deadLettersOf({ vhost, name, deadLetter }: Definition): string[] {
    if (!deadLetter) return []
    const { exchange, routingKey } = deadLetter
    const own = byQueue.get(keyOf(vhost, name)) ?? []
    // Without a key of its own, a dead letter keeps the one that brought it.
    const keys = routingKey === null ? [name, ...own.map((binding) => binding.routing_key)] : [routingKey]
    if (exchange === '') return keys
    const certain = reached(vhost, exchange, keys)
    const anyKeyArrives = own.some(({ source }) => !routesByKey(exchanges.get(keyOf(vhost, source))?.type))
    if (certain.length > 0 || routingKey !== null || !anyKeyArrives) return certain
    // Among several it would be a guess, and a wrong one would hide a flow.
    const possible = reached(vhost, exchange, null)
    return possible.length === 1 ? possible : []
  }

  return { reached, deadLettersOf }
}

function indexed(type: string, bindings: BindingRow[] = []): Exchange {
  const wild = type === 'topic' ? bindings.filter((binding) => hasWildcard(binding.routing_key)) : []
  return { type, bindings, exact: Map.groupBy(bindings, (binding) => binding.routing_key), wild }
}

function matching({ type, bindings, exact, wild }: Exchange, keys: KeySet): BindingRow[] {
  if (keys === null || !routesByKey(type)) return bindings
  return keys.flatMap((key) => {
    const candidates = hasWildcard(key) ? bindings : wild
    return [...(exact.get(key) ?? []), ...candidates.filter((binding) => overlap(key, binding.routing_key))]
  })
}

function routesByKey(type: string | undefined): boolean {
  return type === 'direct' || type === 'topic'
}

function hasWildcard(key: string): boolean {
  return /(^|\.)[*#](\.|$)/.test(key)
}

/** Whether some routing key matches both topic patterns. */
export function overlap(first: string, second: string): boolean {
  const a = first.split('.')
  const b = second.split('.')
  const width = b.length + 1
  // Each state is a count of words used up on both sides.
  const states = new Set([0])
  for (const state of states) {
    const x = a[Math.floor(state / width)]
    const y = b[state % width]
    if (x === undefined && y === undefined) return true
    if (x === '#' || y === '#') {
      if (x !== undefined) states.add(state + width)
      if (y !== undefined) states.add(state + 1)
    } else if (x !== undefined && y !== undefined && (x === y || x === '*' || y === '*')) {
      states.add(state + width + 1)
    }
  }
  return false
}
