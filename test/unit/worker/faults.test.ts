import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { acquireLease } from '../../../lib/store/leases.ts'
import { watchClock } from '../../../lib/worker/clock-steps.ts'
import { whyNoHeartbeat } from '../../../lib/worker/deliver/heartbeat.ts'
import { repeat, type Worker } from '../../../lib/worker/loop.ts'
import { alertTimeline, CHECKOUT } from '../../support/alerting.ts'
import { tempDir, tempStore } from '../../support/lagwise.ts'

const HOUR_MS = 3_600_000

async function pageRefused(answer: { status: number; headers?: Record<string, string> }) {
  const t = await alertTimeline({ rules: [CHECKOUT], alerting: { notify: { warning: [] } } })
  await t.settle('checkout')
  t.hook.answer = () => answer
  t.capacity(20, 'checkout')
  await t.runUntil(() => t.hook.requests.length > 0)
  t.hook.answer = () => ({ status: 200 })
  return t
}

test("a dead worker's lease does not last for as long as the clock was set back", async () => {
  const store = await tempStore()
  onTestFinished(() => store.close())
  const claim = (nowMs: number) =>
    store.write((tx) => acquireLease(tx, { name: 'work', holder: 'any', nowMs, expiresAtMs: nowMs + 15_000 }))
  await claim(2 * HOUR_MS)
  expect(await claim(2 * HOUR_MS - 10_000)).toBeNull()
  expect(await claim(HOUR_MS)).toMatchObject({ token: 2 })
})

test.for([{ status: 503 }, { status: 429, headers: { 'retry-after': '5' } }])(
  'a page that met a $status is not held for as long as the clock was set back',
  async (answer) => {
    const t = await pageRefused(answer)
    vi.setSystemTime(Date.now() - HOUR_MS)
    await t.deliver()
    expect(t.heard()).toEqual(['firing critical'])
  },
)

test.for([
  ['between polls', [HOUR_MS, 0]],
  ['during a poll', [0, HOUR_MS]],
] as const)('a clock set forward %s adds nothing to a wait, and pages nobody', async ([, steps]) => {
  const t = await alertTimeline({ rules: [CHECKOUT] })
  await t.settle('checkout')
  t.groups.get('checkout')!.end += 60_000
  await t.run(20)
  vi.setSystemTime(Date.now() + HOUR_MS)
  t.clockSteps.push(...steps)
  await t.run(20)
  const [flow] = (await t.api('GET /flows', {})).items
  expect(flow!.waitingSeconds).toBeGreaterThan(20)
  expect(flow!.waitingSeconds).toBeLessThan(60)
  expect(t.heard('critical')).toEqual([])
})

test('a step of the clock is noticed once', () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const clockStep = watchClock()
  vi.setSystemTime(Date.now() - HOUR_MS)
  expect([Math.round(clockStep() / HOUR_MS), clockStep()]).toEqual([-1, 0])
})

test('a poll from the future vouches for nothing', async () => {
  const t = await alertTimeline()
  await t.run(10)
  expect(await whyNoHeartbeat(t.store, Date.now())).toBeNull()
  expect(await whyNoHeartbeat(t.store, Date.now() - HOUR_MS)).toMatch(/not being polled/)
})

test('a page that was sent is not sent again because that could not be stored', async () => {
  const t = await pageRefused({ status: 503 })
  vi.setSystemTime(Date.now() + 10_000)
  const full = new Error('database or disk is full')
  vi.spyOn(t.store, 'write').mockRejectedValueOnce(full).mockRejectedValueOnce(full)
  for (let tick = 0; tick < 3; tick++) await t.deliver().catch(() => {})
  expect(t.heard()).toEqual(['firing critical'])
})

test('a loop that keeps failing says so once, and again after it has worked', async () => {
  const stop = new AbortController()
  const error = vi.fn()
  const works = [false, false, false, true, false, false]
  await repeat({ log: { error }, signal: stop.signal } as unknown as Worker, 'test', 0, async () => {
    if (works.length === 0) stop.abort()
    if (!works.shift()) throw new Error('away')
  })
  expect(error).toHaveBeenCalledTimes(2)
})

test('a log that cannot be written stops nothing, and goes on when it can', () => {
  const file = join(tempDir(), 'log')
  const program = `
    import { statSync, truncateSync } from 'node:fs'
    import { createLog } from ${JSON.stringify(join(import.meta.dirname, '../../../lib/log.ts'))}
    const log = createLog('test')
    for (let line = 0; line < 300; line++) log.error('x'.repeat(5000))
    truncateSync(process.argv[1])
    log.error('x'.repeat(5000))
    process.exitCode = statSync(process.argv[1]).size > 0 ? 0 : 2`
  const limited = 'ulimit -f 64; exec "$0" --input-type=module -e "$1" "$2" >> "$2"'
  expect(() => execFileSync('sh', ['-c', limited, process.execPath, program, file])).not.toThrow()
})
