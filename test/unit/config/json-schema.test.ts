import { globSync, readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { configFile } from '../../../lib/config/file.ts'
import { parseConfig } from '../../../lib/config/load.ts'
import { cli } from '../../support/cli.ts'

const printed = await cli(['config-schema'])
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(printed.stdout))

/** Something that a variable of this name could hold. */
const SUITABLE: [RegExp, string][] = [
  [/AMQP/i, 'amqp://localhost:5672'],
  [/SECRET/i, `whsec_${'A'.repeat(32)}`],
  [/URL|SLACK|TEAMS|HOOK/i, 'https://example.com'],
  [/BROKER/i, 'localhost:9092'],
  [/PORT|LIMIT/i, '465'],
  [/MECHANISM/, 'plain'],
  [/SWITCH/, 'yes'],
]
const suitable = (name: string) => SUITABLE.find(([pattern]) => pattern.test(name))?.[1] ?? 'a'.repeat(32)
const surroundings = { env: new Proxy({}, { get: (_, name) => suitable(String(name)) }), readFile: suitable }

function expectAccepted(text: string, file: string) {
  parseConfig(text, file, surroundings)
  validate(parse(text, { merge: true }))
  expect(validate.errors).toBeNull()
}

const kafka = (more: string) => `sources:\n  - name: events\n    kafka:\n      brokers: a:9092\n      ${more}\n`
const rule = (more: string) => `rules:\n  - name: 2024\n    match: { group: 7 }\n    sla: " 5 min"\n    ${more}\n`
const email = (more: string) =>
  `channels:\n  - name: mail\n    email:\n      host: a\n      from: a@b\n      to: a@b, c@d\n      ${more}\n`

test.each([
  '',
  'rules:\nsources:\nalerting:\n',
  `publicUrl: \${URL}`,
  kafka('tls: yes'),
  kafka(`tls: \${SWITCH}`),
  kafka('sasl: { mechanism: SCRAM_SHA_512, username: 12, password: true }'),
  kafka(`sasl: { mechanism: "\${MECHANISM}", username: a, password: "\${file:password}" }`),
  rule('notify: a, b'),
  rule('notify: { critical: a, warning: }'),
  rule('labels: { tier: 1, paid: true, gone: }'),
  rule(`downstreamLimit: \${LIMIT}`),
  rule('downstreamLimit: "12"'),
  rule('quiet: [{ days: "Monday, tue", from: 2:00, to: "03:00", timeZone: UTC }]'),
  email(`port: \${PORT}`),
  email('tls: implicit'),
])('the schema takes what the loader takes: %j', (text) => expectAccepted(text, 'lagwise.yaml'))

test.each([
  'rule: []',
  'rules: { name: a }',
  'rules: [{ name: a, match: {} }]',
  'sources: events',
  kafka('sasl: { mechanism: gssapi, username: a, password: b }'),
  kafka('tls: maybe'),
  rule('notfy: a'),
  rule('downstreamLimit: 0'),
  email('tls: ssl'),
])('both refuse %j', (text) => {
  expect(() => parseConfig(text, 'lagwise.yaml', surroundings)).toThrow('lagwise.yaml:')
  expect(validate(parse(text))).toBe(false)
})

const OWN_KEY = new RegExp(`^(${Object.keys(configFile.shape).join('|')}):`, 'm')
const examples = globSync(['README.md', 'docs/**/*.md']).flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/^( *)```ya?ml\n(.*?)^\1```/gms)]
    .map(([, indent = '', block = ''], index) => ({
      name: `${file}, YAML block ${index + 1}`,
      text: block.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }))
    .filter(({ text }) => OWN_KEY.test(text)),
)

test('the docs have config examples', () => {
  expect(examples.map(({ name }) => name)).toContain('docs/configuration.md, YAML block 1')
})

test.each([...examples, { name: 'the demo', text: readFileSync('dev/demo/lagwise.yaml', 'utf8') }])(
  'the loader and the schema take $name',
  ({ name, text }) => expectAccepted(text, name),
)
