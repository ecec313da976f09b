import { connect, type Options } from 'amqplib'
import { onTestFinished } from 'vitest'
import type { RabbitmqAccess } from '../../dev/brokers/rabbitmq.ts'
import type { Outcome, Redrive, Scan } from '../../lib/brokers/dead-letter-access.ts'
import { openRabbitmq } from '../../lib/brokers/rabbitmq/open.ts'
import { rabbitmqSettings } from '../../lib/brokers/rabbitmq/settings.ts'
import type { DeadLetter } from '../../lib/dead-letters/message.ts'
import { createVhost, rabbitmq, uniqueName } from './brokers.ts'

export const QUORUM = { 'x-queue-type': 'quorum' }
export const NEVER = new AbortController().signal
/** Makes a private broker's figures show sooner. */
export const QUICK_STATISTICS = 'collect_statistics_interval = 500'

export function numbered(count: number, from = 0) {
  return Array.from({ length: count }, (_, index) => `m${from + index}`)
}

export function bodiesOf(letters: DeadLetter[]) {
  return letters.map((letter) => String(letter.message.body))
}

/** The adapter, closed when the test ends. */
export function openAdapter(settings: object, vhost?: string) {
  const { managementUrl, amqpUrl, username, password, tls } = settings as Record<string, unknown>
  const adapter = openRabbitmq(rabbitmqSettings.parse({ managementUrl, amqpUrl, username, password, tls }), {
    admits: (address) => vhost === undefined || ('vhost' in address && address.vhost === vhost),
  })
  onTestFinished(() => adapter.close())
  return adapter
}

export async function manage(broker: RabbitmqAccess, method: string, path: string[], body?: object) {
  const reply = await fetch(`${broker.managementUrl}/api/${path.map(encodeURIComponent).join('/')}`, {
    method,
    headers: {
      authorization: `Basic ${btoa(`${broker.username}:${broker.password}`)}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify(body),
  })
  const text = await reply.text()
  if (!reply.ok) throw new Error(`${method} ${path.join('/')}: ${reply.status} ${text}`)
  return text ? JSON.parse(text) : null
}

/** A vhost of the test's own, an application's channel on it, and the adapter watching it. */
export async function workspace(broker: RabbitmqAccess = rabbitmq(), name = uniqueName('rabbit')) {
  const { amqpUrl, remove } = await createVhost(name, broker)
  const connection = (await connect(amqpUrl, { noDelay: true })).on('error', () => {})
  const channel = await connection.createConfirmChannel()
  onTestFinished(async () => {
    await connection.close().catch(() => {})
    await remove()
  })
  const adapter = openAdapter(broker, name)
  const at = (queue: string) => ({ vhost: name, queue })
  const ready = async (queue: string) => (await channel.checkQueue(queue)).messageCount

  async function publish(queue: string, bodies: (string | Buffer)[], options?: Options.Publish) {
    for (const body of bodies) channel.sendToQueue(queue, Buffer.from(body), { persistent: true, ...options })
    await channel.waitForConfirms()
  }

  async function declare(queue: string, args: object = {}, bodies: (string | Buffer)[] = []) {
    await channel.assertQueue(queue, { arguments: args })
    await publish(queue, bodies)
  }

  /** Takes everything, in the order in which a consumer gets it. */
  async function drain(queue: string) {
    const count = await ready(queue)
    const messages: import('amqplib').Message[] = []
    if (count === 0) return messages
    const all = Promise.withResolvers<void>()
    const { consumerTag } = await channel.consume(
      queue,
      (message) => messages.push(message!) === count && all.resolve(),
      { noAck: true },
    )
    await all.promise
    await channel.cancel(consumerTag)
    return messages
  }

  async function scan(queue: string, options: Partial<Scan> = {}, using = adapter) {
    const letters: DeadLetter[] = []
    const { partial } = await using.deadLetters.scan(at(queue), {
      jobId: 'job',
      allowRotation: false,
      signal: NEVER,
      cursor: null,
      allowance: async () => 1000,
      keep: async (batch) => void letters.push(...batch),
      ...options,
    })
    return { letters, partial }
  }

  /** A job that remembers its outcomes, and so can be run again as the worker would. A letter's id is its index. */
  function job(queue: string, letters: DeadLetter[], target: string) {
    const outcomes = new Map<number, Outcome>()
    const isPending = (id: number) => (outcomes.get(id)?.result ?? 'confirmed') === 'confirmed'
    const record = async (batch: Outcome[]) => {
      for (const outcome of batch) outcomes.set(outcome.id, outcome)
    }
    const run = (options: Partial<Redrive> = {}, using = adapter) =>
      using.deadLetters.redrive(at(queue), {
        jobId: 'job',
        allowRotation: false,
        signal: NEVER,
        allowance: async () => 1000,
        async *pending() {
          yield letters.map(({ ref }, id) => ({ id, ref })).filter(({ id }) => isPending(id))
        },
        prepare: ({ message }) => ({ target: at(target), message }),
        record,
        ...options,
      })
    const tally = () => {
      const groups = Map.groupBy(outcomes.values(), (outcome) => outcome.result)
      return Object.fromEntries([...groups].map(([result, group]) => [result, group.length]))
    }
    return { run, record, outcomes, tally }
  }

  /** A user with this tag and these rights on the vhost, and the settings that sign in as it. */
  async function user(tags: string, rights: Record<'configure' | 'write' | 'read', string> | null) {
    const username = uniqueName('user')
    const password = 'p@ss/wörd:%41'
    await manage(broker, 'PUT', ['users', username], { password, tags })
    onTestFinished(() => manage(broker, 'DELETE', ['users', username]))
    if (rights) await manage(broker, 'PUT', ['permissions', name, username], rights)
    return { ...broker, username, password }
  }

  async function poll() {
    const observation = await adapter.poll(NEVER)
    const queueOf = (address: object) => (address as { queue: string }).queue
    return {
      ...observation,
      flow: Object.fromEntries(observation.flows.map((flow) => [queueOf(flow.address), flow])) as Record<string, any>,
      dlq: Object.fromEntries(observation.dlqs.map((dlq) => [queueOf(dlq.address), dlq])),
    }
  }

  return {
    ...{ broker, vhost: name, amqpUrl, connection, channel, adapter },
    ...{ at, ready, publish, declare, drain, scan, job, user, poll },
    contents: async (queue: string) => (await drain(queue)).map((message) => String(message.content)),
    policy: (pattern: string, definition: object) =>
      manage(broker, 'PUT', ['policies', name, uniqueName('policy')], { pattern, definition, 'apply-to': 'queues' }),
  }
}

export type Workspace = Awaited<ReturnType<typeof workspace>>
