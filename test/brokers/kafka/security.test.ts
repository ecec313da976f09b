import { randomBytes } from 'node:crypto'
import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } from 'kafkajs'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { uniqueName } from '../../support/brokers.ts'
import {
  type Applications,
  messages,
  openKafka,
  redriveJob,
  scanAll,
  signal,
  stamped,
  startApplications,
  watch,
} from '../../support/kafka.ts'
import { PASSWORD, REAUTHENTICATE_MS, startSecureKafka, startTokenEndpoint } from '../../support/kafka-secure.ts'

let kafka: Awaited<ReturnType<typeof startSecureKafka>>
let apps: Applications
let known: string
beforeAll(async () => {
  kafka = await startSecureKafka()
  apps = await startApplications(kafka.brokers)
  known = await apps.topic()
  await apps.send(known, messages(5))
  await apps.commit('billing', known, [2])
})
afterAll(async () => {
  await apps?.close()
  await kafka?.stop()
})

const overSasl = (sasl: object) => ({ brokers: kafka.listeners.SASL, tls: { ca: kafka.ca }, sasl })

async function expectToWork(settings: object) {
  const broker = openKafka([known], settings)
  expect((await broker.test(signal)).map((check) => check.result)).toEqual(Array(5).fill('passed'))
  expect(await watch(broker).poll('billing')).toMatchObject({ backlog: 3 })
}

async function problemWith(settings: object) {
  const last = (await openKafka([], settings).test(signal)).at(-1)
  if (last?.result !== 'failed') throw new Error(`The test did not fail: ${JSON.stringify(last)}`)
  expect(JSON.stringify(last)).not.toContain(PASSWORD)
  return `${last.problem.code}: ${last.problem.message} ${last.problem.fix}`
}

describe('TLS', () => {
  test('works with a private authority, and with a client certificate', async () => {
    await expectToWork({ brokers: kafka.listeners.TLS, tls: { ca: kafka.ca } })
    await expectToWork({ brokers: kafka.listeners.MTLS, tls: { ca: kafka.ca, ...kafka.client } })
  })

  test('names each mistake', async () => {
    const { listeners, ca, client, stranger } = kafka
    const plain = { mechanism: 'plain', username: 'admin', password: PASSWORD }
    expect(await problemWith({ brokers: listeners.TLS })).toMatch(/^tls: .* requires TLS/)
    expect(await problemWith({ brokers: listeners.SASL, sasl: plain })).toMatch(/^tls: .* requires TLS/)
    expect(await problemWith({ brokers: listeners.TLS, tls: true })).toMatch(/^tls: .* not trusted/)
    const misnamed = listeners.TLS!.replace('127.0.0.1', 'localhost')
    expect(await problemWith({ brokers: misnamed, tls: { ca } })).toMatch(/^tls: .* another name/)
    expect(await problemWith({ brokers: listeners.MTLS, tls: { ca } })).toMatch(/client certificate/)
    expect(await problemWith({ brokers: listeners.MTLS, tls: { ca, ...stranger } })).toMatch(/client certificate/)
    const mismatched = { ca, cert: client.cert, key: stranger.key }
    expect(await problemWith({ brokers: listeners.MTLS, tls: mismatched })).toMatch(/^tls: .* matching pair/)
  })
})

describe('SASL', () => {
  test.for(['plain', 'scram-sha-256', 'scram-sha-512'])(
    '%s signs in, and names a wrong password',
    async (mechanism) => {
      await expectToWork(overSasl({ mechanism, username: 'admin', password: PASSWORD }))
      expect(await problemWith(overSasl({ mechanism, username: 'admin', password: `${PASSWORD}!` }))).toMatch(
        /^credentials: .* refused the username or password/,
      )
    },
  )

  test('names a missing sign-in, and the mechanisms on offer', async () => {
    const brokers = kafka.listeners.PASSWORDS
    expect(await problemWith({ brokers })).toMatch(/^credentials: .* wants a sign-in/)
    const sasl = { mechanism: 'scram-sha-256', username: 'admin', password: PASSWORD }
    expect(await problemWith({ brokers, sasl })).toMatch(/^credentials: .* one that it does: plain/)
  })

  test('OAUTHBEARER shares one token, and outlives its sessions', async () => {
    using endpoint = await startTokenEndpoint(3600)
    const lagwise = watch(openKafka([known], overSasl(endpoint.sasl)))
    for (const untilMs = Date.now() + 2.5 * REAUTHENTICATE_MS; Date.now() < untilMs; ) {
      expect(await lagwise.poll('billing')).toMatchObject({ backlog: 3 })
    }
    expect(endpoint.requests).toEqual(['grant_type=client_credentials&scope=kafka'])
  })

  test('OAUTHBEARER renews a token before it expires', async () => {
    using endpoint = await startTokenEndpoint(6)
    const lagwise = watch(openKafka([known], overSasl(endpoint.sasl)))
    while (endpoint.requests.length < 3) expect(await lagwise.poll('billing')).toMatchObject({ backlog: 3 })
  })

  test('OAUTHBEARER tells a refused client from a refused token', async () => {
    using endpoint = await startTokenEndpoint(-60)
    expect(await problemWith(overSasl({ ...endpoint.sasl, clientSecret: 'wrong' }))).toMatch(
      /^credentials: .* HTTP 401/,
    )
    expect(await problemWith(overSasl(endpoint.sasl))).toMatch(/^credentials: .* refused the token/)
  })

  test("MSK IAM offers a token from AWS's signer, which only MSK would accept", async () => {
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true')
    vi.stubEnv('AWS_PROFILE', undefined)
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'made-up')
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', PASSWORD)
    onTestFinished(() => void vi.unstubAllEnvs())
    expect(await problemWith(overSasl({ mechanism: 'aws-msk-iam', region: 'eu-west-1' }))).toMatch(/refused the token/)
  })
})

describe('rights', () => {
  const as = (username: string) => ({
    brokers: kafka.listeners.PASSWORDS,
    sasl: { mechanism: 'plain', username, password: PASSWORD },
  })

  /** Each right reads like `READ TOPIC orders`, where the name is a prefix, and may begin with `DENY`. */
  async function grant(user: string, ...rights: string[]) {
    const acl = rights.map((right) => {
      const [resourceName = '', type = '', operation = '', permission = 'ALLOW'] = right.split(' ').reverse()
      return {
        principal: `User:${user}`,
        host: '*',
        resourceName,
        resourceType: AclResourceTypes[type as 'TOPIC'],
        resourcePatternType: type === 'CLUSTER' ? ResourcePatternTypes.LITERAL : ResourcePatternTypes.PREFIXED,
        operation: AclOperationTypes[operation as 'READ'],
        permissionType: AclPermissionTypes[permission as 'ALLOW'],
      }
    })
    await apps.admin.createAcls({ acl })
    for (const each of acl) {
      await expect.poll(async () => (await apps.admin.describeAcls(each)).resources).toHaveLength(1)
    }
  }

  test('a user with no rights is told so, and is not shown an empty cluster', async () => {
    expect(await problemWith(as('nobody'))).toMatch(/^permission: .* can see no topic/)
    const { warnings } = await openKafka(null, as('nobody')).poll(signal)
    expect(warnings.map((warning) => warning.message).join()).toMatch(/no topic.*no group/)
  })

  test('Describe is enough to watch and to date a backlog, and a marker then only warns', async () => {
    const [old, marked] = [await apps.topic(), await apps.topic()]
    await apps.send(old, messages(50, stamped(3 * 3600)))
    await (await apps.transaction(marked, messages(3))).commit()
    await Promise.all([apps.commit('watched-old', old, [10]), apps.commit('watched-marked', marked, [3])])
    await grant('watcher', 'DESCRIBE TOPIC orders', 'DESCRIBE GROUP watched')
    const broker = openKafka([old, marked], as('watcher'))
    const lagwise = watch(broker, 2)

    const seen = await lagwise.until('watched-old', ({ waiting }) => expect(waiting).toBeCloseTo(3 * 3600, -2.7))
    expect(seen.figures.lossInSeconds.state).toBe('unknown')
    expect(lagwise.warnings()).toMatchObject([{ message: expect.stringContaining('DescribeConfigs') }])
    await lagwise.until('watched-marked', ({ code, status, sample }) => {
      expect(sample.partitions[0]!.probe).toMatchObject({
        found: 'unreadable',
        reason: expect.stringContaining('Read'),
      })
      expect([code, status]).toEqual(['possible-marker', 'warning'])
    })
    expect((await broker.test(signal)).map(({ result }) => result).join()).toBe('passed,passed,passed,warning,warning')
    expect(await broker.deadLetters.survey({ topic: old }, signal)).toMatchObject({ mode: 'refused' })
    await expect(scanAll(broker, old)).rejects.toMatchObject({ problem: { code: 'permission' } })
  })

  test('a denied group is named, and the others are read', async () => {
    await apps.commit('secret', known, [0])
    await grant('partial', 'DESCRIBE CLUSTER kafka-cluster', 'DESCRIBE TOPIC orders', 'DESCRIBE GROUP billing')
    const lagwise = watch(openKafka([known], as('partial')))
    expect(await lagwise.poll('billing')).toMatchObject({ backlog: 3 })
    expect(lagwise.warnings()[0]).toMatchObject({ code: 'permission', message: expect.stringContaining('secret') })
  })

  test('a flow whose group or topic becomes denied is unknown, and does not vanish', async () => {
    const other = await apps.topic()
    await Promise.all([
      apps.commit('shop-a', known, [1]),
      apps.commit('shop-b', other, [0]),
      apps.commit('shop-c', known, [0]),
    ])
    await grant('revoked', 'DESCRIBE TOPIC orders', 'DESCRIBE GROUP shop')
    const lagwise = watch(openKafka([known, other], as('revoked')))
    expect(await lagwise.poll('shop-a')).toMatchObject({ backlog: 4 })
    const last = await openKafka([known, other], as('revoked')).poll(signal)

    await grant('revoked', 'DENY DESCRIBE GROUP shop-a', `DENY DESCRIBE TOPIC ${other}`)
    for (const [group, subject] of [
      ['shop-a', 'group shop-a'],
      ['shop-b', `topic ${other}`],
      ['shop-a', 'group shop-a'],
    ] as const) {
      const { backlog, diagnosis } = await lagwise.poll(group)
      expect([backlog, diagnosis.summary]).toEqual(['unknown', expect.stringContaining(`lacks Describe on ${subject}`)])
    }
    expect(await lagwise.poll('shop-c')).toMatchObject({ backlog: 5 })

    // A new connection is told what was there, and drops only what is gone or no longer included.
    const gone = [
      { group: 'shop-deleted', topic: known },
      { group: 'shop-c', topic: 'orders-deleted' },
      { group: 'shop-a', topic: 'orders-excluded' },
    ].map((address) => ({ address }))
    const restarted = openKafka([known, other, 'orders-deleted'], as('revoked'))
    for (const handed of [{ flows: [...last.flows, ...gone], dlqs: [] }, undefined]) {
      const { flows } = await restarted.poll(signal, handed)
      expect(flows.map(({ address, sample }) => [address.group, sample.problem]).sort()).toEqual([
        ['shop-a', expect.stringContaining('group shop-a')],
        ['shop-b', expect.stringContaining(`topic ${other}`)],
        ['shop-c', undefined],
      ])
    }
  })

  test('a DLQ that becomes denied is unknown, also after a restart, and one that is deleted is gone', async () => {
    const [denied, deleted] = [`${uniqueName('orders')}-dlt`, `${uniqueName('orders')}-dlt`]
    await Promise.all([apps.createTopic(denied), apps.createTopic(deleted)])
    await grant('blinded', 'DESCRIBE TOPIC orders')
    const running = openKafka([denied, deleted], as('blinded'))
    const last = await running.poll(signal)
    expect(last.dlqs).toHaveLength(2)

    await grant('blinded', `DENY DESCRIBE TOPIC ${denied}`)
    await apps.deleteTopic(deleted)
    for (const broker of [running, openKafka([denied, deleted], as('blinded'))]) {
      const { dlqs, warnings } = await broker.poll(signal, last)
      expect(dlqs).toMatchObject([{ address: { topic: denied }, depth: null }])
      expect(warnings).toContainEqual(expect.objectContaining({ message: expect.stringContaining(denied) }))
    }
  })

  test.for([
    ['writer', 'at-least-once', []],
    ['cursorless', 'at-least-once', ['WRITE TRANSACTIONAL_ID lagwise-redrive-']],
    ['redriver', 'exactly-once', ['WRITE TRANSACTIONAL_ID lagwise-redrive-', 'READ GROUP lagwise-redrive-']],
  ] as const)('%s re-drives %s, and fails only the letters that it cannot send', async ([user, guarantee, rights]) => {
    const [dlq, forbidden] = [await apps.topic(), await apps.topic()]
    // Without DescribeConfigs, this limit is learnt from the broker's refusals.
    const target = await apps.topic(1, { 'max.message.bytes': '4000' })
    const absent = uniqueName('orders')
    const sizes = Array.from({ length: 40 }, (_, index) => (index === 20 ? 5000 : 1000))
    await apps.send(
      dlq,
      sizes.map((size) => ({ value: randomBytes(size) })),
    )
    await grant(user, 'READ TOPIC orders', `WRITE TOPIC ${target}`, 'CREATE TOPIC orders', ...rights)
    const broker = openKafka([], as(user))
    expect(await broker.deadLetters.survey({ topic: dlq }, signal)).toMatchObject({ mode: 'in-place', guarantee })

    const { letters } = await scanAll(broker, dlq)
    const job = redriveJob(broker, dlq, letters, target)
    const end = await job.run({
      prepare: ({ message }, { id }) => ({
        message,
        target: { topic: [forbidden, absent][id] ?? target, partition: 0 },
      }),
    })
    expect(end).toEqual({ finished: true, guarantee })
    expect([0, 1, 20].map((id) => job.outcomes.get(id))).toMatchObject(
      [/lacks Write/, /no topic/, /max.message.bytes/].map((reason) => ({ reason: expect.stringMatching(reason) })),
    )
    const expected = letters.filter((_, id) => id > 1 && id !== 20).map(({ message }) => message.body)
    await expect
      .poll(async () => (await scanAll(broker, target)).letters.map(({ message }) => message.body))
      .toEqual(expected)
    expect(await apps.admin.listTopics()).not.toContain(absent)
  })
})
