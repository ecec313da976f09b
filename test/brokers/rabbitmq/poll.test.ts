import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { describe, expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { until } from '../../../dev/until.ts'
import { rabbitmq } from '../../support/brokers.ts'
import { manage, NEVER, numbered, openAdapter, QUORUM, workspace } from '../../support/rabbitmq.ts'

const NO_RIGHTS = { configure: '^$', write: '^$', read: '^$' }

async function webServer(listener: RequestListener) {
  const server = createServer(listener)
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

describe('polling', () => {
  test('backlog is what rabbitmqctl reports, and watching changes nothing', async () => {
    const w = await workspace()
    await w.declare('classic', {}, numbered(120))
    await w.declare('quorum', QUORUM, numbered(75))
    await w.declare('empty')
    await w.declare('classic.dlq', QUORUM, numbered(9))
    await w.channel.prefetch(20)
    await w.channel.consume('classic', () => {})
    const topology = () =>
      Promise.all(['bindings', 'exchanges'].map((kind) => manage(w.broker, 'GET', [kind, w.vhost])))
    const names = (await topology()).map((rows) => rows.length)

    await until(async () => {
      const { flow, dlq } = await w.poll()
      expect(flow.classic.sample).toMatchObject({ ready: 100, unacked: 20, consumers: 1, prefetch: 20 })
      expect(flow.classic.sample).toMatchObject({ published: 120, completed: 0 })
      expect(flow.quorum.sample).toMatchObject({ ready: 75, unacked: 0 })
      expect(flow.empty.sample).toMatchObject({ ready: 0, published: null, completed: null })
      expect(dlq['classic.dlq']?.depth).toBe(9)
      return true
    })
    const { flow, dlq } = await w.poll()
    const listed = JSON.parse(
      await w.broker.ctl(['list_queues', '-p', w.vhost, 'name', 'messages', '--formatter=json']),
    )
    expect(listed).toHaveLength(4)
    for (const { name, messages } of listed) {
      expect(dlq[name]?.depth ?? flow[name].sample.ready + flow[name].sample.unacked, name).toBe(messages)
    }

    await w.adapter.test(NEVER)
    await w.adapter.deadLetters.survey(w.at('classic.dlq'), NEVER)
    await w.adapter.deadLetters.describeTarget(w.at('classic'), NEVER)
    expect((await topology()).map((rows) => rows.length)).toEqual(names)
    expect((await w.drain('classic.dlq')).filter((message) => !message.fields.redelivered)).toHaveLength(9)
  })

  test('DLQs and wait queues are found by arguments, policies, bindings and names', async () => {
    const w = await workspace()
    const to = (queue: string) => ({ 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': queue })
    await w.channel.assertExchange('failures', 'topic')
    await w.channel.assertExchange('shop', 'direct')
    await w.policy('^(orders|refunds)$', { 'dead-letter-exchange': 'failures' })
    for (const queue of ['orders', 'refunds']) {
      await w.declare(queue)
      await w.channel.bindQueue(queue, 'shop', `${queue}.new`)
      await w.declare(`lost ${queue}`)
      await w.channel.bindQueue(`lost ${queue}`, 'failures', `${queue}.#`)
    }
    await w.declare('mail', to('cooling'))
    await w.declare('cooling', { ...to('mail'), 'x-message-ttl': 30_000 })
    await w.declare('mail_error')
    await w.declare('log', { 'x-queue-type': 'stream' }, numbered(5))

    await until(async () => {
      const { flow, dlq } = await w.poll()
      expect(Object.keys(flow).sort()).toEqual(['cooling', 'log', 'mail', 'orders', 'refunds'])
      expect(Object.entries(dlq).map(([name, { feeds }]) => [name, feeds])).toEqual([
        ['lost orders', [w.at('orders')]],
        ['lost refunds', [w.at('refunds')]],
        ['mail_error', [w.at('mail')]],
      ])
      expect(flow.cooling.tier).toEqual({ holdSeconds: 30, feeds: [w.at('mail')] })
      expect(flow.mail.tier).toBeUndefined()
      expect(flow.log.sample).toMatchObject({ ready: null, problem: expect.stringContaining('not a backlog') })
      return true
    })
  })

  test('a policy with a key for another type of queue counts for nothing, as on the broker', async () => {
    const w = await workspace()
    await w.declare('dead', QUORUM, numbered(1))
    await w.declare('work')
    for (const [pattern, definition] of [
      ['dead', { 'delivery-limit': -1, 'max-age': '1D' }],
      ['work', { 'delivery-limit': 5, 'message-ttl': 1 }],
    ] as const) {
      await manage(w.broker, 'PUT', ['policies', w.vhost, pattern], { pattern, definition, 'apply-to': 'queues' })
    }
    await w.publish('work', numbered(1))
    // The limit of 20 stands, so looking in place would in the end delete the message.
    expect(await w.adapter.deadLetters.survey(w.at('dead'), NEVER)).toMatchObject({ mode: 'rotation' })
    await expect.poll(async () => (await w.poll()).flow.work.sample).toMatchObject({ ready: 1 })
    expect((await w.poll()).flow.work.sample.messageTtlMs).toBeNull()
  })

  test('queues that the user may no longer see stay listed, as unknown', async () => {
    const [w, other] = [await workspace(), await workspace()]
    await w.declare('work')
    const user = await w.user('monitoring', NO_RIGHTS)
    await manage(w.broker, 'PUT', ['permissions', other.vhost, user.username], NO_RIGHTS)
    const adapter = openAdapter(user)
    const last = await adapter.poll(NEVER)
    expect(last.flows).toHaveLength(1)
    await manage(w.broker, 'DELETE', ['permissions', w.vhost, user.username])
    for (const polled of [adapter, openAdapter(user)]) {
      const { flows, warnings } = await polled.poll(NEVER, last)
      expect(flows).toMatchObject([
        { address: w.at('work'), sample: { ready: null, problem: expect.stringMatching(/permissions/) } },
      ])
      expect(warnings).toMatchObject([{ code: 'permission' }])
    }
  })

  test('a node that is down or hangs is passed over', async () => {
    const down = `http://127.0.0.1:${await freePort()}`
    const hanging = await webServer(() => {})
    const adapter = openAdapter({ ...rabbitmq(), managementUrl: [down, hanging, rabbitmq().managementUrl] })
    await expect(adapter.poll(AbortSignal.timeout(2000))).rejects.toThrow(/refused.*did not answer in time/)
    await expect(adapter.poll(NEVER)).resolves.toMatchObject({ warnings: [] })
  })
})

describe('the connection test', () => {
  async function lastCheck(settings: object) {
    const checks = await openAdapter({ ...rabbitmq(), ...settings }).test(NEVER)
    expect(JSON.stringify(checks)).not.toContain('p@ss')
    return checks.at(-1) as any
  }

  test('passes for a user with the least rights', async () => {
    const w = await workspace()
    expect(await lastCheck(await w.user('monitoring', NO_RIGHTS))).toMatchObject({ name: 'AMQP', result: 'passed' })
  })

  test('misses no vhost that the source leaves out', async () => {
    const w = await workspace()
    const checks = await openAdapter(await w.user('monitoring', NO_RIGHTS), w.vhost).test(NEVER)
    expect(checks.filter(({ result }) => result !== 'passed')).toEqual([])
  })

  test('names a wrong password, a missing tag and a missing permission', async () => {
    const w = await workspace()
    expect((await lastCheck({ password: 'p@ss' })).problem.code).toBe('credentials')
    expect((await lastCheck(await w.user('', NO_RIGHTS))).problem).toMatchObject({
      code: 'permission',
      fix: expect.stringMatching(/tag/),
    })
    const blind = await w.user('monitoring', null)
    expect(await lastCheck(blind)).toMatchObject({
      name: 'Vhosts',
      problem: { fix: expect.stringMatching(/set_permissions/) },
    })
    await expect(openAdapter(blind).poll(NEVER)).rejects.toThrow('can see no vhost')
  })

  test('names an address that leads to the wrong thing', async () => {
    const { managementUrl, amqpUrl } = rabbitmq()
    const closed = `127.0.0.1:${await freePort()}`
    const cases: [object, string, string][] = [
      [{ managementUrl: `http://${closed}` }, 'Management API', 'refused'],
      [{ managementUrl: managementUrl.replace('http', 'https') }, 'Management API', 'tls'],
      [{ managementUrl: amqpUrl.replace('amqp', 'http') }, 'Management API', 'wrong-service'],
      [{ managementUrl: `${managementUrl}/elsewhere` }, 'Management API', 'wrong-service'],
      [{ managementUrl: await webServer((_, reply) => reply.end('<html>')) }, 'Management API', 'wrong-service'],
      [{ managementUrl: await webServer((_, reply) => reply.end('{}')) }, 'Management API', 'wrong-service'],
      [{ amqpUrl: `amqp://${closed}` }, 'AMQP', 'refused'],
      [{ amqpUrl: amqpUrl.replace('amqp', 'amqps') }, 'AMQP', 'tls'],
      [{ amqpUrl: managementUrl.replace('http', 'amqp') }, 'AMQP', 'wrong-service'],
    ]
    for (const [settings, name, code] of cases) {
      expect(await lastCheck(settings), JSON.stringify(settings)).toMatchObject({ name, problem: { code } })
    }
  })

  test('does not blame the password where passwords are switched off', async () => {
    const refusal = JSON.stringify({ error: 'not_authorised', reason: 'HTTP access denied: basic auth disabled' })
    const managementUrl = await webServer((_, reply) => reply.writeHead(401).end(refusal))
    expect((await lastCheck({ managementUrl })).problem.fix).toContain('disable_basic_auth')
  })

  test('follows no redirect', async () => {
    let followed = false
    const location = await webServer((_, reply) => {
      followed = true
      reply.end()
    })
    const managementUrl = await webServer((_, reply) => reply.writeHead(302, { location }).end())
    expect((await lastCheck({ managementUrl })).problem.message).toContain('redirect')
    expect(followed).toBe(false)
  })
})
