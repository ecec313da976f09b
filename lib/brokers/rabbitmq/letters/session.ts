import type { ChannelModel } from 'amqplib'
import { closeQuietly, connectAmqp, explained } from '../client/amqp.ts'
import type { Management } from '../client/management.ts'
import type { RabbitmqSettings } from '../settings.ts'
import { type Outlet, openOutlet } from './outlet.ts'
import { settlesWithin } from './settles-within.ts'

/** After an abort, the time that the batch in hand gets to finish. Cutting it off would duplicate it. */
export const GRACE_MS = 5000

export interface Cluster {
  api: Management
  settings: RabbitmqSettings
  /** The DLQs that a pass is reading now, by `keyOf`. */
  holding: Map<string, { held: number }>
}

/** The AMQP connections of one piece of work. */
export interface Session {
  api: Management
  signal: AbortSignal
  /** The longest wait for a confirm, or for room in a queue. */
  patienceMs: number
  /** The only user-id that the broker accepts from us; null if it accepts any. */
  publisher: string | null
  connect(vhost: string): Promise<ChannelModel>
  outletTo(vhost: string, queue: string): Promise<Outlet>
}

/** Leaves no connection open, however `use` ends. */
export async function withSession<Result>(
  { api, settings }: Cluster,
  { signal, patienceMs }: Pick<Session, 'signal' | 'patienceMs'>,
  use: (session: Session) => Promise<Result>,
): Promise<Result> {
  const user = await api.find<{ tags: string[] | string }>(['whoami'], {}, signal)
  const publisher = String(user?.tags).split(',').includes('impersonator') ? null : settings.username
  const cut = new AbortController()
  const cutSoon = (): void => void setTimeout(() => cut.abort(), GRACE_MS).unref()
  const connections: ChannelModel[] = []
  const publishing = new Map<string, ChannelModel>()

  async function connect(vhost: string): Promise<ChannelModel> {
    const connection = await connectAmqp(settings, vhost, cut.signal)
    connections.push(connection)
    return connection
  }

  // On connections of their own, because an alarm stops the broker reading from one that publishes, acks included.
  async function outletTo(vhost: string, queue: string): Promise<Outlet> {
    const connection = publishing.get(vhost) ?? (await connect(vhost))
    publishing.set(vhost, connection)
    return openOutlet(connection, queue, patienceMs)
  }

  signal.addEventListener('abort', cutSoon)
  try {
    return await use({ api, signal, patienceMs, publisher, connect, outletTo })
  } catch (error) {
    signal.throwIfAborted()
    throw explained(error)
  } finally {
    signal.removeEventListener('abort', cutSoon)
    await settlesWithin(Promise.all(connections.map(closeQuietly)), GRACE_MS)
    cut.abort()
  }
}
