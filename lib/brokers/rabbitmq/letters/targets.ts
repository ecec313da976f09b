import { setTimeout as sleep } from 'node:timers/promises'
import type { Message, Target } from '../../../dead-letters/message.ts'
import { BrokerError } from '../../broker.ts'
import { brokerRefusal, refusal } from '../client/amqp.ts'
import { roomIn } from '../definition.ts'
import { keyOf } from '../queue-row.ts'
import type { RawMessage } from '../wire/raw-frames.ts'
import { rawMessage } from './letter.ts'
import type { Outlet } from './outlet.ts'
import { fetchQueueFacts, type QueueFacts } from './queue-facts.ts'
import { type Cluster, type Session, withSession } from './session.ts'
import { queueAddress } from './survey.ts'

/** How long a full queue gets to make room, and the most that one batch waits in all. */
const ROOM_TIMEOUT_MS = 5000
const MAX_WAIT_MS = 60_000
/** Filled to the brim, a queue would drop or refuse the next live message. */
const SHARE_LEFT_FREE = 0.1

export interface Sending {
  vhost: string
  queue: string
  message: Message
}

/** After one failure a queue gets nothing more in this pass, so that later messages do not overtake earlier ones. */
type Route = { failure: string } | OpenRoute

interface OpenRoute {
  failure: string | null
  facts: QueueFacts
  outlet: Outlet
  /** A queue with a limit gets one batch at a time, so that its room can be counted. */
  free: Promise<void>
}

/** For each message, null once its queue has it, or else why it has not. */
export type Send = (sendings: Sending[]) => Promise<Map<Sending, string | null>>

/** Sends messages that come from no DLQ. Throws unless all have arrived. */
export function sendMessages(
  cluster: Cluster,
  letters: { target: Target; message: Message }[],
  signal: AbortSignal,
): Promise<void> {
  return withSession(cluster, { signal, patienceMs: MAX_WAIT_MS }, async (session) => {
    const results = await sender(session)(letters.map(({ target, message }) => ({ ...queueAddress(target), message })))
    const failure = results.values().find(Boolean)
    if (failure) throw refusal(failure)
  })
}

export function sender(session: Session): Send {
  const { api, signal } = session
  const routes = new Map<string, Route>()
  let opened = Promise.resolve()

  async function openRoute({ vhost, queue }: Sending): Promise<Route> {
    try {
      const facts = await fetchQueueFacts(api, vhost, queue, signal)
      if (!facts) return { failure: `There is no queue ${queue} in the vhost ${vhost}.` }
      if (facts.outage) return { failure: `The queue ${queue} cannot take messages. ${facts.outage}` }
      return { failure: null, facts, free: Promise.resolve(), outlet: await session.outletTo(vhost, queue) }
    } catch (error) {
      if (error instanceof BrokerError && error.problem.code === 'permission') return { failure: error.message }
      return { failure: refusalIn(error) }
    }
  }

  async function openRoutes(groups: Map<string, Sending[]>): Promise<void> {
    for (const [key, [first]] of groups) if (first && !routes.has(key)) routes.set(key, await openRoute(first))
  }

  return async (sendings: Sending[]): Promise<Map<Sending, string | null>> => {
    const groups = Map.groupBy(sendings, ({ vhost, queue }) => keyOf(vhost, queue))
    // Calls may overlap, and a later one must not get ahead.
    opened = opened.then(() => openRoutes(groups))
    await opened
    const results = new Map<Sending, string | null>()

    async function sendGroup(route: Route, group: Sending[]): Promise<void> {
      if ('outlet' in route) {
        const sent = route.free.then(() => sendAlong(route, group, session, results))
        if (roomIn(route.facts.definition, 0, 1) < Infinity) route.free = sent
        await sent
      }
      for (const sending of group) if (!results.has(sending)) results.set(sending, route.failure)
    }

    await Promise.all([...groups].map(([key, group]) => sendGroup(routes.get(key) as Route, group)))
    return results
  }
}

async function sendAlong(
  route: OpenRoute,
  group: Sending[],
  { publisher, patienceMs }: Session,
  results: Map<Sending, string | null>,
): Promise<void> {
  const waiting: { sending: Sending; raw: RawMessage }[] = []
  for (const sending of group) {
    try {
      const raw = rawMessage(sending.message, publisher)
      if (route.outlet.fits(raw)) waiting.push({ sending, raw })
      else results.set(sending, "Its headers are larger than the broker's frame_max.")
    } catch (error) {
      results.set(sending, `${(error as Error).message}.`)
    }
  }
  const largest = waiting.reduce((most, { raw }) => Math.max(most, raw.body.length + raw.properties.length), 0)
  // The batches that are held behind this one may each wait as long.
  const deadlineMs = performance.now() + Math.min(MAX_WAIT_MS, patienceMs / 2)
  while (waiting.length > 0 && route.failure === null) {
    const part = waiting.splice(0, await awaitRoom(route, largest, deadlineMs))
    const failures = await route.outlet.publish(part.map(({ raw }) => raw))
    for (const [index, { sending }] of part.entries()) results.set(sending, failures[index] ?? null)
    route.failure ??= failures.find(Boolean) ?? null
  }
}

/** A full queue confirms a message and drops its oldest, or takes a whole burst past its limit, so we count for it. */
async function awaitRoom(route: OpenRoute, messageBytes: number, deadlineMs: number): Promise<number> {
  const { definition, averageBytes } = route.facts
  const bytes = Math.max(messageBytes, averageBytes ?? 0)
  const capacity = roomIn(definition, 0, bytes)
  if (capacity === Infinity) return capacity
  const untilMs = Math.min(deadlineMs, performance.now() + ROOM_TIMEOUT_MS)
  try {
    do {
      const room = roomIn(definition, await route.outlet.ready(), bytes) - Math.floor(capacity * SHARE_LEFT_FREE)
      // Half at a time, as live publishers fill it too.
      if (room > 0) return Math.ceil(room / 2)
      await sleep(50)
    } while (performance.now() < untilMs)
    route.failure = `The queue ${definition.name} is at its length limit, where more would push out or refuse live messages.`
  } catch (error) {
    route.failure = refusalIn(error)
  }
  return 0
}

/** The broker's refusal fails these messages alone. Any other error ends the pass. */
function refusalIn(error: unknown): string {
  const refused = brokerRefusal(error)
  if (refused === null) throw error
  return refused
}
