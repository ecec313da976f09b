import { STATUS_CODES } from 'node:http'
import { unescape as decode } from 'node:querystring'
import { networkProblem } from '../brokers/network-problem.ts'
import { type Outcome, SEND_TIMEOUT_MS } from './channel.ts'

export function hostOf(url: string): string {
  return new URL(url).host
}

export function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {}
}

export async function postJson(
  address: string,
  body: string,
  signal: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Outcome> {
  const url = new URL(address)
  const login = url.username || url.password ? `${decode(url.username)}:${decode(url.password)}` : null
  url.username = ''
  url.password = ''
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        'user-agent': 'Lagwise',
        ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
        ...headers,
      },
      // Following one would hand the alert, and its credentials, to an address that no admin chose.
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(SEND_TIMEOUT_MS)]),
    })
    const text = await beginningOf(response)
    return classify(statusOf(response, text), response.headers, errorCodeIn(text, address), url.host)
  } catch (error) {
    return unreachable(error, url.host)
  }
}

/** The error's own words are left out, as they may quote the URL. */
export function unreachable(error: unknown, host: string): Outcome {
  return { result: 'retry', detail: networkProblem(error, host)?.message ?? `${host} could not be reached.` }
}

async function beginningOf(response: Response): Promise<string> {
  const reader = response.body?.getReader()
  const first = await reader?.read().catch(() => undefined)
  await reader?.cancel().catch(() => {})
  return new TextDecoder().decode(first?.value).trim()
}

/** Teams' older connectors answer 200 whatever happened, and name the real status in the body. */
function statusOf({ ok, status }: Response, text: string): number {
  const [failure, real = 502] = /^Webhook message delivery failed(?:.{0,99}? HTTP error ([45]\d\d))?/.exec(text) ?? []
  return ok && failure ? Number(real) : status
}

/** Only a bare code such as Slack's `no_service` is kept: a longer reply may echo the URL or a key. */
function errorCodeIn(text: string, address: string): string | null {
  return /^[a-z]+(_[a-z]+){1,5}$/.test(text) && !address.includes(text) ? text : null
}

function classify(status: number, headers: Headers, code: string | null, host: string): Outcome {
  const answer = `${host} answered ${status} ${STATUS_CODES[status] ?? ''}`.trim() + (code ? ` (${code}).` : '.')
  if (status < 300) return { result: 'sent', detail: answer }
  if (status < 400) return { result: 'failed', detail: `${answer} Redirects are not followed: give the final URL.` }
  if (status < 500 && status !== 408 && status !== 429) return { result: 'failed', detail: answer }
  return {
    result: 'retry',
    detail: answer,
    pauseMs: retryAfterMs(headers.get('retry-after')) ?? (status === 429 ? 0 : undefined),
  }
}

function retryAfterMs(header: string | null): number | null {
  if (!header) return null
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return Number.isNaN(ms) ? null : Math.max(0, ms)
}
