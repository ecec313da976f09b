import { addAbortListener } from 'node:events'
import { type ChannelModel, connect } from 'amqplib'
import { BrokerError, type Problem } from '../../broker.ts'
import { networkProblem } from '../../network-problem.ts'
import type { RabbitmqSettings } from '../settings.ts'
import { together } from './management.ts'

const CONNECT_TIMEOUT_MS = 10_000
/** The broker returns what a vanished worker held after two of these. */
const HEARTBEAT_SECONDS = 15
const ACCESS_REFUSED = 403

/** Connects to the first node that answers. `cut` destroys the socket, which fails whatever waits on it. */
export async function connectAmqp(settings: RabbitmqSettings, vhost: string, cut: AbortSignal): Promise<ChannelModel> {
  const problems: Problem[] = []
  for (const url of settings.amqpUrl) {
    const { protocol, hostname, port } = new URL(url)
    // Node leaves a socket's listener on its signal for good, which would keep every connection that a job has made.
    const own = new AbortController()
    const following = addAbortListener(cut, () => own.abort(cut.reason))
    const release = (): void => {
      following[Symbol.dispose]()
      // amqplib only half closes, and a silent peer never does the rest.
      own.abort()
    }
    const socket = {
      ...settings.tls,
      // Nagle's algorithm would add about 45 ms to every round trip.
      noDelay: true,
      timeout: CONNECT_TIMEOUT_MS,
      signal: own.signal,
      clientProperties: { connection_name: 'Lagwise' },
    }
    try {
      const connection = await connect(
        {
          protocol: protocol.slice(0, -1),
          hostname: hostname.replace(/^\[|\]$/g, ''),
          port: Number(port),
          username: settings.username,
          password: settings.password,
          vhost: encodeURIComponent(vhost),
          heartbeat: HEARTBEAT_SECONDS,
          // Whatever the broker allows, since a message's headers must fit in one frame.
          frameMax: 0,
        },
        socket,
      )
      connection.once('close', release)
      // A lost connection closes its channels, and they report it.
      return connection.on('error', () => {})
    } catch (error) {
      release()
      problems.push(problemOf(cut.aborted ? cut.reason : error, url, vhost))
      if (cut.aborted) break
    }
  }
  throw new BrokerError(together(problems))
}

/** Closing what the broker has already closed is no failure. */
export function closeQuietly(open: { close(): Promise<void> }): Promise<void> {
  return open.close().catch(() => {})
}

/** Why the broker closed a channel, in its own words. Null for any other error. */
export function brokerRefusal(error: unknown): string | null {
  const { code, message } = error as Error & { code?: unknown }
  const words = /with message "(.*)"$/s.exec(message)?.[1]
  if (typeof code !== 'number' || words === undefined) return null
  const rights = ' The user needs read on the DLQ, write on each queue that it sends to, and all rights on lagwise.to.*'
  return `The broker refused: ${words}.${code === ACCESS_REFUSED ? rights : ''}`
}

/** amqplib's errors in plain words. Others are left as they are. */
export function explained(error: unknown): unknown {
  if (!(error instanceof Error)) return error
  const refused = brokerRefusal(error)
  if (refused) return refusal(refused)
  const lost = /^(Channel (closed|ended)|Connection closed)/.test(error.message)
  return lost ? refusal('The connection to the broker was lost. What it had not confirmed is still in the DLQ.') : error
}

/** Ends a pass with a message that is shown as it is, and so includes any fix. */
export function refusal(message: string): BrokerError {
  return new BrokerError({ code: 'unavailable', message, fix: '' })
}

function problemOf(error: unknown, url: string, vhost: string): Problem {
  const { message } = error as Error
  if (message.includes('ACCESS-REFUSED')) {
    return {
      code: 'credentials',
      message: `${url} refused the username and password.`,
      fix: 'Check that amqpUrl and managementUrl lead to the same cluster.',
    }
  }
  if (message.includes('Expected ConnectionOpenOk')) {
    return {
      code: 'permission',
      message: `${url} would not open the vhost "${vhost}".`,
      fix: 'Check that the user has permissions on it, and that no connection limit has been reached.',
    }
  }
  return (
    networkProblem(error, url) ?? {
      code: 'wrong-service',
      message: `${url} did not answer as an AMQP 0-9-1 broker does.`,
      fix: 'Use the AMQP port: 5672 with amqp://, or 5671 with amqps://.',
    }
  )
}
