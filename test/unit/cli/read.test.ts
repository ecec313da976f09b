import { expect, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { createProgress } from '../../../lib/cli/progress.ts'
import { safeLine } from '../../../lib/cli/terminal.ts'
import { cli, cliAt, spawnCli } from '../../support/cli.ts'
import { logFlow, scriptedPolls } from '../../support/polling.ts'

const HOSTILE = 'evil\x1b]0;title\x07\x9b2J\u202e\r\nlate  forged'
const UNSAFE = /(?!\n)[\p{Cc}\p{Cf}]/u

/** One group has been stopped for longer than its SLA, and the other keeps up. */
async function incident() {
  const lagwise = await scriptedPolls({ pollInterval: '10m', rules: [{ name: 'all', match: {}, sla: '1m' }] })
  for (let poll = 0, startMs = Date.now() - 150_000; poll <= 15; poll++) {
    const atMs = startMs + poll * 10_000
    await lagwise.poll(atMs, {
      flows: [logFlow(HOSTILE, atMs, poll * 100, 0), logFlow('search', atMs, poll * 100, poll * 100)],
    })
  }
  return { ...lagwise, run: cliAt(lagwise) }
}

test("lag lists flows worst first, and a broker's text cannot drive the terminal", async () => {
  const { run } = await incident()
  const table = await run('lag')
  expect(table.status).toBe(0)
  expect(table.stdout).toMatch(
    /^STATUS .*\nlate +events +evil\\u001b.* 2 min 30 s +1 min +now +1,500 .*\nhealthy +events +search/,
  )
  const json = await run('lag', '--json', '--limit', '1')
  expect(JSON.parse(json.stdout)).toMatchObject({ total: 2, items: [{ group: HOSTILE, backlog: 1500 }] })
  expect(table.stdout + json.stdout).not.toMatch(UNSAFE)
})

test('--exit-code passes only what is seen to be fine', async () => {
  const { run, poll } = await incident()
  const status = async (...args: string[]) => (await run(...args, '--exit-code')).status
  expect([await status('lag'), await status('lag', 'search'), await status('lag', 'serch')]).toEqual([3, 0, 3])
  await poll(Date.now() + 1, { code: 'refused', message: 'Refused.', fix: 'Start it.' })
  expect(await run('lag', '--status', 'late', '--exit-code')).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Blind to events. Refused.'),
  })
  expect(await status('alerts', 'search')).toBe(3)
})

test('a silence is added, mutes an alert, and ends', async () => {
  const { run, poll } = await incident()
  const firing = await run('alerts', '--exit-code')
  expect(firing).toMatchObject({ status: 3, stdout: expect.stringMatching(/\ncritical +firing +sla-breach .*evil/) })
  expect(firing.stdout).not.toMatch(UNSAFE)

  const added = await run('silence', 'add', '--group', 'evil*', '--for', '2h', '--reason', 'Migrating', '--json')
  expect(added.stderr).toContain('It reaches 1 flow')
  const { id } = JSON.parse(added.stdout)
  await poll(Date.now(), { flows: [logFlow(HOSTILE, Date.now(), 1600, 0)] })
  expect(await run('alerts', '--exit-code')).toMatchObject({ status: 0, stdout: expect.stringContaining('(muted: ') })
  expect((await run('silence', 'list')).stdout).toMatch(new RegExp(`${id} +active +group=evil\\* .* Migrating`))
  expect((await run('silence', 'end', id)).stdout).toContain('ended')
})

test('a list longer than a page comes whole', async () => {
  const lagwise = await scriptedPolls({ pollInterval: '10m' })
  const flows = Array.from({ length: 1200 }, (_, n) => logFlow(`group-${n}`, Date.now(), 1, 1))
  await lagwise.poll(Date.now(), { flows })
  expect(JSON.parse((await cliAt(lagwise)('lag', '--json')).stdout).items).toHaveLength(1200)
})

test('a failure says what to do and exits with 1, and a misuse with 2', async () => {
  const { url, token } = await scriptedPolls()
  const at = ['--url', `${url}/api/v1/`, '--token', token]
  for (const [args, status, message] of [
    [['lag', '--url', url], 1, 'needs a token'],
    [['lag', '--url', url, '--token', 'wrong'], 1, 'did not accept the token'],
    [['lag', '--url', `127.0.0.1:${await freePort()}`], 1, 'Cannot reach Lagwise'],
    [['lag', ...at, '--source', 'evnts'], 1, 'There is no source named "evnts"'],
    [['silence', 'add', ...at, '--group', '*', '--for', '1h', '--reason', 'x'], 1, 'This would silence everything'],
    [['lag', ...at, '--status', 'late,atrisk'], 2, 'Expected any of late, failing, at-risk'],
    [['dlq', 'discard', 'any', ...at, '--reason', 'x', '--yes'], 2, 'give one of --all, --id, --search'],
    [['dlq', 'redrive', 'any', ...at, '--all', '--cause', '', '--yes'], 2, 'It is empty'],
  ] as const)
    expect(await cli([...args])).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) })
})

test('a reader that leaves early changes no exit code, and causes no crash', async () => {
  const lagwise = await scriptedPolls({ pollInterval: '10m' })
  await lagwise.poll(Date.now(), { flows: [logFlow('billing', Date.now(), 1, 1)] })
  const env = { LAGWISE_URL: lagwise.url, LAGWISE_TOKEN: lagwise.token }
  for (const [args, status] of [
    [['check', 'absent.yaml'], 1],
    [['export'], 0],
  ] as const) {
    const { child, ended } = spawnCli([...args], { env, read: false })
    child.stdout.destroy()
    expect(await ended).toEqual({ status, stdout: '', stderr: '' })
  }
})

test('an escape outside the basic plane is still JSON', () => {
  expect(JSON.parse(safeLine(JSON.stringify('a\u{e0041}\x7f')))).toBe('a\u{e0041}\x7f')
})

test('the progress bar redraws one line, within the terminal', () => {
  let written = ''
  const progress = createProgress({ write: (text) => (written += text), isTTY: true, columns: 56 })
  const counts = { total: 2000, succeeded: 900, failed: 100, skipped: 0, cameBack: 0 }
  progress.show({ kind: 'redrive', state: 'running', reason: '\x1b[2Jand a reason too long to fit', counts })
  expect(written).toBe(`\r\x1b[Kredrive ${'█'.repeat(12)}${'░'.repeat(12)} 1,000 of 2,000  \\u001b`)
})
