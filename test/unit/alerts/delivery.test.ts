import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import { deliver } from '../../../lib/worker/deliver/deliver.ts'
import { whyNoHeartbeat } from '../../../lib/worker/deliver/heartbeat.ts'
import { alertTimeline, CHECKOUT } from '../../support/alerting.ts'
import {
  ROUTING_KEY,
  startPagerDuty,
  startReceiver,
  startSlack,
  startSmtp,
  startTeams,
} from '../../support/receivers.ts'

type Timeline = Awaited<ReturnType<typeof alertTimeline>>

const CRITICAL_ONLY = { rules: [CHECKOUT], alerting: { notify: { warning: [] } } }

async function fail(t: Timeline, group = 'checkout') {
  t.capacity(20, group)
  await t.runUntil(async () => (await t.alerts({ q: group, severity: 'critical', state: 'firing' })).length > 0)
}

async function recover(t: Timeline, group = 'checkout') {
  t.capacity(1000, group)
  await t.runUntil(async () => (await t.alerts({ q: group, state: 'firing,recovering' })).length === 0)
}

function runDeliveryLoop({ store, log }: Timeline) {
  const stopping = new AbortController()
  const loop = deliver({ store, log, signal: stopping.signal })
  onTestFinished(() => {
    stopping.abort()
    return loop
  })
}

describe('the outbox', () => {
  test('keeps a page and its resolve through an outage, and sends them in order under the same ids', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    await t.settle('checkout')
    t.hook.answer = () => ({ status: 503 })
    await fail(t)
    await t.run(310)
    expect((await t.api('GET /summary', {})).alerts.failingChannels).toEqual(['hook'])
    expect(await whyNoHeartbeat(t.store, Date.now())).toBe('The channel "hook" is failing.')
    await t.crash()
    await recover(t)
    expect(new Set(t.hook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1)
    expect(new Set(t.hook.requests.map(({ raw }) => raw)).size).toBe(1)

    t.hook.answer = () => ({ status: 200 })
    await t.run(60)
    expect(t.heard()).toEqual(['firing critical', 'resolved critical'])
    expect((await t.api('GET /channels', {})).items).toMatchObject([{ status: 'ok', problem: null }])
    expect(await whyNoHeartbeat(t.store, Date.now())).toBeNull()
  })

  test('leaves a receiver alone for as long as Retry-After says', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    await t.settle('checkout', 'checkout-eu')
    t.hook.answer = () => ({ status: 429, headers: { 'retry-after': '600' } })
    await fail(t)
    const askedAtMs = Date.now()
    t.hook.answer = () => ({ status: 200 })
    await fail(t, 'checkout-eu')
    await t.runUntil(() => t.hook.requests.length > 1)
    expect(Date.now() - askedAtMs).toBe(600_000)
    expect(t.heard()).toHaveLength(2)
  })

  test('does not let a message that the receiver chokes on hold up another flow', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    await t.settle('checkout', 'checkout-eu')
    t.hook.answer = ({ raw }) => ({ status: raw.includes('checkout-eu') ? 200 : 500 })
    await fail(t)
    await fail(t, 'checkout-eu')
    expect(t.hook.taken().map((body) => body.commonLabels.group)).toEqual(['checkout-eu'])
  })

  test('does not retry a refusal, and tells a corrected address of what is still open', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    const wrong = await startReceiver(() => ({ status: 404, body: 'no_service' }))
    const right = await startSlack()
    await t.api('POST /channels', { name: 'chat', slack: { url: wrong.url } })
    await t.settle('checkout')
    await fail(t)
    await t.run(120)
    expect(wrong.requests).toHaveLength(1)
    const { items } = await t.api('GET /channels/{name}/deliveries', { name: 'chat' })
    expect(items).toMatchObject([{ state: 'failed', detail: expect.stringContaining('404 Not Found (no_service)') }])

    await t.api('PUT /channels/{name}', { name: 'chat', slack: { url: right.url } })
    await t.run(30)
    expect(right.taken()).toHaveLength(1)
    expect(t.heard()).toHaveLength(1)
  })

  async function mailRefusing(codes: Record<string, number>) {
    const t = await alertTimeline(CRITICAL_ONLY)
    const { mails, email } = await startSmtp({
      onRcptTo: ({ address }, _, done) =>
        done(codes[address] ? Object.assign(new Error('No'), { responseCode: codes[address] }) : null),
    })
    await t.api('POST /channels', { name: 'mail', email })
    await t.settle('checkout')
    await fail(t)
    const log = async () => (await t.api('GET /channels/{name}/deliveries', { name: 'mail' })).items
    return { t, email, log, reached: () => mails.map(({ to }) => to.join()) }
  }

  test('retries mail for a deferred recipient alone, and holds up nobody else meanwhile', async () => {
    const codes = { 'b@example.com': 452 }
    const { t, log, reached } = await mailRefusing(codes)
    await t.run(310)
    expect((await t.api('GET /summary', {})).alerts.failingChannels).toEqual(['mail'])
    expect(await whyNoHeartbeat(t.store, Date.now())).toBeNull()
    await recover(t)
    expect(reached()).toEqual(['a@example.com', 'a@example.com'])

    codes['b@example.com'] = 0
    await t.run(70)
    expect(reached().slice(2)).toEqual(['b@example.com', 'b@example.com'])
    expect(await log()).toMatchObject([{ state: 'sent' }, { state: 'sent' }])
    expect((await t.api('GET /summary', {})).alerts.failingChannels).toEqual([])
  })

  test('shows a recipient that is refused for good', async () => {
    const { t, log } = await mailRefusing({ 'b@example.com': 550 })
    const problem = expect.stringContaining('refused b@example.com (550)')
    expect(await log()).toMatchObject([{ state: 'failed', detail: problem }])
    expect((await t.api('GET /channels', {})).items).toContainEqual(
      expect.objectContaining({ status: 'failing', problem }),
    )
  })

  test('stops trying a recipient that has been taken off the channel', async () => {
    const codes = { 'b@example.com': 452 }
    const { t, email, reached } = await mailRefusing(codes)
    await t.api('PUT /channels/{name}', { name: 'mail', email: { ...email, to: 'c@example.com' } })
    codes['b@example.com'] = 0
    await t.run(70)
    expect(reached()).toEqual(['a@example.com', 'c@example.com'])
  })

  test('resolves a page under the routing key that triggered it', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    const pager = await startPagerDuty()
    await t.api('POST /channels', { name: 'pager', pagerduty: pager.settings })
    await t.settle('checkout')
    await fail(t)
    await t.api('PUT /channels/{name}', { name: 'pager', pagerduty: { ...pager.settings, routingKey: 'n'.repeat(32) } })
    await t.run(10)
    await recover(t)
    expect(pager.incidents).toMatchObject([
      { key: expect.stringContaining(ROUTING_KEY), status: 'resolve' },
      { key: expect.stringContaining('nnn'), status: 'resolve' },
    ])
  })

  test('makes a handful of messages of 500 flows that fail together', { timeout: 180_000 }, async () => {
    const [slack, teams, pager] = await Promise.all([startSlack(), startTeams(), startPagerDuty()])
    const channels = [
      { name: 'slack', slack: { url: slack.url } },
      { name: 'teams', teams: { url: teams.url } },
      { name: 'pager', pagerduty: pager.settings },
    ]
    const t = await alertTimeline({ ...CRITICAL_ONLY, channels })
    const groups = Array.from({ length: 500 }, (_, index) => `checkout-${index}`)
    await t.settle(...groups)
    for (let from = 0; from < 500; from += 100) {
      t.capacity(20, ...groups.slice(from, from + 100))
      await t.run(10)
    }
    await t.runUntil(() => t.heard().length === 500)
    await t.run(30)
    expect(t.hook.taken().length).toBeLessThanOrEqual(9)
    expect(Math.max(...t.hook.requests.map(({ raw }) => raw.length))).toBeLessThan(100 * 1024)
    for (const chat of [slack, teams]) expect(chat.taken().length).toBeOneOf([1, 2, 3])
    expect(pager.incidents).toMatchObject([
      { status: 'trigger', summary: expect.stringMatching(/^Critical: \d+ alerts on events$/) },
    ])

    t.capacity(5000, ...groups.slice(1))
    await t.runUntil(() => t.heard().length === 999)
    await t.run(30)
    expect(pager.incidents).toMatchObject([{ status: 'trigger' }])
    t.capacity(5000, 'checkout-0')
    await t.runUntil(() => pager.incidents[0]!.status === 'resolve')
    expect(pager.incidents).toHaveLength(1)
  })
})

describe('the delivery loop', () => {
  test('sends to one channel while another hangs', async () => {
    const hung = await startReceiver(() => new Promise(() => {}))
    const t = await alertTimeline({ ...CRITICAL_ONLY, channels: [{ name: 'a-hung-one', webhook: { url: hung.url } }] })
    t.world.delivering = false
    await t.settle('checkout')
    await fail(t)
    await recover(t)
    runDeliveryLoop(t)
    await until(() => t.heard().length === 2 && hung.requests.length === 1)
    const { items } = await t.api('GET /channels/{name}/deliveries', { name: 'a-hung-one' })
    expect(items).toMatchObject([{ state: 'queued', attempts: 0 }])
  })

  test('says once that it cannot write, and not at every tick', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    t.world.delivering = false
    await t.settle('checkout')
    await fail(t)
    const logged = vi.spyOn(t.log, 'error').mockImplementation(() => {})
    const write = t.store.write.bind(t.store)
    let refused = 0
    vi.spyOn(t.store, 'write').mockImplementation((change, lease) =>
      lease && ++refused <= 3 ? Promise.reject(new Error('The disk is full')) : write(change, lease),
    )
    runDeliveryLoop(t)
    await until(() => t.heard().length === 1)
    expect(logged).toHaveBeenCalledTimes(1)
  })

  test('sends the heartbeat', async () => {
    const watcher = await startReceiver()
    const t = await alertTimeline({ alerting: { heartbeat: { url: watcher.url, every: '1s' } } })
    await t.run(10)
    runDeliveryLoop(t)
    await until(() => watcher.requests.length >= 2)
    expect(watcher.requests[0]!.path).toBe('/hook/s3cret-path')
  })

  test('withholds it when polling or delivery has stopped', async () => {
    const t = await alertTimeline(CRITICAL_ONLY)
    t.world.delivering = false
    await t.settle('checkout')
    await fail(t)
    expect(await whyNoHeartbeat(t.store, Date.now())).toBeNull()
    await t.run(310)
    expect(await whyNoHeartbeat(t.store, Date.now())).toBe('A notification is overdue.')
    await t.deliver()
    vi.setSystemTime(Date.now() + 90_000)
    expect(await whyNoHeartbeat(t.store, Date.now())).toBe('The source "events" is not being polled.')
  })
})
