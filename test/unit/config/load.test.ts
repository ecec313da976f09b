// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config file's own placeholders
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parseDurationSeconds } from '../../../lib/config/duration.ts'
import { globMatches } from '../../../lib/config/glob.ts'
import { loadConfig, parseConfig } from '../../../lib/config/load.ts'
import { admits } from '../../../lib/config/source.ts'
import { tempDir } from '../../support/lagwise.ts'

const CLEAN = `publicUrl: https://lagwise.example.com
pollInterval: 10s
sources:
  - name: events
    kafka:
      brokers: [localhost:9092, localhost:9093]
  - name: tasks
    rabbitmq:
      managementUrl: http://localhost:15672
      amqpUrl: amqp://localhost:5672
      username: lagwise
      password: \${RABBITMQ_PASSWORD}
rules:
  - name: checkout
    match: { source: events, group: "checkout-*" }
    sla: 5m
    notify: [on-call]
channels:
  - name: on-call
    webhook: { url: "https://example.com/hook" }
`

function load(content: string | Buffer, password = 'secret') {
  const dir = tempDir()
  writeFileSync(join(dir, 'lagwise.yaml'), content)
  writeFileSync(join(dir, 'password.txt'), 'from a file\n')
  return loadConfig(join(dir, 'lagwise.yaml'), { RABBITMQ_PASSWORD: password }).config
}

const passwordOf = (written: string, variable?: string) =>
  load(
    CLEAN.replace('${RABBITMQ_PASSWORD}', () => written),
    variable,
  ).sources[1]!.rabbitmq!.password

test.each([
  ['a byte order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['non-breaking spaces', CLEAN.replaceAll('  ', '\u00a0\u00a0').replace('sla: ', 'sla:\u00a0')],
  ['an anchor', CLEAN.replace('name: events', 'name: &main events').replace('source: events', 'source: *main')],
  ['brokers with commas between', CLEAN.replace('[localhost:9092, localhost:9093]', 'localhost:9092, localhost:9093')],
  ['trailing slashes', CLEAN.replace(':15672', ':15672/').replace('example.com\n', 'example.com/\n')],
  ['an address in capitals', CLEAN.replace('https://lagwise', 'HTTPS://Lagwise')],
  ['one channel and not a list', CLEAN.replace('[on-call]', 'on-call')],
  ['a key with nothing after it', CLEAN.replace('    sla: 5m\n', '    sla: 5m\n    owner:\n')],
])('a file with %s reads as the clean one', (_, text) => {
  expect(load(text)).toEqual(load(CLEAN))
})

test('a name may hold combining marks, as Hindi and decomposed accents do', () => {
  for (const name of ['भुगतान', 'e\u0301ve\u0301nements'])
    expect(load(CLEAN.replace('name: tasks', `name: ${name}`)).sources[1]!.name).toBe(name)
})

test('an empty file is no config', () => {
  expect(load('# nothing yet\nrules:\n')).toMatchObject({ sources: [], rules: [], channels: [], pollInterval: '10s' })
})

test('a password is taken as it was written', () => {
  expect(passwordOf('007')).toBe('007')
  expect(passwordOf('"a:\u00a0b"')).toBe('a:\u00a0b')
  expect(passwordOf('true')).toBe('true')
  expect(passwordOf('${RABBITMQ_PASSWORD}', 'a: [b] #c ${D}')).toBe('a: [b] #c ${D}')
  expect(passwordOf('${UNSET:-guest}')).toBe('guest')
  expect(passwordOf('$${KEPT}')).toBe('${KEPT}')
  expect(passwordOf('${file:password.txt}')).toBe('from a file')
})

test.each(
  [
    [CLEAN.replace('sla: 5m', 'sla: 300'), 'lagwise.yaml:16: rules[0].sla: Expected a duration with its unit'],
    [CLEAN.replace('example.com\n', 'example.com/lagwise\n'), 'publicUrl: Lagwise is served at the root of a host'],
    [CLEAN.replace('10s', '500ms'), 'lagwise.yaml:2: pollInterval: Expected at least 1s'],
    [CLEAN.replace('    sla: 5m\n', ''), 'lagwise.yaml:14: rules[0].sla: '],
    [CLEAN.replace('notify', 'notfy'), 'lagwise.yaml:17: rules[0].notfy: Unknown key'],
    [CLEAN.replace('name: tasks', 'name: events'), 'lagwise.yaml:7: sources[1].name: "events" is used twice'],
    [
      CLEAN.replace('RABBITMQ_PASSWORD', 'NOPE'),
      'lagwise.yaml:12: sources[1].rabbitmq.password: The environment variable NOPE',
    ],
    [
      CLEAN.replace('    kafka:\n      brokers: [localhost:9092, localhost:9093]\n', ''),
      'lagwise.yaml:4: sources[0]: A source needs',
    ],
    [`${CLEAN}rules: []\n`, 'lagwise.yaml:21: rules: Map keys must be unique'],
    [CLEAN.replace('    sla', '\tsla'), 'lagwise.yaml:16: Tabs are not allowed'],
    [CLEAN.replace('"checkout-*"', '“checkout-*”'), 'lagwise.yaml:15: Use straight quotes'],
    [CLEAN.replace('"checkout-*"', '*-checkout'), 'lagwise.yaml:15: Put a value that starts with * in quotes'],
    [CLEAN.replace('username: ', 'username: !'), 'lagwise.yaml:11: Put a value that starts with ! in quotes'],
    [`\`\`\`yaml\n${CLEAN}\`\`\`\n`, 'lagwise.yaml:1: Remove the ``` lines'],
    [
      'oidc: { issuer: "https://id.example.com", clientId: a, clientSecret: b, groups: { ops: [{ role: admin }] } }',
      'oidc: Set publicUrl too',
    ],
    ['- just\n- a list\n', 'lagwise.yaml:1: Expected keys such as sources'],
    [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'it is not UTF-8 text'],
    [`#${' '.repeat(5_000_000)}`, 'larger than 5 MB'],
  ].map(([text, message]) => ({ text: text!, message: String(message) })),
)('a mistake is named: $message', ({ text, message }) => {
  expect(() => load(text)).toThrow(message)
})

test('a mistake on the line of a password does not show it', () => {
  expect(() => passwordOf('hunter2: x: y')).toThrow(/^(?!.*hunter2).*lagwise.yaml:12: /s)
})

test('durations', () => {
  const read = ['90s', '5 min', '1h30m', '1.5 Hours', '2d', '250ms', '5', '-5m', '1h foo', 'm', ''].map(
    parseDurationSeconds,
  )
  expect(read).toEqual([90, 300, 5400, 5400, 172_800, 0.25, null, null, null, null, null])
})

test('in a glob, only * and ? are special', () => {
  expect(globMatches('checkout-*', 'checkout-eu.v2')).toBe(true)
  expect(globMatches('*.?', 'a/b.c')).toBe(true)
  expect(globMatches('a.b', 'axb')).toBe(false)
  expect(globMatches('[ab]', 'a')).toBe(false)
  expect(globMatches(`${'*a'.repeat(50)}b`, 'a'.repeat(250))).toBe(false)
})

test('a source admits what is included and not excluded', () => {
  const source = { name: 'events', include: [{ group: 'shop-*', topic: 'orders*' }], exclude: [{ group: '*-test' }] }
  expect(admits(source, { group: 'shop-eu', topic: 'orders' })).toBe(true)
  expect(admits(source, { group: 'shop-test', topic: 'orders' })).toBe(false)
  expect(admits(source, { group: 'other', topic: 'orders' })).toBe(false)
  expect(admits(source, { topic: 'orders-dlt' })).toBe(true)
  expect(admits(source, { topic: 'other-dlt' })).toBe(false)
  const byGroup = { ...source, include: [{ group: 'shop-*' }] }
  expect([false, true].map((fed) => admits(byGroup, { topic: 'other-dlt' }, fed))).toEqual([false, true])
})

test.each([
  ['sources:\n  - name: a\n    kafka: { brokers: a, broker: b }\n', /broker: Unknown key.* are: brokers, tls, sasl$/],
  ['publicURL: http://a\n', /publicURL: Unknown key.* are: publicUrl, /],
  ['channels:\n  - name: a\n    webhook: https://example.com/hook\n', /webhook: Expected keys under it. They are: url/],
])('a mistake in %j names the keys that belong there', (text, mistake) => {
  expect(() => parseConfig(text, 'lagwise.yaml', { env: {}, readFile: () => '' })).toThrow(mistake)
})

test('a file that is not there is said to be so in plain words', () => {
  expect(() => loadConfig('nope.yaml')).toThrow(/^Cannot read nope.yaml: no such file or directory$/)
})
