import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cli, cliAt, jsonLines } from '../../support/cli.ts'
import { tempDir } from '../../support/lagwise.ts'
import { logFlow, scriptedPolls } from '../../support/polling.ts'

const FIGURES = ['backlog', 'arrivalsPerSecond', 'drainPerSecond', 'waitingSeconds', 'breachInSeconds'] as const

function queueFlow(vhost: string, queue: string, atMs: number, published: number, completed: number) {
  const counters = { ready: published - completed, unacked: 0, published, completed }
  return { address: { vhost, queue }, sample: { kind: 'queue' as const, atMs, consumers: 2, ...counters } }
}

test('replaying an export gives the readings that were shown live, under the SLA of each flow', async () => {
  const rules = [
    { name: 'billing', match: { group: 'billing' }, sla: '2m' },
    { name: 'queues', match: { queue: '*' }, sla: '10m' },
  ]
  const lagwise = await scriptedPolls({ rules })
  const startMs = Date.now() - 900_000
  const live = new Map<string, any>()
  // Polls end now, so the source is never stale; more than one chunk of them, with a slowdown a third of the way in.
  for (let poll = 0; poll < 90; poll++) {
    const atMs = startMs + poll * 10_000
    const done = poll < 30 ? poll * 1000 : 30_000 + (poll - 30) * 400
    const flows = [
      logFlow('billing', atMs, poll * 1000, done),
      queueFlow('a/b', 'c', atMs, poll * 1000, done),
      queueFlow('a', 'b/c', atMs, poll * 50, poll * 50),
    ]
    await lagwise.poll(Date.now(), { flows })
    for (const flow of (await lagwise.api('GET /flows', {})).items) {
      const name = flow.topic ? `${flow.group}/${flow.topic}` : `${encodeURIComponent(flow.vhost!)}/${flow.queue}`
      live.set(`${flow.sampledAt} events/${name}`, flow)
    }
  }

  const recording = await cliAt(lagwise)('export')
  expect(recording).toMatchObject({ status: 0, stderr: '' })
  const replayed = jsonLines((await cli(['replay', '-', '--json'], { input: recording.stdout })).stdout)
  expect(replayed).toHaveLength(270)
  for (const line of replayed) {
    const shown = live.get(`${line.time} ${line.flow}`)
    expect(line).toMatchObject({ status: shown.status, diagnosis: { summary: shown.diagnosis.summary } })
    for (const name of FIGURES) expect(line[name]).toEqual(shown[name] === null ? null : expect.closeTo(shown[name], 0))
  }
  expect(replayed.filter(({ status }) => status === 'late').length).toBeGreaterThan(10)

  const relaxed = await cli(['replay', '-', '--json', '--sla', '2h'], { input: recording.stdout })
  expect(relaxed.stdout).not.toContain('"late"')
})

test('an export is narrowed by source, flow and time, and fails where it would be empty', async () => {
  const lagwise = await scriptedPolls()
  const run = cliAt(lagwise)
  const startMs = Date.now() - 100_000
  for (let atMs = startMs; atMs < startMs + 100_000; atMs += 10_000)
    await lagwise.poll(atMs, { flows: [logFlow('billing', atMs, 5, 5), logFlow('search', atMs, 5, 5)] })
  const [billing] = (await lagwise.api('GET /flows', { q: 'billing' })).items
  const file = join(tempDir(), 'out.jsonl')
  const span = ['--from', new Date(startMs + 20_000).toISOString(), '--to', String(startMs + 40_000)]

  expect(await run('export', '--flow', billing!.id, ...span, '-o', file)).toMatchObject({ status: 0, stdout: '' })
  expect(jsonLines(readFileSync(file, 'utf8')).map(({ flow }) => flow)).toEqual(Array(3).fill('events/billing/orders'))
  expect(jsonLines((await run('export', 'search', '--source', 'events')).stdout)).toHaveLength(10)
  for (const [args, message] of [
    [['--source', 'evnts'], 'There is no source named "evnts"'],
    [['nothing'], 'No flow matches'],
    [['--to', 'now-5h'], 'No sample is stored'],
    [['--from', 'yesterday'], 'from: Expected now'],
  ] as const)
    expect(await run('export', ...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) })
})

test('the empty output of a failed export fails the replay too', async () => {
  expect(await cli(['replay', '-', '--json'], { input: '\n' })).toEqual({
    status: 1,
    stdout: '',
    stderr: 'standard input holds no samples\n',
  })
})

test('a download that is cut short fails, and leaves no file', async () => {
  const server = createServer((_, response) => response.write('{"time":', () => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const dir = tempDir()
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  expect(await cliAt({ url, token: 'any' })('export', '-o', join(dir, 'out.jsonl'))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not complete'),
  })
  expect(readdirSync(dir)).toEqual([])
})

test('an export counts dead letters, so that its replay pages for a failing flow as it did live', async () => {
  const lagwise = await scriptedPolls()
  for (let poll = 0; poll < 25; poll++) {
    const atMs = Date.now() - (24 - poll) * 10_000
    const flow = logFlow('billing', atMs, 100 * poll, 100 * poll)
    const dlq = {
      address: { topic: 'orders-dlt' },
      depth: poll === 3 ? null : 50 * poll,
      feeds: [flow.address],
      evidence: '',
    }
    await lagwise.poll(atMs, { flows: [flow], dlqs: [dlq] })
  }
  const { stdout } = await cliAt(lagwise)('export')
  const last = jsonLines((await cli(['replay', '-', '--json'], { input: stdout })).stdout).at(-1)
  expect(last).toMatchObject({ status: 'failing', firing: [{ kind: 'failing', severity: 'critical' }] })
})
