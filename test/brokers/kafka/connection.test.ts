import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { parseAddress } from '../../../lib/brokers/kafka/settings.ts'
import { kafkaBrokers } from '../../support/brokers.ts'
import { openKafka, signal } from '../../support/kafka.ts'

async function listen(server: Server) {
  const sockets: Socket[] = []
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** The test and the poll must name the same problem. */
async function problemWith(settings: object) {
  const broker = openKafka([], settings)
  const [checks, error] = await Promise.all([broker.test(signal), broker.poll(signal).catch((error) => error)])
  expect(checks.at(-1)).toMatchObject({ result: 'failed', problem: error.problem })
  return error.problem
}

test('a working cluster passes, even when the first address is dead', async () => {
  const checks = await openKafka([], { brokers: [`127.0.0.1:${await freePort()}`, ...kafkaBrokers()] }).test(signal)
  expect(checks.slice(0, 3).map((check) => check.result)).toEqual(['passed', 'passed', 'passed'])
})

test('a closed port is refused', async () => {
  expect(await problemWith({ brokers: `127.0.0.1:${await freePort()}` })).toMatchObject({ code: 'refused' })
})

test('a name that cannot resolve is a DNS problem', async () => {
  // No label may be this long, so the resolver fails without asking any server.
  expect(await problemWith({ brokers: `${'a'.repeat(70)}.invalid:9092` })).toMatchObject({ code: 'dns' })
})

test('a web server is not Kafka, nor is a server that speaks first', async () => {
  const web = await listen(createHttpServer())
  const shell = await listen(createServer((socket) => socket.write('SSH-2.0-Test\r\n')))
  for (const brokers of [web, shell]) expect(await problemWith({ brokers })).toMatchObject({ code: 'wrong-service' })
})

test('a port that never answers is a timeout', async () => {
  expect(await problemWith({ brokers: await listen(createServer()) })).toMatchObject({ code: 'timeout' })
})

test('TLS or SASL on a plaintext port is named', async () => {
  expect(await problemWith({ tls: true })).toMatchObject({ code: 'tls', message: expect.stringMatching(/plaintext/) })
  expect(await problemWith({ sasl: { mechanism: 'plain', username: 'a', password: 'b' } })).toMatchObject({
    code: 'credentials',
    message: expect.stringMatching(/does not use SASL/),
  })
})

test('an advertised address that cannot be reached is named', async () => {
  const { host, port } = parseAddress(kafkaBrokers()[0]!)!
  const closedPort = await freePort()
  const advertising = (port: number) => Buffer.concat([Buffer.from(host), Buffer.from([0, 0, port >> 8, port & 255])])
  // The real broker, with the port in its metadata changed on the way.
  const relay = createServer((client) => {
    const broker = connect(port, host).on('error', () => {})
    client.on('close', () => broker.destroy()).pipe(broker)
    broker.on('data', (bytes: Buffer) => {
      const at = bytes.indexOf(advertising(port))
      if (at >= 0) advertising(closedPort).copy(bytes, at)
      client.write(bytes)
    })
  })
  expect(await problemWith({ brokers: await listen(relay) })).toMatchObject({
    code: 'advertised-address',
    message: expect.stringContaining(`${host}:${closedPort}`),
  })
})
