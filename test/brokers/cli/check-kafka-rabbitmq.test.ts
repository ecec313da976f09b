import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { kafkaBrokers, rabbitmq } from '../../support/brokers.ts'
import { cli } from '../../support/cli.ts'
import { configText, tempDir } from '../../support/lagwise.ts'

function check(password: string) {
  const { managementUrl, amqpUrl, username } = rabbitmq()
  const sources = [
    { name: 'events', kafka: { brokers: kafkaBrokers() } },
    { name: 'tasks', rabbitmq: { managementUrl, amqpUrl, username, password } },
  ]
  const file = join(tempDir(), 'lagwise.yaml')
  writeFileSync(file, configText({ sources }))
  return cli(['check', file])
}

test('check connects to each source', async () => {
  expect(await check(rabbitmq().password)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/events\n +ok .*tasks\n +ok /s),
  })
})

test('a wrong password fails that source alone, and is not shown', async () => {
  const { status, stdout, stderr } = await check('hunter2')
  expect(status).toBe(1)
  expect(stdout).toMatch(/events\n +ok .*tasks\n.*FAILED/s)
  expect(stdout + stderr).not.toContain('hunter2')
})
