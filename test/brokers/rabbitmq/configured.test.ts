import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { run } from '../../../dev/brokers/processes.ts'
import { type RabbitmqBroker, startRabbitmq } from '../../../dev/brokers/rabbitmq.ts'
import { until } from '../../../dev/until.ts'
import { tempDir } from '../../support/lagwise.ts'
import { bodiesOf, NEVER, numbered, openAdapter, QUICK_STATISTICS, QUORUM, workspace } from '../../support/rabbitmq.ts'
import { figure, watcher } from '../../support/rabbitmq-traffic.ts'
import { streamReader } from '../../support/rabbitmq-wire.ts'

/** An authority, and one certificate from it that serves for both broker and client. */
async function certificates() {
  const directory = tempDir()
  const file = (name: string) => join(directory, `${name}.pem`)
  const create = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2']
  await run('openssl', [...create, '-subj', '/CN=authority', '-keyout', file('ca-key'), '-out', file('ca')])
  await run('openssl', [
    ...[...create, '-subj', '/CN=broker', '-keyout', file('key'), '-out', file('cert')],
    ...['-CA', file('ca'), '-CAkey', file('ca-key')],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=CA:FALSE'],
  ])
  const [ca, cert, key] = await Promise.all(['ca', 'cert', 'key'].map((name) => readFile(file(name), 'utf8')))
  const lines = (prefix: string) =>
    `${prefix}.cacertfile = ${file('ca')}\n${prefix}.certfile = ${file('cert')}\n${prefix}.keyfile = ${file('key')}`
  return { tls: { ca, cert, key }, lines }
}

describe('a broker with TLS, a path prefix and the stream plugin', () => {
  let node: RabbitmqBroker
  let broker: RabbitmqBroker
  let secure: { managementUrl: string; amqpUrl: string; tls: Record<string, unknown> }
  let streamPort: number

  beforeAll(async () => {
    const { tls, lines } = await certificates()
    const [https, amqps] = [await freePort(), await freePort()]
    streamPort = await freePort()
    node = await startRabbitmq({
      plugins: ['rabbitmq_stream', 'rabbitmq_stream_management'],
      config: [
        ...[QUICK_STATISTICS, 'management.path_prefix = /mq', `stream.listeners.tcp.1 = 127.0.0.1:${streamPort}`],
        ...['management.ssl.ip = 127.0.0.1', `management.ssl.port = ${https}`, lines('management.ssl')],
        ...[`listeners.ssl.1 = 127.0.0.1:${amqps}`, lines('ssl_options')],
        ...['ssl_options.verify = verify_peer', 'ssl_options.fail_if_no_peer_cert = true'],
      ].join('\n'),
    })
    broker = { ...node, managementUrl: `${node.managementUrl}/mq` }
    secure = { managementUrl: `https://127.0.0.1:${https}/mq/`, amqpUrl: `amqps://127.0.0.1:${amqps}`, tls }
  })
  afterAll(() => node?.stop())

  test('is watched and re-driven over TLS', async () => {
    const w = await workspace(broker)
    await w.declare('work.dlq', {}, ['a'])
    await w.declare('work')
    const adapter = openAdapter({ ...broker, ...secure }, w.vhost)
    expect((await adapter.test(NEVER)).map((check) => check.result)).toEqual(['passed', 'passed', 'passed', 'passed'])
    await w.job('work.dlq', (await w.scan('work.dlq', {}, adapter)).letters, 'work').run({}, adapter)
    const { poll } = watcher(adapter, null)
    await expect.poll(async () => figure((await poll()).work, 'backlog')).toBe(1)
  })

  test('names what is wrong with the TLS settings', async () => {
    const cases: [object, RegExp][] = [
      [{ tls: undefined }, /not trusted.*tls\.ca/],
      [{ tls: { ca: secure.tls.ca } }, /client certificate.*tls\.cert/],
      [{ tls: { ...secure.tls, key: 'no key' } }, /could not be read.*PEM/],
      [{ managementUrl: secure.managementUrl.replace('127.0.0.1', 'localhost') }, /another name/],
      [{ managementUrl: secure.managementUrl.replace('https', 'http') }, /TLS/],
      [{ amqpUrl: secure.amqpUrl.replace('amqps', 'amqp') }, /amqps|TLS/],
      [{ managementUrl: secure.managementUrl.replace('/mq/', '') }, /path prefix/],
    ]
    for (const [changes, expected] of cases) {
      const { problem } = (await openAdapter({ ...broker, ...secure, ...changes }).test(NEVER)).at(-1) as any
      expect.soft(`${problem?.message} ${problem?.fix}`).toMatch(expected)
    }
  })

  test("a stream's backlog is what its slowest reader has yet to get", async () => {
    const w = await workspace(broker)
    await w.declare('log', { 'x-queue-type': 'stream' })
    // One at a time, so that each is a chunk of its own.
    for (const body of numbered(50)) await w.publish('log', [body])
    const { poll } = watcher(w.adapter, null)
    expect((await poll()).log?.status).toBe('unknown')
    const slow = await streamReader(streamPort, w.vhost, 'log')
    const fast = await streamReader(streamPort, w.vhost, 'log')
    fast.credit(100)
    slow.credit(19)
    await expect.poll(async () => figure((await poll()).log, 'backlog')).toBe(30)
    slow.credit(100)
    await expect.poll(async () => figure((await poll()).log, 'backlog')).toBe(0)
  })

  test('an alarm shows in the diagnosis, starts no pass, and costs a running one nothing', async () => {
    const w = await workspace(broker)
    await w.declare('dead', { ...QUORUM, 'x-delivery-limit': 1 }, numbered(100))
    await w.declare('work')
    await w.declare('empty')
    const { letters } = await w.scan('dead', { allowRotation: true })
    const job = w.job('dead', letters, 'work')
    const alarmed = Promise.withResolvers<unknown>()
    const allowance = async () => {
      if (job.outcomes.size === 1) alarmed.resolve(await broker.ctl(['set_vm_memory_high_watermark', '0.000001']))
      return job.outcomes.size === 0 ? 1 : 100
    }
    const running = job.run({ allowRotation: true, allowance })
    await alarmed.promise
    try {
      const { poll } = watcher(w.adapter, null)
      await expect.poll(async () => (await poll()).empty?.diagnosis.code).toBe('publishers-blocked')
      await expect(w.scan('work')).rejects.toThrow(/alarm \(memory on/)
    } finally {
      await broker.ctl(['set_vm_memory_high_watermark', '0.6'])
    }
    await running
    expect(await w.contents('work')).toEqual(numbered(100))
  })

  test('a DLQ too deep to hold is read in part, or with consent in full', async () => {
    const w = await workspace(broker)
    const all = numbered(24_000)
    await w.declare('dead', {}, all)
    await w.declare('work')
    // Without the monitoring tag the broker's memory is unknown, and less is held.
    const adapter = openAdapter(await w.user('management', { configure: '.*', write: '.*', read: '.*' }))
    const part = await w.scan('dead', {}, adapter)
    expect(part.partial).toMatch(/Only the first [\d,]+ messages.*Allow rotation/)
    expect(bodiesOf(part.letters)).toEqual(all.slice(0, part.letters.length))
    const whole = await w.scan('dead', { allowRotation: true }, adapter)
    expect([whole.partial, bodiesOf(whole.letters)]).toEqual([null, all])

    const refused = w.job('dead', whole.letters.slice(-1), 'work')
    await refused.run({}, adapter)
    expect(refused.outcomes.get(0)).toMatchObject({
      result: 'failed',
      reason: expect.stringContaining('Allow rotation'),
    })
    await w.job('dead', whole.letters.slice(-1), 'work').run({ allowRotation: true }, adapter)
    expect([await w.contents('work'), await w.contents('dead')]).toEqual([all.slice(-1), all.slice(0, -1)])
  })

  test('a crash of the broker ends a re-drive in plain words, loses nothing, and invents no traffic', async () => {
    const w = await workspace(broker)
    await w.declare('dead', QUORUM, numbered(2000))
    await w.declare('work', QUORUM)
    await w.declare('waiting', QUORUM, numbered(500))
    const { poll } = watcher(w.adapter, null)
    await expect.poll(async () => figure((await poll()).waiting, 'backlog')).toBe(500)
    const consent = { allowRotation: true }
    const job = w.job('dead', (await w.scan('dead', consent)).letters, 'work')
    const record: typeof job.record = async (outcomes) => {
      await job.record(outcomes)
      if (job.outcomes.size > 500) await node.kill()
    }
    await expect(job.run({ ...consent, record })).rejects.toThrow('connection to the broker was lost')
    await expect(poll()).rejects.toThrow('refused the connection')

    await node.start()
    await until(() => job.run(consent).then(() => true))
    expect(new Set(bodiesOf((await w.scan('work', consent)).letters))).toEqual(new Set(numbered(2000)))
    const after = await until(async () => {
      const { waiting } = await poll()
      expect(figure(waiting, 'backlog')).toBe(500)
      return waiting
    })
    expect(figure(after, 'drainPerSecond') || 0).toBe(0)
    expect(after?.diagnosis.code).not.toBe('healthy')
  })
})

test('with metrics off, depths and DLQs are still seen, and the fix is named', async ({ onTestFinished }) => {
  const broker = await startRabbitmq({ config: 'management_agent.disable_metrics_collector = true' })
  onTestFinished(() => broker.stop())
  const w = await workspace(broker)
  await w.policy('^work$', { 'dead-letter-exchange': '', 'dead-letter-routing-key': 'dead' })
  await w.declare('work', {}, numbered(7))
  await w.declare('dead', {}, numbered(2))
  const { warnings, dlq } = await w.poll()
  expect(warnings).toMatchObject([{ code: 'metrics-off', fix: expect.stringContaining('disable_metrics_collector') }])
  expect(dlq.dead).toMatchObject({ depth: 2, feeds: [w.at('work')] })
  expect(await w.adapter.test(NEVER)).toContainEqual({ name: 'Metrics', result: 'warning', problem: warnings[0] })
  const { work } = await watcher(w.adapter, 60).watch(2)
  expect([figure(work, 'backlog'), figure(work, 'drainPerSecond'), work?.status]).toEqual([7, Number.NaN, 'unknown'])
  await w.job('dead', (await w.scan('dead')).letters, 'work').run()
  expect(await w.ready('work')).toBe(9)
})
