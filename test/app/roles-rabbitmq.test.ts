import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../dev/until.ts'
import { spawnCli } from '../support/cli.ts'
import { dlqDriver, rabbitStage, times } from '../support/dead-letters.ts'
import { startLagwise } from '../support/lagwise.ts'

test('a web and a worker process share one SQLite file, and a re-drive outlives the reader of its output', async () => {
  const stage = await rabbitStage()
  onTestFinished(() => stage.close())
  const names = await stage.queueWithDlq('classic')
  await stage.reject(names, times(50, String))
  const config = { sources: [stage.source()] }
  const web = await startLagwise({ config, args: ['--role', 'web'] })
  onTestFinished(async () => void (await web.stop()))
  const worker = await startLagwise({ config, args: ['--role', 'worker', '--data-dir', web.dataDir] })
  onTestFinished(async () => void (await worker.stop()))
  expect((await fetch(`${worker.url}/api/v1/flows`)).status).toBe(404)
  await until(dlqDriver(web.api, names.dlq).find)

  const env = { LAGWISE_URL: web.url, LAGWISE_TOKEN: web.token }
  const { child, ended } = spawnCli(['dlq', 'redrive', names.dlq, '--all', '--yes', '--canary', '0'], {
    env,
    read: false,
  })
  child.stdout.destroy()
  expect((await ended).status).toBe(0)
  expect([await stage.depth(names.queue), await stage.depth(names.dlq)]).toEqual([50, 0])

  expect(await worker.stop()).toBe(0)
  expect(worker.output()).not.toContain('"role":"web"')
  expect(web.output() + worker.output()).not.toContain('"level":"error"')
})
