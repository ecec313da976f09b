import { expect, test } from 'vitest'
import { kafkaSettings, withoutSecrets } from '../../../lib/brokers/kafka/settings.ts'

const oauth = { mechanism: 'oauthbearer', tokenUrl: 'https://id.test/token', clientId: 'lagwise', clientSecret: 'hush' }

test.for([
  ['a:9092, b:9093,', ['a:9092', 'b:9093']],
  [['a:9092,b:9093'], ['a:9092', 'b:9093']],
  [
    ['SASL_SSL://a:9092', ' [::1]:9092 ', 'kafka_1'],
    ['a:9092', '[::1]:9092', 'kafka_1'],
  ],
])('brokers typed as %j are understood', ([brokers, expected]) => {
  expect(kafkaSettings.parse({ brokers }).brokers).toEqual(expected)
})

test('parsed settings parse to themselves', () => {
  const sasl = { mechanism: 'SCRAM-SHA-512', username: 'a', password: ' with spaces ' }
  const settings = kafkaSettings.parse({ brokers: 'SSL://a:1,b:2', tls: { ca: 'pem' }, sasl })
  expect(settings.sasl).toEqual({ ...sasl, mechanism: 'scram-sha-512' })
  expect(kafkaSettings.parse(settings)).toEqual(settings)
})

test.for([
  [{ brokers: '' }, 'brokers', /at least one/],
  [{ brokers: ['a:70000'] }, 'brokers.0', /host:port/],
  [{ brokers: ['a:1', 'http://b:1/'] }, 'brokers.1', /host:port/],
  [{ brokers: [9092] }, 'brokers.0', /host:port/],
  [{ tls: 'yes' }, 'tls', /Expected true/],
  [{ tls: { cert: 'pem' } }, 'tls', /both cert and key/],
  [{ sasl: { mechanism: 'gssapi' } }, 'sasl.mechanism', /scram-sha-256/],
  [{ sasl: { mechanism: 'aws-msk-iam', region: 'eu-west-1' } }, 'tls', /needs tls/],
  [{ sasl: { ...oauth, tokenUrl: 'https://me:hush@id.test/' } }, 'sasl.tokenUrl', /clientSecret/],
] as const)('%j is refused at %s', ([settings, path, message]) => {
  const [issue] = kafkaSettings.safeParse({ brokers: 'a:1', ...settings }).error?.issues ?? []
  expect([issue?.path.join('.'), issue?.message]).toEqual([path, expect.stringMatching(message)])
})

test.for([oauth, { mechanism: 'plain', username: 'lagwise', password: 'hush' }])(
  '$mechanism shows no secret',
  (sasl) => {
    const settings = kafkaSettings.parse({ brokers: 'a:1', tls: { cert: 'public', key: 'hush' }, sasl })
    const shown = JSON.stringify(withoutSecrets(settings))
    expect(shown).toContain('lagwise')
    expect(shown).not.toContain('hush')
  },
)
