import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { until } from '../../dev/until.ts'
import { CLI, startLagwise, tempDir } from '../support/lagwise.ts'

const lagwise = await startLagwise()
afterAll(() => lagwise.stop())

const asBrowser = { accept: 'text/html' }
const asAdmin = { ...asBrowser, authorization: `Bearer ${lagwise.token}` }

function serve(...args: string[]) {
  return spawnSync(process.execPath, [CLI, 'serve', '--data-dir', tempDir(), ...args], { encoding: 'utf8' })
}

test('every page asks for a sign-in, and takes the admin token too', async () => {
  for (const path of [
    '/',
    '/alerts',
    '/dlqs',
    '/rules',
    '/sources',
    '/flows/any',
    '/nope',
    '/_next/static/../../sources',
  ]) {
    const response = await fetch(lagwise.url + path, { headers: asBrowser })
    expect([path, response.status]).toEqual([path, 401])
    expect(await response.text()).toMatch(/Sign in|one-time link/)
  }
  expect((await fetch(`${lagwise.url}/sources`, { headers: { rsc: '1' } })).status).toBe(401)
  expect((await fetch(`${lagwise.url}/sign-in`, { method: 'POST' })).status).toBe(401)
  expect((await fetch(`${lagwise.url}/sign-in`, { method: 'HEAD' })).status).toBe(200)

  const page = await fetch(`${lagwise.url}/sources`, { headers: asAdmin })
  expect(page.status).toBe(200)
  expect(page.headers.get('content-security-policy')).toMatch(/script-src 'self' 'nonce-/)
})

test('with no source yet, it opens on the page that connects one', async () => {
  expect((await fetch(lagwise.url, { headers: asAdmin })).url).toBe(`${lagwise.url}/sources/new`)
})

test('it logs JSON, and prints a setup link until the admin exists', async () => {
  const own = await startLagwise()
  onTestFinished(async () => void (await own.stop()))
  const token = new URL(await own.setupLink()).searchParams.get('token')
  const body = JSON.stringify({ token, name: 'On call', email: 'on-call@example.com', password: 'correct horse' })
  expect((await fetch(`${own.url}/api/auth/setup`, { method: 'POST', body })).status).toBe(200)

  await own.restart()
  await until(() => own.output().match(/Lagwise is ready/g)?.length === 2)
  expect(await own.stop()).toBe(0)
  expect(own.output().match(/setup\?token/g)).toHaveLength(1)
  for (const line of own.output().trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level')
})

test('a mistake in the config stops it with the file, line and key', () => {
  const file = join(tempDir(), 'bad.yaml')
  writeFileSync(file, 'rules:\n  - name: checkout\n    match: { group: a }\n    sla: soon\n')
  expect(serve('--config', file)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${file}:4: rules[0].sla: `),
  })
  expect(serve('--config', 'absent.yaml')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Cannot read absent.yaml'),
  })
})

test('an empty host is refused and not taken for every address, and a bad data directory is named', () => {
  expect(serve('--host', '')).toMatchObject({ status: 2, stderr: expect.stringContaining('It is empty') })
  const dir = tempDir()
  writeFileSync(join(dir, 'lagwise.db'), 'Not what it should hold. '.repeat(10))
  expect(serve('--data-dir', dir).stderr).toBe(`Cannot open ${dir}/lagwise.db: file is not a database\n`)
  expect(serve('--data-dir', join(dir, 'lagwise.db')).stderr).toBe(
    `Cannot make the directory ${dir}/lagwise.db: file already exists.\n`,
  )
})

test('a host with a port or a scheme is refused', () => {
  for (const host of ['127.0.0.1:3000', 'http://localhost'])
    expect(serve('--host', host)).toMatchObject({ status: 2, stderr: expect.stringContaining('an address alone') })
})

test('Ctrl-C ends a start that is waiting for its database', async () => {
  const silent = createServer().listen(0, '127.0.0.1')
  onTestFinished(() => void silent.close())
  await once(silent, 'listening')
  const LAGWISE_DATABASE_URL = `postgresql://lagwise@127.0.0.1:${(silent.address() as AddressInfo).port}/lagwise`
  const child = spawn(process.execPath, [CLI, 'serve', '--data-dir', tempDir()], { env: { LAGWISE_DATABASE_URL } })
  await once(silent, 'connection')
  child.kill('SIGINT')
  expect(await once(child, 'exit')).toEqual([0, null])
})

test('a port in use is named', () => {
  expect(serve('--port', new URL(lagwise.url).port)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('the port is in use'),
  })
})
