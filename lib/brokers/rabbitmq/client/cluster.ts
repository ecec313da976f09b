import { BrokerError, type Problem } from '../../broker.ts'
import type { ExchangeRow } from '../routing.ts'
import { type Management, notManagement } from './management.ts'

export interface Overview {
  version: string
  /** Set when the broker keeps no counters, so that only depths can be read. */
  metricsOff: Problem | null
}

export interface Visibility {
  exchanges: ExchangeRow[]
  visible: Set<string>
  /** The vhosts that exist but whose queues the user may not list. */
  hidden: Set<string>
}

const GRANT = "rabbitmqctl set_permissions -p VHOST USER '^$' '^$' '^$'"

export async function fetchOverview(api: Management, signal: AbortSignal): Promise<Overview> {
  const columns = 'rabbitmq_version,disable_stats,rates_mode'
  const overview = await api.find<{ rabbitmq_version?: string; disable_stats?: boolean; rates_mode?: string }>(
    ['overview'],
    { columns },
    signal,
  )
  if (typeof overview?.rabbitmq_version !== 'string') throw new BrokerError(notManagement(api.url))
  const fix = overview.disable_stats
    ? 'Set management_agent.disable_metrics_collector and management.disable_stats to false in rabbitmq.conf, ' +
      'permit the feature management_metrics_collection if it is denied, and restart the nodes.'
    : overview.rates_mode === 'none' && 'Set management.rates_mode = basic in rabbitmq.conf, and restart the nodes.'
  const message = "The broker's message counters are switched off, so Lagwise sees depths but no rates."
  return { version: overview.rabbitmq_version, metricsOff: fix ? { code: 'metrics-off', message, fix } : null }
}

/** A user without permissions gets an empty list of queues and no error. But every vhost has exchanges. */
export async function fetchVisibility(api: Management, signal: AbortSignal): Promise<Visibility> {
  const [exchanges, vhosts] = await Promise.all([
    api.list<ExchangeRow>(['exchanges'], { columns: 'vhost,name,type', disable_stats: 'true' }, signal),
    api.list<{ name: string }>(['vhosts'], { disable_stats: 'true' }, signal),
  ])
  const visible = new Set(exchanges.map((exchange) => exchange.vhost))
  if (visible.size === 0) {
    throw new BrokerError({
      code: 'permission',
      message: 'The user can see no vhost, and so no queue.',
      fix: `Give it a permission entry on each vhost to watch. An empty one is enough: ${GRANT}`,
    })
  }
  return { exchanges, visible, hidden: new Set(vhosts.map(({ name }) => name).filter((name) => !visible.has(name))) }
}

export function hiddenVhosts(names: string[]): Problem {
  const listed = names.length > 5 ? `${names.slice(0, 5).join(', ')} and ${names.length - 5} more` : names.join(', ')
  return {
    code: 'permission',
    message: `The user has no permission entry on these vhosts, so their queues are not watched: ${listed}.`,
    fix: `An empty entry is enough: ${GRANT}`,
  }
}

/** The alarm that blocks publishers on every node, such as "memory on rabbit@a". */
export async function fetchAlarm(api: Management, signal: AbortSignal): Promise<string | undefined> {
  type Reply = { alarms?: { resource: string; node: string }[] }
  const reply = await api.find<Reply>(['health', 'checks', 'alarms'], {}, signal)
  const blocking = (reply?.alarms ?? []).filter(({ resource }) => !/descriptor/.test(resource))
  return blocking.map(({ resource, node }) => `${resource} on ${node}`).join(', ') || undefined
}

/** For facts that only add to what is known: a broker that will not give them fails nothing. */
export function orNull<Value>(asked: Promise<Value>): Promise<Value | null> {
  return asked.catch((error: unknown) => {
    if (error instanceof BrokerError) return null
    throw error
  })
}
