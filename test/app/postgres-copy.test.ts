import { spawnSync } from 'node:child_process'
import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDatabase } from '../../lib/store/database/open.ts'
import { ModelName } from '../../lib/store/generated/sqlite/internal/prismaNamespaceBrowser.ts'
import { CLI, startInProcess, startLagwise, tempDir } from '../support/lagwise.ts'
import { logFlow, scriptedPolls } from '../support/polling.ts'
import { databaseFor } from '../support/postgres.ts'

function cli(databaseUrl: string, ...args: string[]) {
  return spawnSync(process.execPath, [CLI, ...args], {
    encoding: 'utf8',
    env: { ...process.env, LAGWISE_DATABASE_URL: databaseUrl },
  })
}

async function rowsOf(dataDir: string) {
  const database = await openDatabase({ dataDir })
  const pages = await Array.fromAsync(database.dump(Object.values(ModelName).filter((table) => table !== 'Lease')))
  await database.close()
  return pages.flatMap(({ table, rows }) => rows.map((row) => JSON.stringify([table, row]))).sort()
}

test('a SQLite install goes into PostgreSQL, works there, and comes back whole as a backup', async () => {
  const original = await scriptedPolls({ rules: [{ name: 'all', match: { source: '*' }, sla: '1m' }] })
  for (let index = 0; index < 50; index++) {
    const atMs = Date.now() - (50 - index) * 10_000
    await original.poll(atMs, { flows: [logFlow('billing', atMs, 100 * index, 0)] })
  }
  const person = { name: 'On call', email: 'on-call@example.com', password: 'correct horse' }
  const body = JSON.stringify({ ...person, token: new URL(original.setupLink!).searchParams.get('token') })
  await fetch(`${original.url}/api/auth/setup`, { method: 'POST', body })
  await original.store.write((tx) => tx.session.updateMany({ data: { createdAt: new Date(1_700_000_000_300) } }))
  await original.api('POST /sources', { name: 'typed', kafka: { brokers: ['127.0.0.1:1'] } })

  const url = await databaseFor(original.dataDir)
  expect(cli(url, 'copy-to-postgres', '--data-dir', original.dataDir)).toMatchObject({ status: 0, stderr: '' })
  expect(cli(url, 'copy-to-postgres', '--data-dir', original.dataDir).stderr).toContain('Give an empty one')

  const backup = tempDir()
  expect(cli(url, 'backup', backup)).toMatchObject({ status: 0, stderr: '' })
  const rows = await rowsOf(original.dataDir)
  expect(rows.filter((row) => /^\["(HistoryChunk|Alert|Session)"/.test(row)).length).toBeGreaterThan(2)
  expect(await rowsOf(backup)).toEqual(rows)

  const keyFile = join(original.dataDir, 'secret.key')
  await expect(startLagwise({ env: { LAGWISE_DATABASE_URL: url } })).rejects.toThrow('another secret key')
  const moved = await startLagwise({
    env: { LAGWISE_DATABASE_URL: url, LAGWISE_SECRET_KEY: readFileSync(keyFile, 'utf8') },
  })
  onTestFinished(async () => void (await moved.stop()))
  expect(
    (await fetch(`${moved.url}/api/auth/sign-in/email`, { method: 'POST', body: JSON.stringify(person) })).status,
  ).toBe(200)
  expect(await moved.api('DELETE /sources/{name}', { name: 'typed' })).toEqual({ name: 'typed' })

  copyFileSync(keyFile, join(backup, 'secret.key'))
  const restored = await startInProcess({ dataDir: backup, worker: false })
  onTestFinished(() => restored.stop())
  expect((await restored.api('GET /sources', {})).items).toMatchObject([{ name: 'typed' }])
})

test('a backup of nothing, and a database that cannot be reached, are named without the password', () => {
  expect(cli('', 'backup', tempDir(), '--data-dir', tempDir())).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('There is no database at'),
  })
  const { stderr } = cli('postgresql://lagwise:hunter2@127.0.0.1:1/lagwise', 'serve', '--data-dir', tempDir())
  expect(stderr).toMatch(/^Cannot open the PostgreSQL database at 127.0.0.1:1\/lagwise: .*nothing listens/)
  expect(stderr).not.toContain('hunter2')
})
