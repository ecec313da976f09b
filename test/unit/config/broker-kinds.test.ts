import { expect, test, vi } from 'vitest'
import { readSettings } from '../../../app/(signed-in)/sources/read-settings.ts'
import { BROKERS } from '../../../lib/brokers/index.ts'
import { startInProcess } from '../../support/lagwise.ts'

// A third kind, of the same shape as Kafka, that exists nowhere but in the register.
vi.mock('../../../lib/brokers/index.ts', async (original) => {
  const { z } = await import('zod')
  const ledger = {
    label: 'Ledger',
    shape: 'log',
    settings: z.strictObject({ url: z.string(), token: z.string() }),
    addressKey: 'url',
    form: [],
    withoutSecrets: ({ url }: any) => ({ url }),
    open: async () => ({
      poll: async () => ({
        flows: [
          {
            address: { group: 'billing', topic: 'orders' },
            sample: { kind: 'log', atMs: Date.now(), consumers: 1, logId: 'orders', partitions: [] },
          },
        ],
        dlqs: [{ address: { topic: 'orders.dlq' }, depth: 0, feeds: [], evidence: 'Its name' }],
        warnings: [],
        requests: 1,
      }),
      deadLetters: { describeTarget: async () => ({ exists: true }) },
      close: async () => {},
    }),
  }
  return { BROKERS: { ...(await original<{ BROKERS: object }>()).BROKERS, ledger } }
})

test('a kind that is only registered is configured, polled and named as itself', async ({ onTestFinished }) => {
  const lagwise = await startInProcess()
  onTestFinished(() => lagwise.stop())
  const source = await lagwise.api('POST /sources', { name: 'books', ledger: { url: 'here', token: 'secret' } } as any)
  expect([source.kind, source.settings]).toEqual(['ledger', { url: 'here' }])
  await expect.poll(async () => (await lagwise.api('GET /flows', {})).items.map(({ kind }) => kind)).toEqual(['ledger'])
  expect((await lagwise.api('GET /dlqs', {})).items.map(({ kind }) => kind)).toEqual(['ledger'])
  const mark = await lagwise.api('POST /dlq-marks', { source: 'books', name: 'failed', isDlq: true })
  expect(mark).not.toHaveProperty('vhost')
})

test.each([
  ['kafka', { brokers: 'a:1', 'sasl.mechanism': '' }, { brokers: ['a:1'] }],
  [
    'kafka',
    { brokers: 'a:1', tls: 'on', 'tls.ca': '', 'sasl.mechanism': 'aws-msk-iam', 'sasl.region': 'eu-west-1' },
    { brokers: ['a:1'], tls: true, sasl: { mechanism: 'aws-msk-iam', region: 'eu-west-1' } },
  ],
  [
    'kafka',
    {
      ...{ brokers: 'a:1, b:2', tls: 'on', 'tls.ca': 'PEM', 'sasl.mechanism': 'oauthbearer', 'sasl.scope': '' },
      ...{ 'sasl.tokenUrl': 'https://login/', 'sasl.clientId': 'me', 'sasl.clientSecret': 's' },
      'sasl.extensions': 'pool = p=1, cluster=c,',
    },
    {
      brokers: ['a:1', 'b:2'],
      tls: { ca: 'PEM' },
      sasl: {
        mechanism: 'oauthbearer',
        tokenUrl: 'https://login/',
        clientId: 'me',
        clientSecret: 's',
        extensions: { pool: 'p=1', cluster: 'c' },
      },
    },
  ],
  [
    'rabbitmq',
    { managementUrl: 'http://u:p@a:1', amqpUrl: 'amqp://a:2', username: '', password: '', 'tls.ca': '' },
    { managementUrl: ['http://a:1'], amqpUrl: ['amqp://a:2'], username: 'u', password: 'p' },
  ],
] as const)("%s's form gives settings that its schema takes: %j", (kind, typed, expected) => {
  const data = new FormData()
  for (const [name, value] of Object.entries(typed)) data.set(`${kind}.${name}`, value)
  expect(BROKERS[kind].settings.parse(readSettings(data, kind, BROKERS[kind].form))).toEqual(expected)
})
