import { afterAll, expect, test } from 'vitest'
import { routes } from '../../../lib/api/routes.ts'
import { startInProcess } from '../../support/lagwise.ts'

const lagwise = await startInProcess({ worker: false })
afterAll(() => lagwise.stop())

const asAdmin = { authorization: `Bearer ${lagwise.token}` }
const person = { name: 'On call', email: 'On-Call@example.com', password: 'correct horse' }

function send(method: string, path: string, headers = {}, body?: object | string) {
  return fetch(lagwise.url + path, { method, headers, body: typeof body === 'object' ? JSON.stringify(body) : body })
}

const cookieOf = (response: Response) => ({ cookie: response.headers.getSetCookie()[0]!.split(';')[0]! })

test('everything but the health checks answers 401 before it validates', async () => {
  const calls = [
    ...Object.keys(routes).map((route) => route.replace(' ', ' /api/v1')),
    'GET /api/v1/openapi.json',
    'GET /api/v1/nope',
    'GET /metrics',
    'GET /',
  ]
  for (const [method, path] of calls.map((call) => call.split(' ') as [string, string])) {
    for (const headers of [{}, { authorization: 'Bearer wrong' }, { cookie: 'lagwise.session_token=wrong' }]) {
      const response = await send(method, `${path}?limit=no`, headers, method === 'GET' ? undefined : '{not json')
      expect([method, path, response.status, response.headers.get('content-type')]).toEqual([
        method,
        path,
        401,
        'application/problem+json',
      ])
    }
  }
  for (const path of ['/healthz', '/readyz']) expect((await send('GET', path)).status).toBe(200)
})

test('the setup link makes one admin, who can then sign in and out', async () => {
  const token = new URL(lagwise.setupLink!).searchParams.get('token')
  expect((await send('POST', '/api/auth/setup', {}, { ...person, token: 'guess' })).status).toBe(401)
  expect((await send('POST', '/api/auth/setup', {}, { ...person, token, password: 'short' })).status).toBe(400)
  const racing = await Promise.all([1, 2].map(() => send('POST', '/api/auth/setup', {}, { ...person, token })))
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 401])
  expect((await send('POST', '/api/auth/sign-up/email', {}, { ...person, email: 'other@example.com' })).status).toBe(
    401,
  )

  expect((await send('POST', '/api/auth/sign-in/email', {}, { ...person, password: 'wrong' })).status).toBe(401)
  const signedIn = await send('POST', '/api/auth/sign-in/email', {}, person)
  expect(signedIn.headers.getSetCookie()[0]).toMatch(/HttpOnly.*SameSite=Lax/)
  const session = cookieOf(signedIn)
  expect(await (await send('GET', '/api/v1/summary', session)).json()).toMatchObject({
    actor: { name: 'on-call@example.com', role: 'admin' },
  })

  const source = { name: 'events', kafka: { brokers: ['127.0.0.1:1'] } }
  expect((await send('POST', '/api/v1/sources', { ...session, origin: 'http://127.0.0.1:1' }, source)).status).toBe(403)
  expect((await send('POST', '/api/v1/sources', { ...session, origin: lagwise.url }, source)).status).toBe(201)

  await send('POST', '/api/auth/sign-out', session)
  expect((await send('GET', '/api/v1/summary', session)).status).toBe(401)
})

test('guessing a password is cut off', async () => {
  const guess = () => send('POST', '/api/auth/sign-in/email', {}, { email: 'guessed@example.com', password: 'wrong' })
  const statuses = (await Promise.all(Array.from({ length: 12 }, guess))).map(({ status }) => status)
  expect(statuses.filter((status) => status === 429)).toHaveLength(2)
})

test('bad input gets a problem that names the cause', async () => {
  const problem = async (...args: Parameters<typeof send>) => (await send(...args)).json()
  expect(await problem('GET', '/api/v1/flows?limit=1001', asAdmin)).toMatchObject({
    status: 400,
    errors: [{ path: 'limit' }],
  })
  expect(await problem('GET', '/api/v1/flows/nope', asAdmin)).toMatchObject({ status: 404, code: 'not-found' })
  expect(await problem('POST', '/api/v1/sources', asAdmin, { name: 'a', kafka: {} })).toMatchObject({
    errors: [{ path: 'kafka.brokers' }],
  })
  expect(await problem('POST', '/api/v1/sources', asAdmin, '{"password": hunter2}')).toMatchObject({
    detail: 'The body is not valid JSON.',
  })
  expect(await problem('POST', '/api/auth/sign-in/email', {}, 'x'.repeat(20_000))).toMatchObject({ status: 413 })
  expect((await send('GET', '/api/v1/flows?source=&q=', asAdmin)).status).toBe(200)
})

test('a list in a query may repeat its key, as generated clients write it', async () => {
  await lagwise.api('POST /silences', { match: { kind: 'rising' }, reason: 'A move', duration: '1h' })
  for (const query of ['state=ended,active', 'state=ended&state=active'])
    expect(await (await send('GET', `/api/v1/silences?${query}`, asAdmin)).json()).toMatchObject({ total: 1 })
})

test('a body of no stated length is limited too', async () => {
  const streamed = { method: 'POST', body: new Blob(['x'.repeat(20_000)]).stream(), duplex: 'half' }
  expect((await fetch(`${lagwise.url}/api/auth/sign-in/email`, streamed)).status).toBe(413)
  const body = new Blob([JSON.stringify({ match: { kind: 'rising' } })]).stream()
  expect((await fetch(`${lagwise.url}/api/v1/silence-previews`, { ...streamed, body, headers: asAdmin })).status).toBe(
    200,
  )
})

test('an idle connection is kept for longer than a load balancer keeps it', async () => {
  expect((await send('GET', '/healthz')).headers.get('keep-alive')).toBe('timeout=620')
})

test("a source's secrets are in no reply and no audit row", async () => {
  const rabbitmq = {
    managementUrl: 'http://127.0.0.1:1',
    amqpUrl: 'amqp://127.0.0.1:1',
    username: 'lagwise',
    password: 'hunter2',
  }
  const seen = [
    await lagwise.api('POST /sources', { name: 'tasks', rabbitmq }),
    await lagwise.api('PUT /sources/{name}', { name: 'tasks', rabbitmq }),
    await lagwise.api('POST /sources/{name}/tests', { name: 'tasks' }),
    await lagwise.api('GET /sources', {}),
    await lagwise.api('GET /summary', {}),
    await lagwise.store.db.auditEntry.findMany(),
  ]
  expect(JSON.stringify(seen)).toContain('source.update')
  expect(JSON.stringify(seen)).not.toContain('hunter2')
})

test('the OpenAPI document has every route', async () => {
  const { paths } = await (await send('GET', '/api/v1/openapi.json', asAdmin)).json()
  const documented = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace('/api/v1', '')}`),
  )
  expect(documented.sort()).toEqual(Object.keys(routes).sort())
  const ids = Object.values<object>(paths).flatMap((methods) => Object.values(methods).map((each) => each.operationId))
  expect(new Set(ids).size).toBe(documented.length)
  expect(paths['/api/v1/dlqs/{id}/export'].get).toMatchObject({
    operationId: 'getDlqsByIdExport',
    responses: { 200: { content: { 'application/x-ndjson': {}, 'text/csv': {} } } },
  })
})
