import { once } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import { Cluster } from '../../../lib/brokers/kafka/client/cluster.ts'
import { Link } from '../../../lib/brokers/kafka/client/link.ts'
import { type Security, securityOf } from '../../../lib/brokers/kafka/client/sign-in.ts'
import { fetchV10 } from '../../../lib/brokers/kafka/wire/partition-codecs.ts'

const SESSION_MS = 60_000

const hex = (value: number, bytes: number) => value.toString(16).padStart(2 * bytes, '0')

/** By API key: ApiVersions offering SaslAuthenticate v1 and Fetch v10, a handshake, a sign-in, and an empty fetch. */
async function startBroker({ sessionMs = SESSION_MS, throttleMs = 0 } = {}) {
  const replies: Record<number, string> = {
    18: '0000 00000002 0024 0001 0001 0001 000a 000a 00000000',
    17: '0000 00000000',
    36: `0000 ffff 00000000 ${hex(sessionMs, 8)}`,
    1: `${hex(throttleMs, 4)} 0000 00000000 00000000`,
  }
  const sockets: Socket[] = []
  const asked: { key: number; atMs: number }[] = []
  const broker = createServer((socket) => {
    sockets.push(socket)
    socket.on('error', () => {})
    socket.on('data', (request: Buffer) => {
      const key = request.readInt16BE(4)
      asked.push({ key, atMs: performance.now() })
      const body = Buffer.from(replies[key]!.replaceAll(' ', ''), 'hex')
      socket.write(Buffer.concat([Buffer.of(0, 0, 0, 4 + body.length), request.subarray(8, 12), body]))
    })
  })
  await once(broker.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void broker.close())
  function linkWith(security: Security) {
    const link = new Link({ host: '127.0.0.1', port: (broker.address() as AddressInfo).port }, security, 8000)
    onTestFinished(() => link.close())
    return link
  }
  return { sockets, linkWith, timesOf: (key: number) => asked.filter((ask) => ask.key === key).map(({ atMs }) => atMs) }
}

function fakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
}

test('a connection that the broker has closed is not taken for open when its sign-in falls due', async () => {
  const { sockets, linkWith } = await startBroker()
  const link = linkWith({ sasl: { mechanism: 'PLAIN', username: 'lagwise', password: 'secret' } })
  fakeTimers()
  expect(await link.connect()).toBe(link)
  sockets[0]!.destroy()
  await until(() => !link.isOpen)
  vi.advanceTimersByTime(0.81 * SESSION_MS)
  expect(link.isOpen).toBe(false)
})

test('a token that is good for a year is not presented again at once', async () => {
  const { linkWith, timesOf } = await startBroker({ sessionMs: 365 * 86_400_000 })
  const sasl = { mechanism: 'oauthbearer', tokenUrl: 'http://127.0.0.1:1', clientId: 'a', clientSecret: 'b' } as const
  const security = securityOf({ brokers: [], sasl })
  const link = linkWith({ sasl: { ...security.sasl!, token: 'token' } })
  fakeTimers()
  expect(await link.connect()).toBe(link)
  vi.advanceTimersByTime(3_600_000)
  await link.call([fetchV10], new Map(), 1)
  expect(timesOf(36)).toHaveLength(1)
})

test('nothing is sent to a broker for as long as it has asked', async () => {
  const { linkWith, timesOf } = await startBroker({ throttleMs: 200 })
  const link = linkWith({})
  await link.call([fetchV10], new Map(), 1)
  await link.call([fetchV10], new Map(), 1)
  const [first, second] = timesOf(1)
  expect(second! - first!).toBeGreaterThan(190)
})

test('a broker that asks for a long wait is not taken for dead', async () => {
  const { linkWith, timesOf } = await startBroker({ throttleMs: 60_000 })
  const link = linkWith({})
  await link.call([fetchV10], new Map(), 1)
  expect(await link.call([fetchV10], new Map(), 1)).toMatchObject({ id: 'THROTTLED', retriable: true })
  expect([timesOf(1).length, link.isOpen]).toEqual([1, true])
})

test('a reply with nothing in it is put down to a quota, and not to a missing leader', async () => {
  const cluster = new Cluster([], {}, 1000)
  cluster.topics.set('orders', { name: 'orders', id: '', leaders: [1] })
  cluster.brokers.set(1, new Link({ host: '127.0.0.1', port: 1 }, {}, 1000))
  vi.spyOn(cluster, 'refresh').mockResolvedValue(undefined)
  expect(await cluster.toLeaders([{ topic: 'orders', id: 0 }], 'Read', async () => new Map())).toMatchObject([
    { id: 'THROTTLED', retriable: true },
  ])
})
