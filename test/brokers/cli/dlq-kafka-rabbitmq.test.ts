import { afterAll, expect, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { cliAt, jsonLines, spawnCli } from '../../support/cli.ts'
import { dlqDriver, kafkaStage, rabbitStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

const kafka = await kafkaStage()
const rabbit = await rabbitStage()
const lagwise = await startInProcess({ config: { sources: [kafka.source(), rabbit.source()] } })
const run = cliAt(lagwise)
afterAll(async () => {
  await lagwise.stop()
  await Promise.all([kafka.close(), rabbit.close()])
})

async function deadLettered(records: (topic: string) => ReturnType<typeof springRecord>[]) {
  const { topic, dlq } = await kafka.topicWithDlq()
  await kafka.send(dlq, records(topic))
  const driver = dlqDriver(lagwise.api, dlq)
  await driver.id()
  return { topic, dlq, driver }
}

test('a DLQ is listed, shown and exported, with no escape reaching the terminal', async () => {
  const hostile = { error: 'Bad \x1b[2Jinput', value: 'a\x1b]52;c;AAAA\x07\x9bb', headers: { 'x\x1b[1m': '\x1b[0m' } }
  const { dlq } = await deadLettered((topic) => [
    ...times(3, (n) => springRecord(topic, n)),
    springRecord(topic, 3, hostile),
  ])
  const shown = await run('dlq', 'show', dlq)
  expect(shown.stdout).toMatch(/^CAUSE .*\n\w+ +3 +transient +PaymentException: Timed out/)
  const { messages } = JSON.parse((await run('dlq', 'show', dlq, '--search', 'input', '--json')).stdout)
  expect(messages.items).toHaveLength(1)
  const whole = await run('dlq', 'show', dlq, messages.items[0].id)
  expect(whole.stdout).toContain('at com.shop.Billing.charge')
  expect(shown.stdout + whole.stdout).not.toMatch(/(?![\n\t])\p{Cc}/u)
  expect((await run('dlq', 'list', dlq)).stdout).toMatch(new RegExp(`events +${dlq} +4 `))
  expect(jsonLines((await run('dlq', 'export', dlq)).stdout)).toHaveLength(4)
})

test('a re-drive is a preview until it is started, and then sends exactly what it showed', async () => {
  const { topic, dlq } = await deadLettered((topic) => times(6, (n) => springRecord(topic, n)))
  const preview = await run('dlq', 'redrive', dlq, '--all', '--canary', '0')
  expect(preview).toMatchObject({ status: 0, stdout: expect.stringMatching(new RegExp(`To +${topic} \\(6`)) })
  expect(await kafka.read(topic)).toEqual([])

  await kafka.send(dlq, [springRecord(topic, 6)])
  const [, id] = /lagwise job start (\S+)/.exec(preview.stderr)!
  expect(await run('job', 'start', id!)).toMatchObject({ status: 0, stdout: 'done: 6 of 6 succeeded.\n' })
  expect(await kafka.read(topic)).toHaveLength(6)

  const astray = await run('dlq', 'redrive', dlq, '--all', '--target', `${topic}-typo`, '--yes')
  expect(astray).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/does not exist.*0 of 1 succeeded, 1 failed/s),
  })
})

test('Ctrl-C pauses a re-drive, which fails the command and can be resumed', async () => {
  const { topic, dlq, driver } = await deadLettered((topic) => times(400, (n) => springRecord(topic, n)))
  const env = { LAGWISE_URL: lagwise.url, LAGWISE_TOKEN: lagwise.token }
  const { child, ended } = spawnCli(['dlq', 'redrive', dlq, '--all', '--rate=2', '--canary=0', '--yes', '--json'], {
    env,
  })
  await until(async () => {
    const { items } = await lagwise.api('GET /dlqs/{id}/jobs', { id: await driver.id() })
    return items.some(({ kind, counts }) => kind === 'redrive' && counts.succeeded > 3)
  })
  child.kill('SIGINT')
  const { status, stdout } = await ended
  const job = JSON.parse(stdout)
  expect([status, job.state]).toEqual([1, 'paused'])
  expect((await run('job', 'resume', job.id, '--rate=100000')).status).toBe(0)
  expect(await kafka.read(topic)).toHaveLength(400)
})

test('a discard takes out only what was chosen, and rotation needs consent', async () => {
  const pair = await rabbit.queueWithDlq('quorum')
  await rabbit.reject(pair, ['keep', 'junk', 'keep too'])
  await dlqDriver(lagwise.api, pair.dlq).opens(3)
  const discard = ['dlq', 'discard', pair.dlq, '--search', 'junk', '--reason', 'Test data']
  expect(await run(...discard, '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--allow-rotation'),
  })
  expect((await run(...discard, '--allow-rotation')).stderr).toContain('nothing has changed')
  await until(async () => (await rabbit.depth(pair.dlq)) === 3)
  expect((await run(...discard, '--allow-rotation', '--yes')).stdout).toContain('done: 1 of 1')
  await until(async () => (await rabbit.depth(pair.dlq)) === 2)
  expect((await rabbit.drain(pair.dlq)).map(({ content }) => String(content)).sort()).toEqual(['keep', 'keep too'])
})

test('a selection that matches nothing says so, and sends nothing', async () => {
  const { topic, dlq } = await deadLettered((topic) => times(3000, (n) => springRecord(topic, n)))
  expect(await run('dlq', 'redrive', dlq, '--search', 'nothing like it', '--yes')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/No open dead letter matches.*done: 0 of 0/s),
  })
  expect(await kafka.read(topic)).toEqual([])
})

test("a stalled partition's suspect record is shown, skipped to the archive, and restored", async () => {
  const { topic } = await kafka.topicWithDlq(1)
  const group = `${topic}-billing`
  await kafka.send(
    topic,
    ['{"n":0}', '{"n":1}', '{"n":2}', '{"n":', '{"n":4}'].map((value) => ({ value })),
  )
  await kafka.commit(group, topic, [1])
  const { name } = await until(async () => (await lagwise.api('GET /flows', { q: group })).items[0])
  const shown = await run('partition', 'show', name, '0', '--limit', '1')
  expect(shown.stdout).toMatch(/^OFFSET .*\n +1 +\(null\) +{"n":1}\n +3 +Not valid JSON.*\n$/)

  const advised = /lagwise (partition skip .* --through 3)/.exec(shown.stderr)![1]!.split(' ')
  const committed = async () =>
    (await kafka.admin.fetchOffsets({ groupId: group, topics: [topic] }))[0]!.partitions[0]!.offset
  expect((await run(...advised, '--archive')).stdout).toMatch(/Copies to +Lagwise's archive/)
  expect(await committed()).toBe('1')
  const job = JSON.parse((await run(...advised, '--archive', '--yes', '--json')).stdout)
  expect([job.state, await committed()]).toEqual(['done', '4'])
  expect((await run('job', 'restore', job.id, '--yes')).stdout).toContain('done: 3 of 3')
  expect((await kafka.read(topic)).slice(5).map(({ value }) => String(value))).toEqual(['{"n":1}', '{"n":2}', '{"n":'])
})
