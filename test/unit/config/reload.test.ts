// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config file's own placeholders

import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Writable } from 'node:stream'
import { pino } from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { ConfigFile } from '../../../lib/config/reload.ts'
import { reloadInto } from '../../../lib/services/reload-config.ts'
import { startInProcess, tempDir } from '../../support/lagwise.ts'

const withSla = (sla: string) => `rules:\n  - name: all\n    match: { group: "*" }\n    sla: ${sla}\n`

async function watched(path: string) {
  const lagwise = await startInProcess({ worker: false })
  const logged: any[] = []
  const sink = new Writable({ write: (line, _, done) => done(void logged.push(JSON.parse(line))) })
  const reloading = reloadInto(lagwise.store, pino(sink), lagwise.url)
  const file = new ConfigFile(path)
  await reloading.apply(file.load())
  const stop = new AbortController()
  const watching = file.watch(reloading, stop.signal, 20)
  onTestFinished(async () => {
    stop.abort()
    await watching
    await lagwise.stop()
  })
  const slas = async () => (await lagwise.api('GET /rules', {})).items.map(({ sla }) => sla).join()
  const problem = async () => (await lagwise.api('GET /summary', {})).configProblem
  return { ...lagwise, logged, slas, problem, becomes: (sla: string) => until(async () => (await slas()) === sla) }
}

function saved(text: string) {
  const dir = tempDir()
  writeFileSync(join(dir, 'lagwise.yaml'), text)
  return { dir, path: join(dir, 'lagwise.yaml') }
}

test('a file is reloaded when it is written in place, renamed over, or a file that it reads changes', async () => {
  const { dir, path } = saved(withSla('1m'))
  const { becomes } = await watched(path)
  writeFileSync(path, withSla('2m'))
  await becomes('2m')
  writeFileSync(join(dir, 'sla.txt'), '3m\n')
  writeFileSync(`${path}~`, withSla('${file:sla.txt}'))
  renameSync(`${path}~`, path)
  await becomes('3m')
  writeFileSync(join(dir, 'sla.txt'), '4m\n')
  await becomes('4m')
})

test("it follows the symlink swap of Kubernetes' ConfigMaps", async () => {
  const dir = tempDir()
  function project(version: string, sla: string) {
    mkdirSync(join(dir, version))
    writeFileSync(join(dir, version, 'lagwise.yaml'), withSla(sla))
    symlinkSync(version, join(dir, '..data_tmp'))
    renameSync(join(dir, '..data_tmp'), join(dir, '..data'))
  }
  project('..v1', '1m')
  symlinkSync('..data/lagwise.yaml', join(dir, 'lagwise.yaml'))
  const { becomes } = await watched(join(dir, 'lagwise.yaml'))
  for (const version of [2, 3]) {
    project(`..v${version}`, `${version}m`)
    rmSync(join(dir, `..v${version - 1}`), { recursive: true })
    await becomes(`${version}m`)
  }
})

test('a bad, empty or missing file leaves the old config, and is reported until it is mended', async () => {
  const { path } = saved(withSla('1m'))
  const { slas, problem, logged, becomes, url, token } = await watched(path)
  for (const [text, mistake] of [
    [withSla('soon'), `${path}:4: rules[0].sla: Expected a duration`],
    [`${withSla('9m')}    notify: nobody\n`, `${path}:5: rules[0].notify: There is no channel named "nobody"`],
    ['# generated\n', 'The file is empty'],
    [null, `Cannot read ${path}`],
  ] as const) {
    if (text === null) rmSync(path)
    else writeFileSync(path, text)
    await until(async () => (await problem())?.mistakes[0]?.includes(mistake))
    expect(await slas()).toBe('1m')
    expect(logged.at(-1)).toMatchObject({ level: 50, mistakes: [expect.stringContaining(mistake)] })
  }
  const metrics = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })
  expect(await metrics.text()).toContain('\nlagwise_config_reload_failed 1\n')

  writeFileSync(path, '{}')
  await becomes('')
  expect(await problem()).toBeNull()
})
