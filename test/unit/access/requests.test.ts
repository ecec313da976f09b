import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type RequestListener, request, type Server } from 'node:http'
import { createServer as createTlsServer, request as tlsRequest } from 'node:https'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import { securityOf } from '../../../lib/brokers/kafka/client/sign-in.ts'
import { createDecoder } from '../../../lib/brokers/schema-registry.ts'
import { findDeclared } from '../../../lib/store/declarations.ts'
import { PASSWORD, statusOf } from '../../support/access.ts'
import { startInProcess, tempDir } from '../../support/lagwise.ts'

const NAME = 'lagwise.example.com'
const SILENCE = JSON.stringify({ match: { kind: 'rising' }, reason: 'A move', duration: '1h' })

async function start(config = {}, worker = false) {
  const lagwise = await startInProcess({ config, worker })
  onTestFinished(() => lagwise.stop())
  const token = new URL(lagwise.setupLink!).searchParams.get('token')
  return { ...lagwise, setup: JSON.stringify({ token, name: 'On call', email: 'one@example.com', password: PASSWORD }) }
}

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return (server.address() as AddressInfo).port
}

/** Always to loopback. Unlike fetch, it sends the Host header that it is given. */
async function send(url: string, headers: Record<string, string>, body?: string, tls?: { ca: Buffer }) {
  const options = { method: body ? 'POST' : 'GET', headers, servername: NAME, ...tls }
  const [response] = await once((tls ? tlsRequest : request)(url, options).end(body), 'response')
  return (response as IncomingMessage).resume()
}

const cookieOf = ({ headers }: IncomingMessage) => headers['set-cookie']![0]!.split(';')[0]!

test("by default it answers as 127.0.0.1 and localhost, and under an outsider's name only to a token", async () => {
  const { url, token, setup } = await start()
  const { port } = new URL(url)
  const cookie = cookieOf(await send(`${url}/api/auth/setup`, {}, setup))
  for (const name of ['127.0.0.1', 'localhost', '[::1]', 'lagwise']) {
    const host = `${name}:${port}`
    expect((await send(`${url}/api/v1/silences`, { cookie, host, origin: `http://${host}` }, SILENCE)).statusCode).toBe(
      201,
    )
  }

  const host = `${NAME}:${port}`
  const status = async (path: string, headers = {}, body?: string) =>
    (await send(url + path, { host, ...headers }, body)).statusCode
  expect([await status('/api/v1/flows', { cookie }), await status('/'), await status('/metrics')]).toEqual([
    403, 403, 403,
  ])
  expect(await status('/api/auth/sign-in/email', { authorization: 'Bearer any' }, setup)).toBe(403)
  for (const path of ['/metrics', '/api/v1/flows'])
    expect(await status(path, { authorization: `Bearer ${token}` })).toBe(200)
  for (const path of ['/healthz', '/readyz']) expect(await status(path)).toBe(200)
})

test("another site's page can neither change anything nor sign a browser in", async () => {
  const { url, setup } = await start()
  const cookie = cookieOf(await send(`${url}/api/auth/setup`, {}, setup))
  const elsewhere: Record<string, string>[] = [
    { origin: 'https://example.com' },
    { origin: 'http://127.0.0.1:1', 'sec-fetch-site': 'same-site' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
  ]
  for (const headers of elsewhere) {
    expect((await send(`${url}/api/v1/silences`, { cookie, ...headers }, SILENCE)).statusCode).toBe(403)
    expect((await send(`${url}/api/auth/sign-in/email`, headers, setup)).statusCode).toBe(403)
  }
})

test.each([
  ['keeps', NAME],
  ['rewrites', 'lagwise:3000'],
])('behind a TLS proxy that %s the Host header, cookies are secure and links public', async (_, upstreamHost) => {
  const { url, setup, api } = await start({ publicUrl: `https://${NAME}` })
  const [key, cert] = ['key', 'cert'].map((name) => join(tempDir(), name)) as [string, string]
  const selfSigned = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${NAME} -addext subjectAltName=DNS:${NAME}`
  execFileSync('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' })
  const ca = readFileSync(cert)
  const port = await listen(
    createTlsServer({ key: readFileSync(key), cert: ca }, (incoming, outgoing) => {
      const options = { method: incoming.method, headers: { ...incoming.headers, host: upstreamHost } }
      incoming.pipe(
        request(url + incoming.url, options, (reply) =>
          reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
        ),
      )
    }),
  )
  const through = (path: string, headers: object, body: string) =>
    send(`https://127.0.0.1:${port}${path}`, { host: NAME, origin: `https://${NAME}`, ...headers }, body, { ca })

  const signedIn = await through('/api/auth/setup', {}, setup)
  expect(signedIn.headers['set-cookie']).toEqual([1, 2].map(() => expect.stringMatching(/HttpOnly.*Secure/)))
  expect(signedIn.headers['strict-transport-security']).toMatch(/^max-age=/)
  const cookie = cookieOf(signedIn)
  expect((await through('/api/v1/silences', { cookie }, SILENCE)).statusCode).toBe(201)
  expect((await through('/api/v1/silences', { cookie, origin: `http://${NAME}` }, SILENCE)).statusCode).toBe(403)
  const { link } = await api('POST /users', { email: 'new@example.com', grants: [{ role: 'viewer' }] })
  expect(new URL(link).origin).toBe(`https://${NAME}`)
})

test('a body past the limit is refused', async () => {
  const { api } = await start()
  await expect(api('POST /silence-previews', { match: { group: 'x'.repeat(17 * 1024 * 1024) } })).rejects.toThrow(
    'at most 16384 KB',
  )
})

/** Notes each request as its method, path and credentials. */
async function endpoint(answer: RequestListener = (_, response) => response.end('{}')) {
  const heard: string[] = []
  const port = await listen(
    createServer((incoming, outgoing) => {
      const credentials = (incoming.headers.authorization ?? '').replace(/^Basic (.*)/, (_, encoded) => atob(encoded))
      heard.push(`${incoming.url} ${credentials}`)
      answer(incoming.resume(), outgoing)
    }),
  )
  return { url: `http://127.0.0.1:${port}`, port, heard }
}

const rabbitAt = (managementUrl: string, password?: string) =>
  ({ name: 'tasks', rabbitmq: { managementUrl, amqpUrl: 'amqp://127.0.0.1:1', username: 'lagwise', password } }) as any

test('no address that Lagwise calls can redirect it', async () => {
  const elsewhere = await endpoint()
  const { url, heard } = await endpoint((_, response) => response.writeHead(307, { location: elsewhere.url }).end())
  const { api } = await start({}, true)
  const sasl = {
    mechanism: 'oauthbearer',
    tokenUrl: `${url}/token`,
    clientId: 'lagwise',
    clientSecret: 'hunter2',
  } as const
  const askForToken = securityOf({ brokers: [], sasl }).sasl?.token as () => Promise<string>
  await expect(askForToken()).rejects.toThrow('answered HTTP 307')
  const avro = { key: null, body: Buffer.of(0, 0, 0, 0, 1, 2), headers: [], timestampMs: null }
  await createDecoder({ schemaRegistry: { url: `${url}/registry`, username: 'lagwise', password: 'hunter2' } })(avro)
  await api('POST /source-tests', rabbitAt(`${url}/management`, 'hunter2'))
  await api('POST /channels', { name: 'hook', webhook: { url: `${url}/hook` } })
  await api('POST /channels/{name}/tests', { name: 'hook' })
  await api('DELETE /channels/{name}', { name: 'hook' })
  await api('PUT /alerting', { heartbeat: { url: `${url}/heartbeat` } })
  await until(() => heard.join().includes('/heartbeat'), 10_000)

  const oidc = { issuer: `${url}/issuer`, clientId: 'lagwise', groups: { all: [{ role: 'viewer' }] } }
  const withOidc = await startInProcess({ config: { publicUrl: `https://${NAME}`, oidc }, worker: false })
  onTestFinished(() => withOidc.stop())
  expect((await send(`${withOidc.url}/api/auth/oidc`, {})).headers.location).toBe('/sign-in?error=provider')
  for (const path of ['/token', '/registry', '/management', '/hook', '/issuer']) expect(heard.join()).toContain(path)
  expect(elsewhere.heard).toEqual([])
})

test("a source's stored password never goes to a changed address", async () => {
  const { api } = await start()
  const [first, second] = [await endpoint(), await endpoint()]
  await api('POST /sources', rabbitAt(first.url, 'hunter2'))
  await api('POST /sources/{name}/tests', { name: 'tasks' })
  expect(first.heard.join()).toContain('hunter2')
  await statusOf(api('POST /source-tests', rabbitAt(second.url)))
  await statusOf(api('PUT /sources/{name}', rabbitAt(second.url)))
  await api('POST /sources/{name}/tests', { name: 'tasks' })
  expect(second.heard.join()).not.toContain('hunter2')
})

test("editing a source keeps its masks, and its registry's password goes to no new address and into no reply", async () => {
  const { api, store } = await start()
  const source = { name: 'events', kafka: { brokers: ['127.0.0.1:1'] } }
  const deadLetters = {
    mask: ['iban'],
    schemaRegistry: { url: 'http://127.0.0.1:1', username: 'a', password: 'hunter2' },
  }
  const stored = async () => (await findDeclared(store, 'source', 'events'))?.deadLetters
  await api('POST /sources', { ...source, deadLetters })
  expect(JSON.stringify(await api('PUT /sources/{name}', source))).not.toContain('hunter2')
  expect(await stored()).toEqual(deadLetters)
  const moved = { schemaRegistry: { url: 'http://127.0.0.1:2', username: 'a' } }
  await api('PUT /sources/{name}', { ...source, deadLetters: moved })
  expect(await stored()).toEqual(moved)
})

test('a value from the API expands no variable and reads no file', async () => {
  const { api } = await start()
  const file = join(tempDir(), 'secret')
  writeFileSync(file, 'from the disk')
  vi.stubEnv('A_SECRET', 'from the environment')
  onTestFinished(() => void vi.unstubAllEnvs())
  const typed = `\${A_SECRET}\${file:${file}}`
  const { url, heard } = await endpoint()
  await api('POST /sources', rabbitAt(url, typed))
  await api('POST /sources/{name}/tests', { name: 'tasks' })
  await api('POST /channels', { name: 'hook', webhook: { url: `${url}/hook`, bearerToken: typed } })
  await api('POST /channels/{name}/tests', { name: 'hook' })
  expect([heard[0], heard.at(-1)]).toEqual([expect.stringContaining(`lagwise:${typed}`), `/hook Bearer ${typed}`])
})
