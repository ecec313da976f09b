import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../dev/brokers/ports.ts'
import { until } from '../../dev/until.ts'
import { kafkaBrokers } from '../support/brokers.ts'
import { kafkaStage, springRecord, times } from '../support/dead-letters.ts'
import { apiAt, configText, TOKEN, tempDir } from '../support/lagwise.ts'
import { startReceiver } from '../support/receivers.ts'

const ROOT = join(import.meta.dirname, '../..')
const project = tempDir()
const installed = join(project, 'node_modules/lagwise')
const bin = join(project, 'node_modules/.bin/lagwise')
const run = promisify(execFile)

/** `npm test` tells its children about this checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_(registry|cache))|LAGWISE_)/.test(name)),
)

/** In a stand-in for the checkout, since packing swaps package.json for a moment and other tests are reading it. */
async function pack(): Promise<string> {
  const checkout = tempDir()
  for (const name of readdirSync(ROOT)) {
    if (/^(package.*\.json|scripts|dist|LICENSE|README\.md)$/.test(name))
      cpSync(join(ROOT, name), join(checkout, name), { recursive: true })
    else if (!name.startsWith('.')) symlinkSync(join(ROOT, name), join(checkout, name))
  }
  const { stdout } = await run('npm', ['pack', '--silent'], { cwd: checkout, env })
  expect(readFileSync(join(checkout, 'package.json'), 'utf8')).toBe(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  return join(checkout, stdout.trim())
}

const gitUrl = process.env.LAGWISE_TEST_PACKAGE
/** From git, npm installs and builds first. A flag could not say so: the project's own timeout overrides it. */
const INSTALL_MS = gitUrl ? 20 * 60_000 : undefined

beforeAll(async () => {
  writeFileSync(join(project, 'package.json'), '{}')
  await run('npm', ['install', '--prefer-offline', '--no-audit', gitUrl ?? (await pack())], { cwd: project, env })
}, INSTALL_MS)

test('the package holds the build and no source, and a tarball brings no Node and no scripts', () => {
  expect(readdirSync(installed).filter((name) => !/^(LICENSE|README\.md|node_modules)$/.test(name))).toEqual([
    'dist',
    'package.json',
  ])
  if (gitUrl) return
  expect(
    readdirSync(join(project, 'node_modules')).filter((name) => /^node-(bin|linux|darwin|win)/.test(name)),
  ).toEqual([])
  expect(JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'))).not.toHaveProperty('scripts')
})

test('on too old a Node it says so', async () => {
  const older = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"22.0.0"})'
  await expect(run(process.execPath, ['--import', older, bin, 'serve'], { cwd: project })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Lagwise needs Node.js 24 or later'),
  })
})

test('it pages for a late flow, re-drives, serves pages and stops, touching only its data and what the config names', async () => {
  const stage = await kafkaStage()
  onTestFinished(() => stage.close())
  const hook = await startReceiver()
  const { topic, dlq } = await stage.topicWithDlq()
  await stage.send(
    topic,
    times(10, (n) => ({ value: `${n}`, partition: n % 2 })),
  )
  await stage.send(
    dlq,
    times(4, (n) => springRecord(topic, n)),
  )
  await stage.commit(`${topic}-billing`, topic, [1, 1])
  const rules = [{ name: 'billing', match: { topic }, sla: '5s' }]
  const channels = [{ name: 'on-call', webhook: { url: hook.url } }]
  writeFileSync(join(project, 'lagwise.yaml'), configText({ sources: [stage.source()], rules, channels }))
  cpSync(join(ROOT, 'test/support/connections.mjs'), join(project, 'connections.mjs'))
  mkdirSync(join(project, 'data'))

  // Node itself refuses any read of the checkout, and any write but to the data directory.
  const confined = [
    '--permission',
    `--allow-fs-read=${project}`,
    `--allow-fs-write=${project}/data`,
    '--allow-addons',
    '--allow-worker',
  ]
  // That mode has no fsync, which writing a key file needs.
  const secrets = { LAGWISE_ADMIN_TOKEN: TOKEN, LAGWISE_SECRET_KEY: 'k'.repeat(44) }
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const args = [
    ...confined,
    '--no-warnings',
    '--import=./connections.mjs',
    bin,
    'serve',
    '--config=lagwise.yaml',
    `--port=${port}`,
  ]
  const server = spawn(process.execPath, args, { cwd: project, env: { ...env, ...secrets } })
  onTestFinished(() => void server.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) server[name].on('data', (data) => (output[name] += data))
  await until(async () => server.exitCode !== null || (await fetch(`${url}/readyz`)).ok)
  expect(server.exitCode, output.stderr).toBeNull()

  const api = apiAt(url)
  const flow = await until(async () => (await api('GET /flows', { status: 'late' })).items[0])
  expect(flow).toMatchObject({ topic, backlog: 8 })
  await until(() => hook.taken().some(({ commonLabels }) => commonLabels.severity === 'critical'))

  const lagwise = (...words: string[]) => run(bin, words, { env: { ...env, LAGWISE_URL: url, LAGWISE_TOKEN: TOKEN } })
  expect((await lagwise('dlq', 'redrive', dlq, '--all', '--canary=0', '--yes')).stdout).toContain('done: 4 of 4')
  expect(await stage.read(topic)).toHaveLength(14)

  const headers = { accept: 'text/html', authorization: `Bearer ${TOKEN}` }
  const page = await (await fetch(`${url}/flows/${flow.id}`, { headers })).text()
  expect(page).toContain(flow.name)
  const assets = [...page.matchAll(/<(?:script|link|img)[^>]* (?:src|href)="(?!data:)([^"]+)"/g)].map(
    ([, path]) => path!,
  )
  expect(assets.length).toBeGreaterThan(3)
  for (const path of assets) {
    expect(path).toMatch(/^\/\w/)
    expect((await fetch(url + path)).status, path).toBe(200)
  }

  writeFileSync(join(project, 'lagwise.yaml'), 'rules: [')
  await until(async () =>
    (await (await fetch(`${url}/sources`, { headers })).text()).includes('The config file was refused'),
  )

  // As an open page leaves them: idle connections above, and here one in the middle of a request.
  const socket = connect(port, '127.0.0.1').on('error', () => {})
  await new Promise((resolve) => socket.write('GET / HTTP/1.1\r\n', resolve))
  server.kill('SIGTERM')
  expect(await once(server, 'close')).toEqual([0, null])

  const complaints = output.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level !== 'info')
  expect(complaints).toMatchObject([{ msg: expect.stringContaining('The config file was refused') }])
  const named = [...kafkaBrokers(), new URL(hook.url).host].map((address) => `connect ${address}`)
  expect(new Set(output.stderr.trim().split('\n'))).toEqual(new Set(named))
  expect(readdirSync(join(project, 'data'))).not.toEqual([])
})
