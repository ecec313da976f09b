import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { type ReplayOptions, replay } from '../../lib/cli/replay.ts'
import { parseLine, printLine, type Recorded } from '../../lib/lag/recording.ts'
import { at, log, queue } from './lag/drive.ts'

const folder = mkdtempSync(join(tmpdir(), 'lagwise-replay-'))
afterAll(() => rmSync(folder, { recursive: true }))

async function run(content: string, options: Partial<ReplayOptions> = {}) {
  const file = join(folder, 'samples.jsonl')
  writeFileSync(file, content)
  const io = { stdout: new PassThrough(), stderr: new PassThrough() }
  const written = Promise.all([text(io.stdout), text(io.stderr)])
  const code = await replay({ file, sla: '5m', json: true, ...options }, io)
  io.stdout.end()
  io.stderr.end()
  const [stdout, stderr] = await written
  return { code, stdout, stderr, lines: stdout.split('\n').slice(0, -1) }
}

const time = (t: number) => new Date(at(t)).toISOString().replace('.000', '')

function kafkaLine(t: number, offset: (value: number) => unknown = String): string {
  const partitions = [{ id: 0, end: offset(10 * t), committed: offset(10 * Math.min(t, 100)) }]
  return JSON.stringify({ time: time(t), flow: 'billing/orders', consumers: 2, partitions })
}

function queueLine(t: number): string {
  const counts = { ready: 0, unacked: 2, published: 5 * t + 2, completed: 5 * t }
  return JSON.stringify({ time: time(t), flow: 'mail', consumers: 1, queue: counts })
}

const seconds = Array.from({ length: 31 }, (_, index) => 10 * index)
const recording = seconds.flatMap((t) => [kafkaLine(t), queueLine(t)])

test('gives a line for each line, in order', async () => {
  const { code, lines, stderr } = await run(recording.join('\n'))
  expect([code, stderr, lines.length]).toEqual([0, '', recording.length])
  expect(JSON.parse(lines.at(-2)!)).toMatchObject({
    time: '2027-01-01T00:05:00Z',
    flow: 'billing/orders',
    backlog: 2000,
    waitingSeconds: 200,
    breachInSeconds: expect.closeTo(100, 0),
    catchUpSeconds: null,
    never: ['projectedDelaySeconds', 'catchUpSeconds'],
    firing: expect.arrayContaining([{ kind: 'sla-forecast', severity: 'critical' }]),
  })
  expect(JSON.parse(lines.at(-1)!)).toMatchObject({ flow: 'mail', backlog: 2, status: 'healthy', firing: [] })
})

test('a line depends on no later line, and on no other flow', async () => {
  const { lines } = await run(recording.join('\n'))
  for (const length of [1, 7, 40])
    expect((await run(recording.slice(0, length).join('\n'))).lines).toEqual(lines.slice(0, length))
  expect((await run(seconds.map(queueLine).join('\n'))).lines).toEqual(lines.filter((line) => line.includes('"mail"')))
})

test.each([
  ['a byte order mark', `\ufeff${recording.join('\n')}\n`],
  ['Windows line ends', `${recording.join('\r\n')}\r\n`],
  ['blank lines and stray spaces', `\n${recording.join('  \n\n ')}\n\n`],
  ['offsets as numbers', seconds.flatMap((t) => [kafkaLine(t, Number), queueLine(t)]).join('\n')],
  ['fields of its own', recording.map((line) => line.replace('{', '{"note":"x",')).join('\n')],
])('a file with %s gives the same lines', async (_, content) => {
  expect(await run(content)).toEqual(await run(recording.join('\n')))
})

test('an offset too long for a double keeps its digits', () => {
  const line = kafkaLine(0).replace('"end":"0"', '"end":9007199254740993')
  expect(parseLine(line).sample).toMatchObject({ partitions: [{ end: 9_007_199_254_740_993n }] })
})

test.each([
  ['{"time":', /Not JSON/],
  ['[]', /must be a JSON object/],
  [kafkaLine(20).replace('Z', ''), /"time" must be a time with its zone/],
  [kafkaLine(20).replace('2027-01-01', '2027-02-30'), /"time" must be a time/],
  [kafkaLine(20).replace('"flow"', '"name"'), /"flow" is missing/],
  [kafkaLine(20).replace('"200"', '"2x"'), /partitions\[0\]: "end" must be an offset or null, not "2x"/],
  [kafkaLine(20).replace('committed', 'commited'), /"committed" is missing/],
  [kafkaLine(20).replace(/\[(.*)\]/, '[$1,$1]'), /same id twice/],
  [queueLine(20).replace('"ready":0', '"ready":-4'), /"queue.ready" must be a whole number/],
  [queueLine(20).replace('"ready"', '"prefetch":"all","ready"'), /"queue.prefetch"/],
  [kafkaLine(0), /sort the file by time/],
])('a bad line is named, after the lines before it: %s', async (bad, message) => {
  const { code, lines, stderr } = await run([kafkaLine(10), '', bad, kafkaLine(30)].join('\n'))
  expect([code, lines.length]).toEqual([1, 1])
  expect(stderr).toContain('samples.jsonl, line 3: ')
  expect(stderr).toMatch(message)
})

test('an endless line, a missing file and an SLA without a unit are refused', async () => {
  expect(await run('x'.repeat(17 << 20))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('longer than 16 MB'),
  })
  expect(await run('', { file: join(folder, 'absent') })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no such file'),
  })
  expect(await run('', { sla: '300' })).toMatchObject({ code: 2, stderr: expect.stringContaining('--sla') })
})

test('without --json it prints a table, in which a name cannot drive the terminal', async () => {
  const { lines } = await run(recording.join('\n').replaceAll('mail', 'mail\\u001b[2J'), { json: false })
  expect(lines[0]).toMatch(/^TIME +FLOW +BACKLOG/)
  expect(lines.at(-2)).toMatch(
    /billing\/orders +2,000 +10\/s +0\/s +3 min 20 s +1 min 40 s +at-risk .*sla-forecast \(page\)/,
  )
  expect(lines.at(-1)).toContain('mail\ufffd[2J')
})

test('the columns line up under a name as long as an export gives', async () => {
  const exported = recording.join('\n').replaceAll('billing/orders', 'events/billing-service/orders.created')
  const { lines } = await run(exported, { json: false })
  expect(lines.at(-2)!.indexOf('at-risk')).toBe(lines[0]!.indexOf('STATUS'))
})

test.each<Recorded>([
  {
    flow: 'billing/orders',
    sample: log(1.5, [[9, 4, { start: 2n, stable: 7n, probe: { found: 'markers-only', upTo: 5n } }]], {
      retentionMs: null,
    }),
    policy: { holdSeconds: 60 },
  },
  { flow: 'mail', sample: queue(0, 3, 9, null, { prefetch: 10, problem: 'Down', deadLettered: 0.5 }), policy: {} },
])('a printed line reads back as it was: $flow', (recorded) => {
  expect(parseLine(printLine(recorded))).toMatchObject(recorded)
})

test('a topic that is kept for the largest 64-bit time is replayed, and a counter past any real one is refused', () => {
  const sample = log(0, [[5, 5]], { retentionMs: 2 ** 63, logId: 'flow' })
  expect(parseLine(printLine({ flow: 'flow', sample })).sample).toMatchObject({ retentionMs: 2 ** 63 })
  expect(() => parseLine(printLine({ flow: 'mail', sample: queue(0, 2 ** 52, 0, 0) }))).toThrow(
    '"queue.ready" must be at most',
  )
})
