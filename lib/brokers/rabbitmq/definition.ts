import type { Management } from './client/management.ts'
import type { Keys, QueueRow } from './queue-row.ts'

/** How a queue behaves, by its arguments and policies together. Null is no limit. */
export interface Definition {
  vhost: string
  name: string
  type: string
  exclusive: boolean
  autoDelete: boolean
  /** Whether it is deleted after a time without use. */
  expires: boolean
  singleActiveConsumer: boolean
  /** Whether it is a classic queue with priorities, which are strict. */
  prioritised: boolean
  deadLetter: { exchange: string; routingKey: string | null } | null
  messageTtlMs: number | null
  maxLength: number | null
  maxBytes: number | null
  dropsHead: boolean
  /** Every delivery limit that is set on it. What they come to depends on the broker's version. */
  deliveryLimits: number[]
  consumerTimeoutMs: number | null
}

interface Policy {
  vhost: string
  pattern: string
  'apply-to': string
  priority: number
  definition: Keys
}

/** The users' policies and the operator's. One of each applies to a queue. */
export type Policies = Policy[][]

export function fetchPolicies(api: Management, signal: AbortSignal): Promise<Policies> {
  return Promise.all(['policies', 'operator-policies'].map((kind) => api.list<Policy>([kind], {}, signal)))
}

const STREAM_KEYS = ['max-age', 'stream-max-segment-size-bytes', 'initial-cluster-size']
/** The broker passes over a whole policy that has a key which the queue's type does not know. */
const FOREIGN_KEYS: Record<string, string[]> = {
  classic: [
    ...STREAM_KEYS,
    'delivery-limit',
    'dead-letter-strategy',
    'target-group-size',
    'max-in-memory-length',
    'max-in-memory-bytes',
  ],
  quorum: [...STREAM_KEYS, 'max-priority', 'queue-mode', 'queue-master-locator', 'ha-mode'],
}

/** The definitions that apply to a queue. The broker says so too, but seconds late, and not at all with metrics off. */
export function policiesOn(row: QueueRow, policies: Policies): Keys[] {
  const kinds = ['all', 'queues', row.type === 'stream' ? 'streams' : `${row.type}_queues`]
  const foreign = FOREIGN_KEYS[row.type ?? 'classic'] ?? []
  return policies.flatMap((all) =>
    all
      .filter(({ vhost, pattern, ...rest }) => {
        return vhost === row.vhost && kinds.includes(rest['apply-to']) && matches(pattern, row.name)
      })
      .filter(({ definition }) => !foreign.some((key) => key in definition))
      .sort((a, b) => b.priority - a.priority)
      .slice(0, 1)
      .map((policy) => policy.definition),
  )
}

/** Of two limits the lower holds. For the rest, an argument wins over a policy. */
export function definitionOf(row: QueueRow, policies: Keys[]): Definition {
  function given(key: string): unknown[] {
    return [row.arguments?.[`x-${key}`], ...policies.map((policy) => policy[key])]
  }
  function numbers(key: string): number[] {
    return given(key).filter((value) => typeof value === 'number')
  }
  function lowest(key: string): number | null {
    const limits = numbers(key)
    return limits.length > 0 ? Math.min(...limits) : null
  }
  function texts(key: string): string[] {
    return given(key).filter((value) => typeof value === 'string')
  }

  const type = row.type ?? 'classic'
  const [exchange] = texts('dead-letter-exchange')
  const [routingKey = null] = texts('dead-letter-routing-key')
  // For a quorum queue's overflow it is the policy that wins.
  const overflow = texts('overflow').at(type === 'quorum' ? -1 : 0)
  // A stream's limits are its retention, and it never dead-letters.
  const isQueue = type !== 'stream'
  return {
    vhost: row.vhost,
    name: row.name,
    type,
    exclusive: row.exclusive === true,
    autoDelete: row.auto_delete === true,
    expires: lowest('expires') !== null,
    singleActiveConsumer: row.arguments?.['x-single-active-consumer'] === true,
    prioritised: type === 'classic' && (lowest('max-priority') ?? 0) > 0,
    deadLetter: isQueue && exchange !== undefined ? { exchange, routingKey } : null,
    messageTtlMs: isQueue ? lowest('message-ttl') : null,
    maxLength: isQueue ? lowest('max-length') : null,
    maxBytes: isQueue ? lowest('max-length-bytes') : null,
    dropsHead: overflow !== 'reject-publish' && (overflow !== 'reject-publish-dlx' || type === 'quorum'),
    deliveryLimits: numbers('delivery-limit'),
    consumerTimeoutMs: lowest('consumer-timeout'),
  }
}

/** How many more messages of this size fit. Only ready messages count toward a limit. */
export function roomIn({ maxLength, maxBytes }: Definition, ready: number, messageBytes: number): number {
  const fitting = Math.floor((maxBytes ?? Infinity) / Math.max(1, messageBytes))
  return Math.max(0, Math.min(maxLength ?? Infinity, fitting) - ready)
}

function matches(pattern: string, name: string): boolean {
  try {
    return new RegExp(pattern).test(name)
  } catch {
    // The broker's dialect is wider. What it reports of the queue covers such a policy.
    return false
  }
}
