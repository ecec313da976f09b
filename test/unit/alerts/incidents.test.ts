import { describe, expect, test, vi } from 'vitest'
import { deleteDeclared } from '../../../lib/store/declarations.ts'
import { pruneAlertsOnce, resolveDeletedSources } from '../../../lib/worker/alerts.ts'
import { alertTimeline, CHECKOUT, PUBLIC_URL, REFUSED } from '../../support/alerting.ts'
import { startPagerDuty } from '../../support/receivers.ts'

async function paged(config: Parameters<typeof alertTimeline>[0] = { rules: [CHECKOUT] }) {
  const t = await alertTimeline(config)
  await t.settle('checkout')
  t.capacity(20, 'checkout')
  await t.runUntil(() => t.heard('critical').length > 0)
  return t
}

const lastAlert = (t: Awaited<ReturnType<typeof paged>>) =>
  t.hook
    .taken()
    .flatMap((body) => body.alerts)
    .findLast((alert) => alert.labels.severity === 'critical')

describe('an SLA incident', () => {
  test('is one page before the breach and one resolve, though the forecast becomes a breach', async () => {
    const rule = { ...CHECKOUT, owner: 'payments', runbook: 'https://wiki.example.com/checkout', labels: { tier: 1 } }
    const t = await paged({ rules: [rule] })
    const [forecast] = await t.alerts({ severity: 'critical', state: 'firing' })
    expect(forecast).toMatchObject({
      kind: 'sla-forecast',
      name: 'checkout on orders',
      rule: 'checkout',
      owner: 'payments',
    })
    expect(forecast!.deliveries).toMatchObject([{ channel: 'hook', state: 'sent' }])
    expect(Date.parse(forecast!.breachAt!)).toBeGreaterThan(Date.now())
    expect((await t.api('GET /summary', {})).alerts).toMatchObject({ critical: 1, failingChannels: [] })

    const page = lastAlert(t)
    expect(page.labels).toEqual({
      alertname: 'LagwiseSla',
      severity: 'critical',
      rule: 'checkout',
      flow: 'checkout on orders',
      source: 'events',
      group: 'checkout',
      topic: 'orders',
      owner: 'payments',
      tier: '1',
    })
    expect(page).toMatchObject({
      generatorURL: `${PUBLIC_URL}/flows/${forecast!.flowId}`,
      endsAt: '0001-01-01T00:00:00Z',
    })
    expect(page.annotations.description).toMatch(
      /will exceed the SLA.*\nSince .*breaks at about.*\nWhy: .*\nWhat to do: /,
    )

    await t.runUntil(async () => (await t.alerts({ kind: 'sla-breach' })).length > 0)
    expect((await t.alerts({ kind: 'sla-breach' }))[0]!.threadId).toBe(forecast!.threadId)
    t.capacity(1000, 'checkout')
    await t.run(400)
    expect(t.heard('critical')).toEqual(['firing critical', 'resolved critical'])
    expect(lastAlert(t)).toMatchObject({ fingerprint: page.fingerprint, startsAt: page.startsAt })
    expect(await t.alerts({ state: 'pending,firing,recovering' })).toEqual([])
  })

  test('is neither resolved nor paged again by a crash', async () => {
    const t = await paged()
    for (const _ of [1, 2, 3]) {
      await t.crash()
      await t.run(90)
    }
    expect(t.heard('critical')).toEqual(['firing critical'])
    expect(await t.alerts({ severity: 'critical', state: 'firing' })).toHaveLength(1)
  })

  test('repeats until it is acknowledged, which the pager hears of too', async () => {
    const pager = await startPagerDuty()
    const channels = [{ name: 'pager', pagerduty: pager.settings }]
    const t = await paged({ rules: [CHECKOUT], channels, alerting: { repeatEvery: '5m' } })
    await t.run(610)
    expect(t.heard('critical')).toHaveLength(3)
    const [alert] = await t.alerts({ state: 'firing', severity: 'critical' })
    expect((await t.api('PUT /alerts/{id}/acknowledged', { id: alert!.id })).acknowledged).toMatchObject({
      by: expect.any(String),
    })
    await t.run(610)
    expect(t.heard('critical')).toHaveLength(3)
    expect(pager.incidents).toMatchObject([{ status: 'acknowledge' }])

    await t.api('DELETE /alerts/{id}/acknowledged', { id: alert!.id })
    await t.run(10)
    expect(t.heard('critical')).toHaveLength(4)
  })

  test('warns first when a consumer stops, and ends the warning only with the page', async () => {
    const pager = await startPagerDuty()
    const t = await alertTimeline({
      rules: [{ ...CHECKOUT, sla: '15m' }],
      channels: [{ name: 'pager', pagerduty: pager.settings }],
    })
    await t.settle('checkout')
    t.capacity(0, 'checkout')
    await t.runUntil(() => t.heard().length > 0)
    expect(pager.requests).toEqual([])
    await t.run(900)
    expect(t.heard()).toEqual(['firing warning', 'firing critical'])
    t.capacity(5000, 'checkout')
    await t.run(400)
    expect(t.heard().slice(2).sort()).toEqual(['resolved critical', 'resolved warning'])
    expect(pager.incidents).toMatchObject([{ status: 'resolve' }])
  })
})

describe('an alert whose subject or rule goes away resolves with that reason', () => {
  test('a flow that is gone', async () => {
    const t = await paged()
    t.groups.delete('checkout')
    await t.run(10)
    expect(lastAlert(t)).toMatchObject({
      status: 'resolved',
      annotations: { description: expect.stringContaining('is gone') },
    })
  })

  test('a flow that is retired', async () => {
    const t = await paged()
    t.capacity(0, 'checkout')
    await t.run(300)
    const [alert] = await t.alerts()
    await t.api('PUT /flows/{id}/retired', { id: alert!.flowId! })
    await t.run(10)
    expect(lastAlert(t).annotations.description).toContain('The flow was retired.')
  })

  test('a rule that is deleted, unless another covers the flow', async () => {
    const t = await alertTimeline()
    await t.api('POST /rule-batches', { rules: [CHECKOUT, { name: 'all', match: {}, sla: '5m' }] })
    await t.settle('checkout')
    t.capacity(20, 'checkout')
    await t.runUntil(() => t.heard('critical').length > 0)
    await t.api('DELETE /rules/{name}', { name: 'checkout' })
    await t.run(30)
    expect(t.heard('critical')).toEqual(['firing critical'])
    await t.api('DELETE /rules/{name}', { name: 'all' })
    await t.run(10)
    expect(lastAlert(t).annotations.description).toContain('The rule "all" was removed')
    expect(lastAlert(t)).toMatchObject({ status: 'resolved', labels: { rule: 'checkout' } })
  })

  test('a source that is deleted; and the record goes after 90 days', async () => {
    const t = await paged()
    await resolveDeletedSources(t.worker(), Date.now())
    expect(await t.alerts({ state: 'resolved' })).toEqual([])
    await t.store.write((tx) => deleteDeclared(tx, 'source', 'events'))
    await resolveDeletedSources(t.worker(), Date.now())
    await t.deliver()
    expect(lastAlert(t).annotations.description).toContain('The source "events" was deleted.')

    await pruneAlertsOnce(t.worker(), Date.now() + 89 * 86_400_000)
    expect(await t.alerts()).not.toEqual([])
    await pruneAlertsOnce(t.worker(), Date.now() + 91.1 * 86_400_000)
    expect(await t.alerts()).toEqual([])
    expect((await t.api('GET /channels/{name}/deliveries', { name: 'hook' })).total).toBe(0)
  })
})

describe('muting', () => {
  test('a blind source is one page, which holds its other alerts and stops their reminders', async () => {
    const t = await paged({ rules: [{ ...CHECKOUT, notify: ['hook'] }], alerting: { notify: [], repeatEvery: '10m' } })
    t.world.blind = REFUSED
    await t.run(20)
    expect(await t.alerts({ kind: 'source-blind' })).toMatchObject([{ state: 'pending' }])
    await t.run(600)
    expect(t.heard('critical')).toEqual(['firing critical', 'firing critical'])
    expect(lastAlert(t)).toMatchObject({
      labels: { alertname: 'LagwiseSourceBlind' },
      generatorURL: `${PUBLIC_URL}/sources`,
    })
    expect(await t.alerts({ kind: 'sla-forecast' })).toMatchObject([{ state: 'firing', muted: { by: 'source-blind' } }])
    expect((await t.api('GET /summary', {})).alerts).toMatchObject({ critical: 1, warning: 0 })

    t.world.blind = null
    await t.run(60)
    expect(await t.alerts({ kind: 'source-blind' })).toMatchObject([{ state: 'resolved' }])
    expect(await t.alerts({ state: 'firing', severity: 'critical' })).toMatchObject([
      { name: 'checkout on orders', muted: null },
    ])
  })

  test('a source that is blind for a moment pages nobody', async () => {
    const t = await alertTimeline()
    t.world.blind = REFUSED
    await t.run(20)
    t.world.blind = null
    await t.run(60)
    expect([await t.alerts(), t.heard()]).toEqual([[], []])
  })

  test('a silence holds back a page until it ends', async () => {
    const t = await alertTimeline({ rules: [CHECKOUT] })
    await t.settle('checkout', 'search')
    const match = { group: 'check*' }
    const { id } = await t.api('POST /silences', { match, duration: '1h', reason: 'Migration' })
    t.capacity(20, 'checkout')
    await t.run(500)
    expect(t.heard()).toEqual([])
    const [alert] = await t.alerts({ severity: 'critical', state: 'firing' })
    expect(alert!.muted).toMatchObject({ by: 'silence', silenceId: id, reason: expect.stringContaining('Migration') })
    const preview = await t.api('POST /silence-previews', { match })
    expect([preview.flows, preview.items.map((each) => each.id)]).toEqual([1, expect.arrayContaining([alert!.id])])

    expect((await t.api('DELETE /silences/{id}', { id })).state).toBe('ended')
    expect((await t.api('GET /alerts/{id}', { id: alert!.id })).muted).toBeNull()
    await t.run(10)
    expect(t.heard()).toEqual(['firing critical'])
  })

  test('a page that was sent is resolved even under a silence', async () => {
    const t = await paged()
    const match = { flowId: (await t.alerts())[0]!.flowId! }
    const silence = await t.api('POST /silences', { match, duration: '1d', reason: 'On it' })
    expect(silence.subjectName).toBe('checkout on orders')
    t.capacity(1000, 'checkout')
    await t.run(400)
    expect(t.heard('critical')).toEqual(['firing critical', 'resolved critical'])
  })

  test("a quiet window holds a page back until it closes in the rule's time zone", async () => {
    const quiet = [{ days: ['Monday'], from: '13:00', to: '13:20', timeZone: 'Europe/Berlin' }]
    const t = await paged({ rules: [{ ...CHECKOUT, quiet }] })
    expect(new Date().toISOString()).toBe('2030-01-07T12:20:00.000Z')
    expect(t.heard()).toEqual(['firing critical'])
  })

  test('a shadow rule records its alerts and sends none of them', async () => {
    const t = await alertTimeline({ rules: [{ ...CHECKOUT, shadow: true }] })
    await t.settle('checkout')
    t.capacity(20, 'checkout')
    await t.run(600)
    expect(await t.alerts({ kind: 'sla-breach' })).toMatchObject([
      { state: 'firing', muted: { by: 'shadow' }, threadId: null },
    ])
    expect(t.heard('critical')).toEqual([])
  })
})

describe('with no rule', () => {
  const dlq = (depth: number) => ({
    address: { vhost: '/', queue: 'mail-out.dlq' },
    depth,
    feeds: [],
    evidence: 'Its name',
  })

  test('what is wrong at first connection is one digest, with owners taken from the names', async () => {
    const t = await alertTimeline({ alerting: { ownerFrom: '{project}-{app}' } })
    t.capacity(0, 'shop-cart', 'shop-search')
    t.capacity(20, 'billing-invoices')
    t.world.dlqs = [dlq(7)]
    await t.run(600)
    expect(t.hook.taken()).toHaveLength(1)
    expect(
      t.hook
        .taken()[0]
        .alerts.map((alert: any) => alert.labels.owner)
        .sort(),
    ).toEqual(['billing', 'mail', 'shop', 'shop'])
    const { items } = await t.api('GET /channels/{name}/deliveries', { name: 'hook' })
    expect(items).toMatchObject([{ summary: 'Already wrong at first connection: 4 warnings on events' }])
    expect(await t.alerts({ q: 'SHOP cart' })).toMatchObject([{ name: 'shop-cart on orders' }])
  })

  test('a consumer that stops after first connection does not wait for the digest', async () => {
    const t = await alertTimeline()
    t.capacity(1000, 'shop-cart')
    await t.run(50)
    t.capacity(0, 'shop-cart')
    await t.runUntil(async () => (await t.alerts()).length > 0, 150)
    expect(t.heard()).toEqual(['firing warning'])
  })

  test('a DLQ speaks of new dead letters, a later burst and its review time, and resolves when dealt with', async () => {
    const t = await alertTimeline()
    const said = () => t.hook.taken().map((body) => body.alerts[0].annotations.description.split('\n')[0])
    const hold = async (depth: number, afterHours = 0) => {
      vi.setSystemTime(Date.now() + afterHours * 3_600_000)
      t.world.dlqs = [dlq(depth)]
      await t.run(80)
    }
    await hold(0)
    await hold(3)
    await hold(5)
    await hold(9, 2)
    await hold(9, 72)
    await hold(9, 72)
    await hold(0)
    expect(said()).toEqual([
      '3 dead letters are open.',
      '9 dead letters are open. 4 of them are new.',
      '9 dead letters are open. The oldest has been left past its review time of 3 d.',
      'No dead letter is left open.',
    ])
  })
})
