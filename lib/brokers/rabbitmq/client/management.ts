import { Agent } from 'undici'
import { BrokerError, type Problem } from '../../broker.ts'
import { networkProblem } from '../../network-problem.ts'
import type { RabbitmqSettings } from '../settings.ts'

/** Short, so that a dead node leaves time to ask the next one. */
const CONNECT_TIMEOUT_MS = 5000
const REPLY_TIMEOUT_MS = 60_000
/** About a million queues' worth. */
const MAX_REPLY_BYTES = 256 * 1024 * 1024

export type Query = Record<string, string>

/** The management HTTP API of one cluster. It only reads. Every failure is a `BrokerError`. */
export interface Management {
  /** Null when there is no such thing. */
  find<Body>(path: string[], query: Query, signal: AbortSignal): Promise<Body | null>
  list<Row>(path: string[], query: Query, signal: AbortSignal): Promise<Row[]>
  /** The URL of the node that answered last, or is to be asked next. */
  readonly url: string
  readonly requests: number
  /** How far the broker's clock is ahead of ours, where that is more than its whole-second Date header can hide. */
  readonly clockAheadMs: number
  close(): Promise<void>
}

export function openManagement(settings: RabbitmqSettings): Management {
  const urls = settings.managementUrl
  const agent = new Agent({
    connect: { ...settings.tls, timeout: CONNECT_TIMEOUT_MS },
    connections: 4,
    headersTimeout: REPLY_TIMEOUT_MS,
    bodyTimeout: REPLY_TIMEOUT_MS,
    maxResponseSize: MAX_REPLY_BYTES,
  })
  const authorization = `Basic ${Buffer.from(`${settings.username}:${settings.password}`).toString('base64')}`
  let preferred = 0
  let requests = 0
  let clockAheadMs = 0

  async function askNode(url: string, path: string, signal: AbortSignal): Promise<unknown> {
    const { origin } = new URL(url)
    requests++
    // The dispatcher follows no redirect, so the password goes to the configured address alone.
    const reply = await agent.request({
      origin,
      path: url.slice(origin.length) + path,
      method: 'GET',
      headers: { authorization, accept: 'application/json' },
      signal,
    })
    const aheadMs = Date.parse(String(reply.headers.date)) - Date.now()
    clockAheadMs = Math.abs(aheadMs) > 5000 ? aheadMs : 0
    return readReply(url, settings.username, reply.statusCode, await reply.body.text())
  }

  async function find<Body>(path: string[], query: Query, signal: AbortSignal): Promise<Body | null> {
    const fullPath = `/api/${path.map(encodeURIComponent).join('/')}?${new URLSearchParams(query)}`
    const first = preferred
    const problems: Problem[] = []
    for (const step of urls.keys()) {
      const index = (first + step) % urls.length
      const url = urls[index] ?? ''
      try {
        const body = await askNode(url, fullPath, signal)
        preferred = index
        return body as Body | null
      } catch (error) {
        const problem = problemOf(signal.aborted ? signal.reason : error, url)
        // Every node would say the same.
        if (problem.code === 'credentials' || problem.code === 'permission') throw new BrokerError(problem)
        problems.push(problem)
        // Also when time ran out, so that the next call does not start with the node that hung.
        preferred = (index + 1) % urls.length
        if (signal.aborted) break
      }
    }
    throw new BrokerError(together(problems))
  }

  return {
    find,
    async list<Row>(path: string[], query: Query, signal: AbortSignal): Promise<Row[]> {
      const rows = await find<Row[]>(path, query, signal)
      if (!Array.isArray(rows)) throw new BrokerError(notManagement(this.url))
      return rows
    },
    get url(): string {
      return urls[preferred] ?? ''
    },
    get requests(): number {
      return requests
    },
    get clockAheadMs(): number {
      return clockAheadMs
    },
    close: (): Promise<void> => agent.destroy(),
  }
}

/** One problem for several nodes that were tried in turn. */
export function together(problems: Problem[]): Problem {
  const [first = unavailable('No address is set.')] = problems
  return { ...first, message: problems.map((problem) => problem.message).join(' ') }
}

export function notManagement(url: string): Problem {
  return {
    code: 'wrong-service',
    message: `${url} is not RabbitMQ's management API.`,
    fix: 'Use the address of the management UI (port 15672, or 15671 with TLS), with its path prefix if it has one.',
  }
}

function problemOf(error: unknown, url: string): Problem {
  if (error instanceof BrokerError) return error.problem
  if ((error as Error).name === 'HTTPParserError') return notManagement(url)
  return networkProblem(error, url) ?? unavailable(`${url} could not be read: ${(error as Error).message}`)
}

/** No reply is ever quoted: the URL may lead to something that is not ours to show. */
function readReply(url: string, username: string, status: number, text: string): unknown {
  const body = parsed(text)
  // A health check that finds something says so with a 503.
  if (body && (status === 200 || (status === 503 && body.status === 'failed'))) return body
  if (status === 404) return null
  if (status === 401 || status === 403) throw new BrokerError(refusal(username, String(body?.reason)))
  if (status >= 500 || status === 429) throw new BrokerError(unavailable(`${url} answered with status ${status}.`))
  if (status < 300 || status >= 400) throw new BrokerError(notManagement(url))
  throw new BrokerError({
    code: 'wrong-service',
    message: `${url} answered with a redirect, which Lagwise does not follow.`,
    fix: 'Give the address that it leads to: check http against https, and the path prefix.',
  })
}

function parsed(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text)
  } catch {
    return null
  }
}

function refusal(username: string, reason: string): Problem {
  if (/^Not \w+ user/i.test(reason)) {
    return {
      code: 'permission',
      message: `The user "${username}" lacks the tag that the management API asks for.`,
      fix: 'Add the "monitoring" tag to the user, under Admin in the management UI or with rabbitmqctl set_user_tags.',
    }
  }
  if (/access virtual host/i.test(reason)) {
    return {
      code: 'permission',
      message: `The user "${username}" has no permissions on that vhost.`,
      fix: 'Grant them under Admin in the management UI, or with rabbitmqctl set_permissions.',
    }
  }
  if (/basic auth disabled/i.test(reason)) {
    return {
      code: 'credentials',
      message: 'The management API takes no passwords, and Lagwise has no other way to sign in to it.',
      fix: 'Set management.disable_basic_auth = false in rabbitmq.conf.',
    }
  }
  const localOnly = /localhost/i.test(reason)
  return {
    code: 'credentials',
    message: localOnly
      ? `The user "${username}" may sign in from the broker's own machine only.`
      : `RabbitMQ refused the password of the user "${username}".`,
    fix: localOnly ? 'Create a user for Lagwise, with the "monitoring" tag.' : 'Check the username and password.',
  }
}

function unavailable(message: string): Problem {
  return { code: 'unavailable', message, fix: 'Check that the node is running, and look at its log.' }
}
