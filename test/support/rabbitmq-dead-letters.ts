import { describe, expect, test } from 'vitest'
import type { RabbitmqAccess } from '../../dev/brokers/rabbitmq.ts'
import { bodiesOf, NEVER, numbered, QUORUM, type Workspace, workspace } from './rabbitmq.ts'
import { bytes, hex, long, short, wireClient } from './rabbitmq-wire.ts'

const FIELDS: [string, Buffer][] = [
  ['t', hex('01')],
  ['b', hex('80')],
  ['B', hex('c8')],
  ['s', hex('0005')],
  ['u', hex('ffff')],
  ['I', hex('00000005')],
  ['i', hex('f0000000')],
  ['l', hex('0000000000000005')],
  ['l', hex('0020000000000001')],
  ['f', hex('3fc00000')],
  ['d', hex('4000000000000000')],
  ['d', hex('3fb999999999999a')],
  ['D', hex('02 0000013a')],
  ['T', hex('0000000065000000')],
  ['V', hex('')],
  ['S', long('')],
  ['S', long(hex('ff fe 00 c3'))],
  ['S', long('x'.repeat(70_000))],
  ['x', long(hex('00 01 ff'))],
  ['A', long(bytes('l', hex('0000000000000001'), 'S', long('a'), 'V'))],
  ['F', long(bytes(short('z'), 's', hex('0001'), short('a'), 'F', long('')))],
]

/** Every property but user-id and expiration, and a header of every type. */
const EVERYTHING = bytes(
  hex('feec'),
  short('text/plain'),
  short('gzip'),
  long(bytes(...FIELDS.map(([type, value], index) => bytes(short(`h${10 + index}`), type, value)))),
  hex('02 00'),
  short(hex('00 ff c3 28')),
  short('replies'),
  short('id-1'),
  hex('0000000065000000'),
  short('order'),
  short('shop'),
  short('cluster'),
)

const KINDS = [
  {
    kind: 'a classic DLQ',
    mode: 'in-place',
    declare: (w: Workspace, bodies: string[]) => w.declare('dead', {}, bodies),
  },
  {
    kind: 'a quorum DLQ with no delivery limit',
    mode: 'in-place',
    async declare(w: Workspace, bodies: string[], version: string) {
      if (!version.startsWith('3')) await w.policy('^dead$', { 'delivery-limit': -1 })
      await w.declare('dead', QUORUM, bodies)
    },
  },
  {
    kind: 'a quorum DLQ with a delivery limit',
    mode: 'rotation',
    // On 4.x that is the default.
    declare: (w: Workspace, bodies: string[], version: string) =>
      w.declare('dead', version.startsWith('3') ? { ...QUORUM, 'x-delivery-limit': 20 } : QUORUM, bodies),
  },
]

/** What must hold for each kind of DLQ, on every version. */
export function deadLetterPromises(broker: () => RabbitmqAccess, version: string, scans: number) {
  describe.each(KINDS)('$kind', ({ mode, declare }) => {
    const consent = { allowRotation: mode === 'rotation' }

    async function filled(bodies: string[]) {
      const w = await workspace(broker())
      await declare(w, bodies, version)
      await w.declare('work')
      return w
    }

    test(`${scans} scans lose nothing and keep the order`, async () => {
      const w = await filled(numbered(100))
      expect((await w.adapter.deadLetters.survey(w.at('dead'), NEVER)).mode).toBe(mode)
      const first = await w.scan('dead', consent)
      expect(bodiesOf(first.letters)).toEqual(numbered(100))
      for (let count = 1; count < scans; count++) expect(await w.scan('dead', consent)).toEqual(first)
      expect(await w.contents('dead')).toEqual(numbered(100))
    })

    test('a selective re-drive sends its selection in order, and leaves the rest in order', async () => {
      const w = await filled(numbered(3000))
      const { letters } = await w.scan('dead', consent)
      const isChosen = (_: unknown, index: number) => index % 2 === 1 && index < 2500
      const job = w.job('dead', letters.filter(isChosen), 'work')
      expect(await job.run(consent)).toEqual({ finished: true, guarantee: 'at-least-once' })
      expect(job.tally()).toEqual({ sent: 1250 })
      expect(await w.contents('work')).toEqual(numbered(3000).filter(isChosen))
      expect(await w.contents('dead')).toEqual(numbered(3000).filter((body, index) => !isChosen(body, index)))
    })

    test('a missing target loses nothing', async () => {
      const w = await filled(numbered(20))
      const job = w.job('dead', (await w.scan('dead', consent)).letters, 'nowhere')
      await job.run(consent)
      expect(job.tally()).toEqual({ failed: 20 })
      expect(job.outcomes.get(0)).toMatchObject({ reason: expect.stringContaining('no queue nowhere') })
      expect(await w.contents('dead')).toEqual(numbered(20))
    })

    test('a target deleted part-way loses nothing more', async () => {
      const w = await filled(numbered(20))
      const job = w.job('dead', (await w.scan('dead', consent)).letters, 'work')
      let arrived: string[] = []
      const allowance = async () => {
        if (job.outcomes.size === 3 && arrived.length === 0) {
          arrived = await w.contents('work')
          await w.channel.deleteQueue('work')
        }
        return job.outcomes.size < 3 ? 1 : 1000
      }
      await job.run({ ...consent, allowance })
      expect(job.tally()).toEqual({ sent: 3, failed: 17 })
      expect([...arrived, ...(await w.contents('dead'))]).toEqual(numbered(20))
    })

    test('every property and type of header comes out byte for byte', async () => {
      const w = await filled([])
      const wire = await wireClient(w.broker, w.vhost)
      const sent = [Buffer.alloc(0), Buffer.alloc(300_000, 'ff00ce', 'hex')].map((body) => ({
        properties: EVERYTHING,
        body,
      }))
      for (const { properties, body } of sent) await wire.publish('dead', properties, body)
      await w.scan('dead', consent)
      await w.job('dead', (await w.scan('dead', consent)).letters, 'work').run(consent)
      for (const { properties, body } of sent) {
        const received = await wire.get('work')
        expect(received.properties.toString('hex')).toBe(properties.toString('hex'))
        expect(received.body.equals(body)).toBe(true)
      }
    })

    test('a pass that is paused again and again sends each message once, in order', async () => {
      const w = await filled(numbered(60))
      const job = w.job('dead', (await w.scan('dead', consent)).letters.slice(10, 40), 'work')
      let passes = 0
      for (let finished = false; !finished; passes++) {
        const limit = job.outcomes.size + 7
        ;({ finished } = await job.run({ ...consent, allowance: async () => limit - job.outcomes.size }))
        expect(await w.ready('work')).toBe(Math.min(30, limit))
      }
      expect(passes).toBe(5)
      expect(await w.contents('work')).toEqual(numbered(30, 10))
      expect(await w.contents('dead')).toEqual([...numbered(10), ...numbered(20, 40)])
    })

    test('a store that fails between the confirm and the ack duplicates, but loses nothing', async () => {
      const w = await filled(numbered(50))
      const job = w.job('dead', (await w.scan('dead', consent)).letters, 'work')
      const record = () => Promise.reject(new Error('disk full'))
      await expect(job.run({ ...consent, record })).rejects.toThrow('disk full')
      expect(await w.ready('dead')).toBe(50)
      await job.run(consent)
      expect(job.tally()).toEqual({ sent: 50 })
      expect(new Set(await w.contents('work'))).toEqual(new Set(numbered(50)))
      expect(await w.ready('dead')).toBe(0)
    })

    test('a real dead letter goes back to the queue that failed, with its routing key, and to no sibling', async () => {
      const w = await filled([])
      await w.channel.assertExchange('events', 'topic')
      await w.channel.assertExchange('dlx', 'topic')
      await w.channel.bindQueue('dead', 'dlx', 'order.*')
      await w.declare('billing', { 'x-dead-letter-exchange': 'dlx' })
      await w.declare('copied')
      for (const queue of ['billing', 'work']) await w.channel.bindQueue(queue, 'events', 'order.*')
      w.channel.publish('events', 'order.paid', Buffer.from('m'), { CC: 'copied' })
      await w.channel.waitForConfirms()

      for (const round of [1, 2]) {
        const message = (await w.channel.get('billing')) as any
        expect(message.fields.routingKey, `round ${round}`).toBe('order.paid')
        w.channel.reject(message, false)
        await expect.poll(() => w.ready('dead'), { timeout: 30_000 }).toBe(1)
        await w.scan('dead', consent)
        const { letters } = await w.scan('dead', consent)
        expect(letters[0]?.message.amqp).toMatchObject({ exchange: 'dlx', routingKey: 'order.paid' })
        await w.job('dead', letters, 'billing').run(consent)
      }
      expect(await Promise.all(['billing', 'work', 'copied', 'dead'].map(w.ready))).toEqual([1, 1, 0, 0])
    })
  })
}
