import { readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { cli } from '../../support/cli.ts'
import { tempDir } from '../../support/lagwise.ts'

function saved(text: string): string {
  const file = join(tempDir(), 'lagwise.yaml')
  writeFileSync(file, text)
  return file
}

const rule = (name: string, match: string, more = '') => `  - name: ${name}\n    match: ${match}\n    sla: 5m\n${more}`

test('a good file passes, however it is named, and nothing is written', async () => {
  const file = saved(`rules:\n${rule('a', '{ group: a }')}`)
  const valid = { status: 0, stdout: `${file} is valid: 0 sources, 1 rule, 0 channels.\n` }
  expect(await cli(['check', file])).toMatchObject(valid)
  expect(await cli(['check', '--config', file])).toMatchObject(valid)
  expect(await cli(['check'], { env: { LAGWISE_CONFIG: file } })).toMatchObject(valid)
  expect(readdirSync(dirname(file))).toEqual(['lagwise.yaml'])
  expect((await cli(['check'])).status).toBe(2)
})

test('a mistake is given with its file, line and key', async () => {
  const file = saved(`rules:\n${rule('a', '{ group: a }').replace('5m', '300')}`)
  const { status, stdout } = await cli(['check', file, '--json'])
  expect(status).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    errors: [expect.stringContaining(`${file}:4: rules[0].sla: `)],
  })
})

test('a route to a missing channel fails, unless the channel is known to be in the browser', async () => {
  const file = saved(`rules:\n${rule('a', '{ group: a }', '    notify: { critical: [pager] }\n')}`)
  expect(await cli(['check', file])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${file}:5: rules[0].notify: There is no channel named "pager"`),
  })
  expect((await cli(['check', file, '--known-channel', 'pager'])).status).toBe(0)
})

test('tied rules and a misspelt source are warnings, which fail only a strict check', async () => {
  const rules = rule('a', '{ group: "shop-*" }') + rule('b', '{ group: "*-live" }') + rule('c', '{ source: evnts }')
  const file = saved(`rules:\n${rules}sources:\n  - { name: events, kafka: { brokers: "127.0.0.1:1" } }\n`)
  const { status, stdout } = await cli(['check', file, '--offline'])
  expect(status).toBe(0)
  expect(stdout).toContain(`warning: ${file}:5: rules[1]: The rules "a" and "b" are equally specific`)
  expect(stdout).toContain(`warning: ${file}:9: rules[2].match.source: No source in this file matches "evnts"`)
  expect((await cli(['check', file, '--offline', '--strict'])).status).toBe(1)
})

test('a source that cannot be reached fails the check', async () => {
  const file = saved(`sources:\n  - { name: events, kafka: { brokers: "127.0.0.1:${await freePort()}" } }\n`)
  expect(await cli(['check', file])).toMatchObject({ status: 1, stdout: expect.stringMatching(/events\n +FAILED/) })
})
