import type { ChannelModel } from 'amqplib'
import type { DlqAddress, Target } from '../../dead-letters/message.ts'
import { BrokerError } from '../broker.ts'
import { brokerWords, closeQuietly, connectAmqp } from './amqp.ts'
import { fetchAlarm, fetchOverview, orNull } from './cluster.ts'
import { type Intake, openIntake, settlesWithin } from './intake.ts'
import type { Management } from './management.ts'
import { type Outlet, openOutlet } from './outlet.ts'
import { fetchQueueFacts, type QueueFacts } from './queue-facts.ts'
import { type ReadingPlan, readingPlan } from './reading-plan.ts'
import type { RabbitmqSettings } from './settings.ts'
import type { Visitor, WalkEnd } from './walk.ts'
import { walkByRotation } from './walk-by-rotation.ts'
import { walkInPlace } from './walk-in-place.ts'

/** After an abort, the time that the batch in hand gets to finish. Cutting it off would duplicate it. */
const GRACE_MS = 5000

export interface Cluster {
  api: Management
  settings: RabbitmqSettings
}

export interface PassOptions {
  allowRotation: boolean
  signal: AbortSignal
  allowance(): Promise<number>
}

/** One scan or re-drive's hold on a DLQ. */
export interface Pass {
  queue: QueueFacts
  plan: ReadingPlan
  intake: Intake
  /** The only user-id that the broker accepts from us; null if it accepts any. */
  publisher: string | null
  outletTo(vhost: string, queue: string): Promise<Outlet>
  walk(mode: 'in-place' | 'rotation', visitor: Visitor): Promise<WalkEnd>
}

export function queueAddress(address: DlqAddress | Target): { vhost: string; queue: string } {
  if ('queue' in address) return address
  throw refusal(`${address.topic} is a Kafka topic, and this source is a RabbitMQ cluster.`)
}

export async function planReading(
  api: Management,
  dlq: DlqAddress,
  signal: AbortSignal,
): Promise<{ queue: QueueFacts; plan: ReadingPlan }> {
  const { vhost, queue: name } = queueAddress(dlq)
  const [queue, { version }, alarm, nodes] = await Promise.all([
    fetchQueueFacts(api, vhost, name, signal),
    fetchOverview(api, signal),
    fetchAlarm(api, signal),
    orNull(api.list<{ mem_used?: number; mem_limit?: number }>(['nodes'], { columns: 'mem_used,mem_limit' }, signal)),
  ])
  if (!queue) throw refusal(`There is no queue ${name} in the vhost ${vhost}.`)
  const spare = (nodes ?? []).flatMap(({ mem_used: used, mem_limit: limit }) => (used && limit ? [limit - used] : []))
  const spareMemoryBytes = spare.length > 0 ? Math.min(...spare) : null
  return { queue, plan: readingPlan(queue, { version, alarm, spareMemoryBytes }) }
}

/** Refuses before it takes anything, and leaves nothing held or open however `use` ends. */
export async function withPass<Result>(
  { api, settings }: Cluster,
  dlq: DlqAddress,
  options: PassOptions,
  use: (pass: Pass) => Promise<Result>,
): Promise<Result> {
  const { signal } = options
  const { queue, plan } = await planReading(api, dlq, signal)
  if (plan.mode === 'refused') throw refusal(plan.reason)
  if (plan.mode === 'rotation' && !options.allowRotation) throw refusal(`${plan.reason} That needs your consent.`)
  const user = await api.find<{ tags: string[] | string }>(['whoami'], {}, signal)
  const publisher = String(user?.tags).split(',').includes('impersonator') ? null : settings.username
  const { vhost, name } = queue.definition

  const cut = new AbortController()
  const cutSoon = (): void => void setTimeout(() => cut.abort(), GRACE_MS).unref()
  signal.addEventListener('abort', cutSoon)
  const connections: ChannelModel[] = []
  const publishing = new Map<string, ChannelModel>()
  let intake: Intake | undefined

  async function connect(to: string): Promise<ChannelModel> {
    const connection = await connectAmqp(settings, to, cut.signal)
    connections.push(connection)
    return connection
  }

  // On connections of their own, because an alarm stops the broker reading from one that publishes, acks included.
  async function outletTo(toVhost: string, toQueue: string): Promise<Outlet> {
    const connection = publishing.get(toVhost) ?? (await connect(toVhost))
    publishing.set(toVhost, connection)
    return openOutlet(connection, toQueue, plan.holdMs)
  }

  async function allowance(): Promise<number> {
    signal.throwIfAborted()
    const allowed = await options.allowance()
    signal.throwIfAborted()
    return Math.floor(allowed)
  }

  try {
    const opened = await openIntake(await connect(vhost), queue.definition)
    intake = opened
    const walk = async (mode: 'in-place' | 'rotation', visitor: Visitor): Promise<WalkEnd> => {
      const common = { queue, plan, intake: opened, visitor, allowance }
      if (mode === 'in-place') return walkInPlace(common)
      return walkByRotation(common, { outlet: await outletTo(vhost, name), publisher })
    }
    return await use({ queue, plan, intake, publisher, outletTo, walk })
  } catch (error) {
    // So that the acks already sent are not lost with the connection.
    if (intake) await settlesWithin(intake.release(), GRACE_MS)
    signal.throwIfAborted()
    throw explained(error, name)
  } finally {
    signal.removeEventListener('abort', cutSoon)
    await settlesWithin(Promise.all(connections.map(closeQuietly)), GRACE_MS)
    cut.abort()
  }
}

/** The broker closed a channel with a reason. */
export function isBrokerReply(error: unknown): boolean {
  return typeof (error as { code?: unknown }).code === 'number'
}

export function rightsHint(error: unknown): string {
  if ((error as { code?: unknown }).code !== 403) return ''
  return ' The user needs read on the DLQ, write on each queue that it publishes to, and all three rights on ^lagwise\\.'
}

function explained(error: unknown, queue: string): unknown {
  if (isBrokerReply(error)) return refusal(`The broker refused: ${brokerWords(error)}.${rightsHint(error)}`)
  const lost =
    error instanceof Error && /^(Channel (closed|ended)|Connection closed|The channel is)/.test(error.message)
  return lost
    ? refusal(`The connection was lost while reading ${queue}. What was not confirmed is still in it.`)
    : error
}

function refusal(message: string): BrokerError {
  return new BrokerError({ code: 'unavailable', message, fix: '' })
}
