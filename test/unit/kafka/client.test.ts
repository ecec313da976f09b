import { once } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import { Cluster } from '../../../lib/brokers/kafka/client/cluster.ts'
import { Link } from '../../../lib/brokers/kafka/client/link.ts'

const SESSION_MS = 60_000

/** By API key: ApiVersions offering SaslAuthenticate v1, a handshake, and a sign-in that is good for a minute. */
const REPLIES: Record<number, string> = {
  18: '0000 00000001 0024 0001 0001 00000000',
  17: '0000 00000000',
  36: `0000 ffff 00000000 ${SESSION_MS.toString(16).padStart(16, '0')}`,
}

test('a connection that the broker has closed is not taken for open when its sign-in falls due', async () => {
  const sockets: Socket[] = []
  const broker = createServer((socket) => {
    sockets.push(socket)
    socket.on('data', (request: Buffer) => {
      const body = Buffer.from(REPLIES[request.readInt16BE(4)]!.replaceAll(' ', ''), 'hex')
      socket.write(Buffer.concat([Buffer.of(0, 0, 0, 4 + body.length), request.subarray(8, 12), body]))
    })
  })
  await once(broker.listen(0, '127.0.0.1'), 'listening')
  const address = { host: '127.0.0.1', port: (broker.address() as AddressInfo).port }
  const link = new Link(address, { sasl: { mechanism: 'PLAIN', username: 'lagwise', password: 'secret' } }, 8000)
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => {
    vi.useRealTimers()
    link.close()
    broker.close()
  })
  expect(await link.connect()).toBe(link)
  sockets[0]!.destroy()
  await until(() => !link.isOpen)
  vi.advanceTimersByTime(0.81 * SESSION_MS)
  expect(link.isOpen).toBe(false)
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
