import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type RabbitmqBroker, startRabbitmq } from '../../../dev/brokers/rabbitmq.ts'
import { NEVER, numbered, openAdapter, QUORUM, workspace } from '../../support/rabbitmq.ts'
import { deadLetterPromises } from '../../support/rabbitmq-dead-letters.ts'
import { figurePromises } from '../../support/rabbitmq-figures.ts'

describe.each(['3.10', '3.13', '4'])('RabbitMQ %s', (version) => {
  let broker: RabbitmqBroker
  beforeAll(async () => {
    broker = await startRabbitmq({ version })
  })
  afterAll(() => broker?.stop())

  test('is the version that it should be, and the least rights are enough to watch it', async () => {
    const w = await workspace(broker, '/a b/é')
    await w.policy('^work$', { 'dead-letter-exchange': '', 'dead-letter-routing-key': 'lost?', 'message-ttl': 600_000 })
    await w.declare('work', {}, numbered(5))
    await w.declare('lost?', QUORUM, numbered(2))
    await w.declare('log', { 'x-queue-type': 'stream' }, numbered(3))
    const adapter = openAdapter(await w.user('monitoring', { configure: '^$', write: '^$', read: '^$' }))
    const checks = await adapter.test(NEVER)
    expect(checks[0]).toMatchObject({ detail: expect.stringContaining(`RabbitMQ ${version}.`) })
    expect(checks.at(-1)).toMatchObject({ name: 'AMQP', result: 'passed' })
    await expect
      .poll(() => adapter.poll(NEVER))
      .toMatchObject({
        flows: [{ sample: { ready: null } }, { sample: { ready: 5, messageTtlMs: 600_000 } }],
        dlqs: [{ address: w.at('lost?'), depth: 2, feeds: [w.at('work')] }],
        warnings: [],
      })
  })

  test('a missing tag, vhost or password is named', async () => {
    const w = await workspace(broker)
    const failure = async (settings: object) => ((await openAdapter(settings).test(NEVER)).at(-1) as any).problem
    expect((await failure({ ...broker, password: 'wrong' })).code).toBe('credentials')
    expect((await failure(await w.user('', null))).fix).toContain('tag')
    expect((await failure(await w.user('monitoring', null))).message).toContain('no vhost')
  })

  test('a delivery limit of -1 loses nothing, whatever it means to this version', async () => {
    const w = await workspace(broker)
    await w.declare('dead', { ...QUORUM, 'x-delivery-limit': -1 }, numbered(3))
    const read = w.scan('dead', { allowRotation: true })
    if (version === '4') expect((await read).letters).toHaveLength(3)
    else await expect(read).rejects.toThrow('-1 does not do that on 3.x')
    expect(await w.contents('dead')).toEqual(numbered(3))
  })

  deadLetterPromises(() => broker, version, 100)
  figurePromises(() => broker)
})
