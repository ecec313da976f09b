import { expect, test } from 'vitest'
import { networkProblem } from '../../../lib/brokers/network-problem.ts'
import { rabbitmqSettings, withoutSecrets } from '../../../lib/brokers/rabbitmq/settings.ts'

const GIVEN = { managementUrl: 'http://a:15672', amqpUrl: 'amqp://a', username: 'u', password: 'secret' }

test.each([
  ['http://a:15672/', ['http://a:15672']],
  [' https://a/rabbit/#/queues ', ['https://a/rabbit']],
  ['http://a/rabbit/api/', ['http://a/rabbit']],
  ['http://a, http://[::1]:1', ['http://a', 'http://[::1]:1']],
])('%s is read as it is meant, and reads the same again', (managementUrl, expected) => {
  const settings = rabbitmqSettings.parse({ ...GIVEN, managementUrl })
  expect(settings.managementUrl).toEqual(expected)
  expect(rabbitmqSettings.parse(settings)).toEqual(settings)
})

test('credentials in a URL move to their keys, and no secret is shown', () => {
  const tls = { ca: 'ca', key: 'secret' }
  const settings = rabbitmqSettings.parse({ managementUrl: 'http://a', amqpUrl: 'amqps://u:secret%40@a/shop', tls })
  expect(settings).toMatchObject({ amqpUrl: ['amqps://a'], username: 'u', password: 'secret@' })
  expect(JSON.stringify(withoutSecrets(settings))).not.toContain('secret')
})

test.each([
  [{ amqpUrl: 'amqp://u:other-secret@a' }, 'password'],
  [{ managementUrl: 'http://u:1/secret@a' }, 'managementUrl'],
  [{ amqpUrl: 'amqp://u:secret#@a' }, 'amqpUrl'],
  [{ amqpUrl: 'http://a' }, 'amqpUrl'],
  [{ managementUrl: [] }, 'managementUrl'],
  [{ username: undefined }, 'username'],
])('%o is refused without being repeated', (changes, key) => {
  const { error } = rabbitmqSettings.safeParse({ ...GIVEN, ...changes })
  expect(error?.issues.map((issue) => issue.path[0])).toEqual([key])
  expect(error?.message).not.toContain('secret')
})

const coded = (code: string) => Object.assign(new Error('failed'), { code })
const looping: Error = new Error('loop')
looping.cause = looping

test.each([
  [new Error('wrapped', { cause: coded('ENOTFOUND') }), 'dns'],
  [new AggregateError([coded('ETIMEDOUT'), coded('ECONNREFUSED')]), 'refused'],
  [new AggregateError([coded('ECONNRESET'), coded('DEPTH_ZERO_SELF_SIGNED_CERT')]), 'tls'],
  [new DOMException('late', 'TimeoutError'), 'timeout'],
  [looping, undefined],
  ['text', undefined],
])('the network problem behind %s is %s', (error, code) => {
  expect(networkProblem(error, 'a:1')?.code).toBe(code)
})
