import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempDir } from '../../support/lagwise.ts'
import { numbered, QUORUM, workspace } from '../../support/rabbitmq.ts'

test.each([
  ['classic', {}],
  ['quorum', { ...QUORUM, 'x-delivery-limit': 20 }],
])('a re-drive from a %s DLQ that is killed at each kind of step loses nothing', async (_, args) => {
  const w = await workspace()
  const all = numbered(4000)
  await w.declare('dead', args, all)
  await w.declare('work')
  const isChosen = (_: unknown, index: number) => index % 2 === 0
  const letters = (await w.scan('dead', { allowRotation: true })).letters.filter(isChosen)
  const job = w.job('dead', letters, 'work')
  const outcomesFile = join(tempDir(), 'outcomes')
  const { managementUrl, amqpUrl, username, password } = w.broker

  const crashes = [20, 21, 22, 23, 24, 25]
  for (const dieAt of crashes) {
    writeFileSync(outcomesFile, '')
    const pending = letters
      .map(({ ref }, id) => ({ id, ref }))
      .filter(({ id }) => job.outcomes.get(id)?.result !== 'sent')
    const child = spawn(process.execPath, [join(import.meta.dirname, '../../support/rabbitmq-pass.ts')], {
      stdio: ['pipe', 'inherit', 'inherit'],
    })
    const settings = { managementUrl, amqpUrl, username, password }
    child.stdin.end(JSON.stringify({ settings, vhost: w.vhost, pending, outcomesFile, dieAt }))
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL')
    for (const line of readFileSync(outcomesFile, 'utf8').split('\n').filter(Boolean))
      await job.record(JSON.parse(line))
  }
  await job.run({ allowRotation: true })

  const [sent, left] = [await w.contents('work'), await w.contents('dead')]
  expect(new Set(sent)).toEqual(new Set(all.filter(isChosen)))
  expect(new Set([...sent, ...left])).toEqual(new Set(all))
  expect(sent.length + left.length).toBeLessThanOrEqual(all.length + crashes.length * 500)
})
