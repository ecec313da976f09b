import type { ApiProblem, Route, RouteInput, RouteOutput } from './published.ts'

export class ApiError extends Error {
  readonly problem: ApiProblem

  constructor(problem: ApiProblem) {
    super(problem.detail)
    this.problem = problem
  }
}

export interface ClientOptions {
  /** Empty in the browser. */
  baseUrl?: string
  token?: string
  signal?: AbortSignal
}

/** Calls the HTTP API by its route, such as `api('GET /flows/{id}', { id })`. For the browser and the CLI alike. */
export async function api<Key extends Route>(
  route: Key,
  input: RouteInput<Key>,
  options?: ClientOptions,
): Promise<RouteOutput<Key>> {
  return (await request(route, input, options)).json()
}

/** The same call with its body unread, for a download. */
export async function request<Key extends Route>(
  route: Key,
  input: RouteInput<Key>,
  { baseUrl = '', token, signal }: ClientOptions = {},
): Promise<Response> {
  const [method = 'GET', template = ''] = route.split(' ')
  const rest: Record<string, unknown> = { ...input }
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = encodeURIComponent(String(rest[name]))
    delete rest[name]
    return value
  })
  const given = Object.entries(rest).filter(([, value]) => value !== undefined && value !== null)
  const inQuery = method === 'GET' || method === 'DELETE'
  const query =
    inQuery && given.length ? `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}` : ''
  const response = await fetch(`${baseUrl}/api/v1${path}${query}`, {
    method,
    signal,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(!inQuery && { 'content-type': 'application/json' }),
    },
    body: inQuery ? undefined : JSON.stringify(rest),
  })
  if (response.ok) return response
  const { status, statusText: title } = response
  // A proxy in front of Lagwise answers with a page of its own.
  const fromProxy: ApiProblem = {
    type: 'about:blank',
    title,
    status,
    code: 'unavailable',
    detail: `The server answered ${status}.`,
  }
  throw new ApiError(response.headers.get('content-type')?.includes('problem+json') ? await response.json() : fromProxy)
}
