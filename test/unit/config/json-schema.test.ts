import { globSync, readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { grants } from '../../../lib/config/access.ts'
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

const pages = globSync(['*.md', 'docs/**/*.md']).map((file) => ({ file, text: readFileSync(file, 'utf8') }))
const blocks = pages.flatMap(({ file, text }) =>
  [...text.matchAll(/^( *)```ya?ml\n(.*?)^\1```/gms)].map(([, indent = '', block = ''], index) => ({
    name: `${file}, YAML block ${index + 1}`,
    text: block.replace(new RegExp(`^${indent}`, 'gm'), ''),
  })),
)

/** Any block that is not named here has to be a config file, so a misspelt key cannot hide one from the loader. */
const OTHER_BLOCKS: Record<string, (value: unknown) => void> = {
  'docs/security.md, YAML block 1': (value) => grants.parse(value),
  'docs/keda.md, YAML block 1': (value) => expect(value).toHaveProperty('triggers'),
  'docs/metrics.md, YAML block 1': (value) => expect(value).toHaveProperty('scrape_configs'),
}

test.each(Object.entries(OTHER_BLOCKS))('%s is valid, and is not a config file', (name, check) => {
  check(parse(blocks.find((block) => block.name === name)!.text))
})

test.each([
  ...blocks.filter(({ name }) => !OTHER_BLOCKS[name]),
  { name: 'the demo', text: readFileSync('dev/demo/lagwise.yaml', 'utf8') },
])('the loader and the schema take $name', ({ name, text }) => expectAccepted(text, name))

function keysIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return []
  return [...Object.keys('properties' in schema ? schema.properties! : {}), ...Object.values(schema).flatMap(keysIn)]
}

test('the docs name every config key', () => {
  const manual = pages.map(({ text }) => text).join()
  const keys = new Set(keysIn(JSON.parse(printed.stdout)))
  expect(keys).toContain('bearerToken')
  expect([...keys].filter((key) => !new RegExp(`[\`.]${key}\`|[ {]${key}:`).test(manual))).toEqual([])
})
