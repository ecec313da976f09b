import { connect } from 'amqplib'
import { describe, expect, test } from 'vitest'
import { amqpUrlOf } from '../../../dev/brokers/vhosts.ts'
import { bodiesOf, NEVER, numbered, openAdapter, QUORUM, workspace } from '../../support/rabbitmq.ts'

const LIMITED = { ...QUORUM, 'x-delivery-limit': 2 }
const ROTATE = { allowRotation: true }
const ALL_RIGHTS = { configure: '.*', write: '.*', read: '.*' }

describe('refusals', () => {
  test('a DLQ with a delivery limit is not touched without consent', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, ['a'])
    await expect(w.scan('dead')).rejects.toThrow(/delivery limit of 2.*consent/)
    expect((await w.drain('dead')).map((message) => message.fields.redelivered)).toEqual([false])
  })

  test.each([
    ['a stream', { 'x-queue-type': 'stream' }, /classic or quorum/],
    ['a limit of no deliveries', { ...QUORUM, 'x-delivery-limit': 0 }, /any crash would lose/],
    ['a full queue that needs rotation', { ...LIMITED, 'x-max-length': 3 }, /raise the limit/],
  ])('%s is refused, with the fix', async (_, args, fix) => {
    const w = await workspace()
    await w.declare('dead', args, numbered(3))
    const survey = await w.adapter.deadLetters.survey(w.at('dead'), NEVER)
    expect(survey).toMatchObject({ mode: 'refused', reason: expect.stringMatching(fix) })
    await expect(w.scan('dead', ROTATE)).rejects.toThrow(fix)
  })

  test('a DLQ that is gone is named', async () => {
    const w = await workspace()
    await expect(w.scan('gone')).rejects.toThrow('There is no queue gone')
  })
})

describe('awkward DLQs', () => {
  test('an auto-delete queue outlives its scan', async () => {
    const w = await workspace()
    await w.channel.assertQueue('dead', { autoDelete: true })
    await w.publish('dead', numbered(10))
    expect(bodiesOf((await w.scan('dead')).letters)).toEqual(numbered(10))
    expect(await w.ready('dead')).toBe(10)
  })

  test.each([
    ['classic', { 'x-max-priority': 9 }],
    ['quorum', LIMITED],
  ])('every message of a %s queue with priorities is seen once', async (_, args) => {
    const w = await workspace()
    await w.declare('dead', args, numbered(80))
    await w.publish('dead', numbered(20, 80), { priority: 9 })
    const { letters, partial } = await w.scan('dead', ROTATE)
    expect(partial).toBeNull()
    expect(bodiesOf(letters).sort()).toEqual(numbered(100).sort())
    expect((await w.contents('dead')).sort()).toEqual(numbered(100).sort())
  })

  test('a rotation ends although dead letters keep arriving', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, numbered(50))
    let arrived = 50
    const allowance = async () => {
      await w.publish('dead', numbered(10, arrived))
      arrived += 10
      return 5
    }
    expect(bodiesOf((await w.scan('dead', { ...ROTATE, allowance })).letters)).toEqual(numbered(50))
    expect((await w.contents('dead')).sort()).toEqual(numbered(arrived).sort())
  })

  test('of identical messages, only as many are taken as were selected', async () => {
    const w = await workspace()
    await w.declare('dead', {}, ['same', 'same', 'other', 'same'])
    await w.declare('work')
    await w.job('dead', (await w.scan('dead')).letters.slice(0, 2), 'work').run()
    expect(await w.contents('work')).toEqual(['same', 'same'])
    expect(await w.contents('dead')).toEqual(['other', 'same'])
  })

  test('a letter that someone else has taken is missing', async () => {
    const w = await workspace()
    await w.declare('dead', {}, numbered(3))
    await w.declare('work')
    const job = w.job('dead', (await w.scan('dead')).letters, 'work')
    await w.channel.get('dead', { noAck: true })
    await job.run()
    expect([0, 1, 2].map((id) => job.outcomes.get(id)?.result)).toEqual(['missing', 'sent', 'sent'])
  })

  test.each(['a/b?c#d%2F é+ü', '..', 'q'.repeat(250)])('a queue and vhost named like %s work', async (name) => {
    const w = await workspace(undefined, `/${Math.random()}/%2F é#?`)
    await w.declare(name, LIMITED, ['a'])
    await w.declare(`${name}.`)
    await w.job(name, (await w.scan(name, ROTATE)).letters, `${name}.`).run(ROTATE)
    expect(await w.contents(`${name}.`)).toEqual(['a'])
  })
})

describe('waiting', () => {
  test('a rotation holds nothing while it waits', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, numbered(30))
    const depths = new Set<number>()
    const allowance = async () => (depths.add(await w.ready('dead')) ? 4 : 0)
    await w.scan('dead', { ...ROTATE, allowance })
    expect([...depths]).toEqual([30])
  })

  test('a long wait in place gives everything back, and the scan still keeps each message once', async () => {
    const w = await workspace()
    const bodies = ['same', 'same', ...numbered(20), 'same']
    await w.declare('dead', {}, bodies)
    let calls = 0
    const allowance = async () => {
      if (++calls === 4) await expect.poll(() => w.ready('dead')).toBe(23)
      return 5
    }
    expect(bodiesOf((await w.scan('dead', { allowance })).letters)).toEqual(bodies)
  })

  test.each([{}, QUORUM])('the depth is live, and includes what a pass holds (%o)', async (args) => {
    const w = await workspace()
    await w.policy('dead', 'x-queue-type' in args ? { 'delivery-limit': -1 } : { 'message-ttl': 600_000 })
    await w.declare('dead', args, numbered(30))
    const depths = new Set<number>()
    const allowance = async () => depths.add((await w.adapter.deadLetters.survey(w.at('dead'), NEVER)).depth) && 10
    await w.scan('dead', { allowance })
    expect([...depths]).toEqual([30])
  })

  test('a slow, selective re-drive reads each message once', async () => {
    const w = await workspace()
    await w.declare('dead', {}, numbered(2000))
    await w.declare('work')
    const chosen = (await w.scan('dead')).letters.filter((_, index) => index % 50 === 49)
    const depths: number[] = []
    await w.job('dead', chosen, 'work').run({ allowance: async () => depths.push(await w.ready('dead')) && 1 })
    expect(depths).toHaveLength(40)
    expect(depths).toEqual(depths.toSorted((a, b) => b - a))
  })

  test('a worker that stops between batches uses up no delivery', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, numbered(40))
    for (let round = 0; round < 5; round++) {
      const stop = new AbortController()
      const keep = async () => stop.abort(new Error('stopping'))
      await expect(w.scan('dead', { ...ROTATE, signal: stop.signal, keep })).rejects.toThrow('stopping')
    }
    const left = await w.drain('dead')
    expect(left.map((message) => String(message.content)).sort()).toEqual(numbered(40).sort())
    expect(left.some((message) => message.fields.redelivered)).toBe(false)
  })
})

describe('targets', () => {
  test.each([
    ['drop-head', { 'x-max-length': 5 }],
    ['reject-publish-dlx', { 'x-max-length': 5, 'x-overflow': 'reject-publish-dlx' }],
    ['quorum reject-publish', { ...QUORUM, 'x-max-length': 5, 'x-overflow': 'reject-publish' }],
    ['just-set policy', null],
  ])('a full %s target keeps its live messages, and the rest stay dead', async (_, args) => {
    const w = await workspace()
    await w.declare('dead', {}, numbered(50))
    await w.declare('work', { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': 'dead', ...args }, ['live'])
    const job = w.job('dead', (await w.scan('dead')).letters, 'work')
    if (!args) await w.policy('^work$', { 'max-length': 5 })
    await job.run()
    expect(job.tally()).toEqual({ sent: 4, failed: 46 })
    expect(await w.contents('work')).toEqual(['live', ...numbered(4)])
    expect(await w.contents('dead')).toEqual(numbered(46, 4))
  })

  test('a small target that is being drained gets everything', async () => {
    const w = await workspace()
    await w.declare('dead', {}, numbered(200))
    await w.declare('work', { 'x-max-length': 10 })
    const consumed: string[] = []
    await w.channel.prefetch(1)
    await w.channel.consume('work', (message) => {
      consumed.push(String(message!.content))
      w.channel.ack(message!)
    })
    await w.job('dead', (await w.scan('dead')).letters, 'work').run()
    await expect.poll(() => consumed).toEqual(numbered(200))
  })

  test('a preview tells whether a target exists and has room', async () => {
    const w = await workspace()
    await w.declare('work', { 'x-max-length': 10 }, numbered(3))
    const describeTarget = (queue: string) => w.adapter.deadLetters.describeTarget(w.at(queue), NEVER)
    await expect.poll(() => describeTarget('work')).toMatchObject({ consumers: 0, room: 7 })
    expect(await describeTarget('nowhere')).toEqual({ exists: false })
  })

  test('an exchange and routing key lead to the queues that are bound there', async () => {
    const w = await workspace()
    await w.channel.assertExchange('events', 'topic')
    for (const [queue, pattern] of Object.entries({ all: '#', paid: 'order.paid', users: 'user.*' })) {
      await w.declare(queue)
      await w.channel.bindQueue(queue, 'events', pattern)
    }
    const bound = (exchange: string) => w.adapter.deadLetters.queuesBound!(w.vhost, exchange, 'order.paid', NEVER)
    expect((await bound('events')).sort()).toEqual(['all', 'paid'])
    expect(await bound('unknown')).toEqual([])
  })

  test('headers too large for a frame fail that message alone', async () => {
    const w = await workspace()
    await w.declare('dead', {}, numbered(3))
    await w.declare('work')
    const huge = { name: Buffer.from('huge'), type: 'S', value: Buffer.alloc(140_000) }
    await w.job('dead', (await w.scan('dead')).letters, 'work').run({
      prepare: ({ message }, { id }) => ({
        target: w.at('work'),
        message: { ...message, headers: id === 1 ? [huge] : [] },
      }),
    })
    expect(await w.contents('work')).toEqual(['m0', 'm2'])
    expect(await w.contents('dead')).toEqual(['m1'])
  })
})

describe('discarding and restoring', () => {
  test.each([{}, LIMITED])('a dropped letter leaves the DLQ, and can be sent back (%o)', async (args) => {
    const w = await workspace()
    await w.declare('dead', args, numbered(3))
    const letters = (await w.scan('dead', ROTATE)).letters.slice(1, 2)
    await w.job('dead', letters, 'nowhere').run({ ...ROTATE, prepare: () => ({ drop: true }) })
    expect(await w.ready('dead')).toBe(2)
    const restore = (queue: string) =>
      w.adapter.deadLetters.send!([{ target: w.at(queue), message: letters[0]!.message }], NEVER)
    await expect(restore('nowhere')).rejects.toThrow('no queue nowhere')
    await restore('dead')
    expect(await w.contents('dead')).toEqual(['m0', 'm2', 'm1'])
  })
})

describe('rights', () => {
  test.each([
    ['monitoring', { moved: true }],
    ['monitoring,impersonator', { moved: false }],
  ])("another's user-id survives rotation and re-drive by a user tagged %s", async (tags, { moved }) => {
    const w = await workspace()
    await w.declare('dead', LIMITED)
    await w.declare('work')
    const app = await w.user('', ALL_RIGHTS)
    const { hostname, port } = new URL(amqpUrlOf(app, w.vhost))
    const connection = await connect({ hostname, port: Number(port), vhost: w.vhost, ...app })
    const channel = await connection.createConfirmChannel()
    channel.sendToQueue('dead', Buffer.from('a'), { userId: app.username })
    await channel.waitForConfirms()
    await connection.close()

    const adapter = openAdapter(await w.user(tags, ALL_RIGHTS))
    await w.job('dead', (await w.scan('dead', ROTATE, adapter)).letters, 'work').run(ROTATE, adapter)
    const [{ properties }] = (await w.drain('work')) as any
    const expected = moved ? [undefined, app.username] : [app.username, undefined]
    expect([properties.userId, properties.headers?.['x-lagwise-user-id']]).toEqual(expected)
  })

  test('the documented rights are enough', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, ['a', 'b'])
    await w.declare('work')
    const rights = { configure: '^lagwise\\.', write: '^(lagwise\\..*|dead|work)$', read: '^(lagwise\\..*|dead)$' }
    const adapter = openAdapter(await w.user('management', rights))
    await w.job('dead', (await w.scan('dead', ROTATE, adapter)).letters.slice(1), 'work').run(ROTATE, adapter)
    expect([await w.contents('dead'), await w.contents('work')]).toEqual([['a'], ['b']])
  })

  test('a rotation without the right to publish is refused before a message is taken', async () => {
    const w = await workspace()
    await w.declare('dead', LIMITED, ['a'])
    const adapter = openAdapter(await w.user('monitoring', { ...ALL_RIGHTS, write: '^dead$' }))
    await expect(w.scan('dead', ROTATE, adapter)).rejects.toThrow(/ACCESS_REFUSED.*The user needs/)
    expect((await w.drain('dead')).map((message) => message.fields.redelivered)).toEqual([false])
  })

  test('a target that may not be written fails its letters, with the right that is missing', async () => {
    const w = await workspace()
    await w.declare('dead', {}, ['a'])
    await w.declare('work')
    const adapter = openAdapter(await w.user('monitoring', { configure: '^$', write: '^$', read: '^dead$' }))
    const job = w.job('dead', (await w.scan('dead', {}, adapter)).letters, 'work')
    await job.run({}, adapter)
    expect(job.outcomes.get(0)).toMatchObject({ result: 'failed', reason: expect.stringContaining('The user needs') })
    expect(await w.contents('dead')).toEqual(['a'])
  })
})
