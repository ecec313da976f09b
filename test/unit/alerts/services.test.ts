import { describe, expect, test } from 'vitest'
import { EVERY_RIGHT } from '../../../lib/access/grants.ts'
import { parseConfig } from '../../../lib/config/load.ts'
import { applyConfig } from '../../../lib/services/apply-config.ts'
import { testChannel } from '../../../lib/services/channels/test.ts'
import { runService } from '../../../lib/services/service.ts'
import { alertTimeline, CHECKOUT } from '../../support/alerting.ts'
import { configText } from '../../support/lagwise.ts'
import { startPagerDuty, startReceiver } from '../../support/receivers.ts'

const parsed = (config: string | object) =>
  parseConfig(configText(config), 'lagwise.yaml', { env: {}, readFile: () => '' })

describe('rules', () => {
  test('that name a missing channel are refused, as is deleting a channel in use', async () => {
    const { api, hook, store } = await alertTimeline()
    await expect(api('POST /rules', { ...CHECKOUT, notify: { critical: ['nobody'] } })).rejects.toThrow(
      'no channel named "nobody"',
    )
    await api('POST /channels', { name: 'team', webhook: { url: hook.url } })
    await api('POST /rules', { ...CHECKOUT, notify: ['team', 'hook'] })
    await api('PUT /alerting', { notify: ['team'] })
    await expect(api('DELETE /channels/{name}', { name: 'team' })).rejects.toThrow(
      'used by the default route and the rule "checkout"',
    )

    const file = 'rules:\n  - name: a\n    match: {}\n    sla: 5m\n    notify: [typo]\n'
    const refusal = await applyConfig(store, parsed(file), '').catch((error) => error.message)
    expect(refusal).toContain('lagwise.yaml:5: rules[0].notify: There is no channel named "typo"')
    expect(refusal).toContain(
      'The channel "hook" is missing, and the rule "checkout", made in the browser, still uses it',
    )
    expect((await api('GET /channels', {})).total).toBe(2)
  })

  test.each([
    [{ sla: '5' }, 'with its unit'],
    [{ labels: { 'team.name': 'a' } }, 'letters, digits and underscores'],
    [{ labels: { severity: 'low' } }, 'sets this label itself'],
    [{ runbook: 'javascript:alert(1)' }, 'http://'],
    [{ quiet: [{ from: '1:00', to: '25:00', timeZone: 'UTC' }] }, 'time of day'],
    [{ quiet: [{ from: '1:00', to: '2:00', timeZone: 'Mars/Olympus' }] }, 'time zone'],
    [{ notify: { page: ['a'] } }, 'notify'],
  ])('with %j are refused', (fields, message) => {
    expect(() => parsed({ rules: [{ ...CHECKOUT, ...fields }] })).toThrow(message)
  })

  test('are previewed against the flows and the rules that there are', async () => {
    const t = await alertTimeline({ rules: [{ ...CHECKOUT, name: 'eu', match: { group: 'checkout-eu' } }] })
    await t.settle('checkout-eu', 'checkout-us', 'search')
    const preview = await t.api('POST /rule-previews', { match: CHECKOUT.match })
    expect(preview).toMatchObject({
      total: 2,
      covered: 1,
      items: [{ coveredBy: 'eu' }, { name: 'checkout-us on orders', coveredBy: null }],
    })
    expect(await t.api('POST /rules', CHECKOUT)).toMatchObject({ flows: 1, origin: 'browser', ties: [] })
    await expect(t.api('DELETE /rules/{name}', { name: 'eu' })).rejects.toThrow('comes from the config file')
  })

  test('are backtested to the very pages that the live engine sent', async () => {
    const t = await alertTimeline({ rules: [CHECKOUT] })
    await t.settle('checkout')
    t.capacity(20, 'checkout')
    await t.run(600)
    t.capacity(1000, 'checkout')
    await t.run(600)
    const [[forecast], [breach]] = [await t.alerts({ kind: 'sla-forecast' }), await t.alerts({ kind: 'sla-breach' })]

    const { flows } = await t.api('POST /rule-backtests', CHECKOUT)
    expect(flows[0]!.pages).toMatchObject([
      { from: forecast!.firedAt, to: breach!.resolvedAt, open: false, quiet: false },
    ])
    expect(flows[0]!.breaches).toMatchObject([
      { from: breach!.firedAt, leadSeconds: expect.toSatisfy((lead) => lead > 120) },
    ])
    expect(Math.max(...flows[0]!.waiting.map(({ seconds }) => seconds ?? 0))).toBeCloseTo(480, -2)
    expect((await t.api('POST /rule-backtests', { ...CHECKOUT, sla: '4h' })).flows).toMatchObject([
      { pages: [], breaches: [] },
    ])
    const quiet = [{ from: '12:00', to: '13:00', timeZone: 'UTC' }]
    expect((await t.api('POST /rule-backtests', { ...CHECKOUT, quiet })).flows[0]!.pages).toMatchObject([
      { quiet: true },
    ])
  })

  test('are suggested from history, and can be exported or accepted together', async () => {
    const t = await alertTimeline()
    const odd = ['a/*$', '{HOME}'].join('')
    await t.settle('batch', odd)
    expect((await t.api('GET /rule-suggestions', {})).items).toEqual([])
    t.capacity(0, 'batch')
    await t.run(150)
    t.capacity(1000, 'batch')
    await t.run(1500)

    const rules = (await t.api('GET /rule-suggestions', {})).items.map(({ rule }) => rule)
    expect(rules.map(({ name, sla }) => [name, sla])).toEqual([
      ['a-HOME- on orders', '2m'],
      ['batch on orders', '10m'],
    ])
    expect(parsed((await t.api('POST /rule-exports', { rules })).yaml).config.rules).toMatchObject(rules)
    await expect(t.api('POST /rule-batches', { rules: [...rules, rules[0]!] })).rejects.toThrow('already a rule')
    await t.api('POST /rule-batches', { rules })
    expect((await t.api('GET /rules', {})).items.map(({ flows }) => flows)).toEqual([1, 1])
    expect((await t.api('GET /rule-suggestions', {})).total).toBe(0)
  })
})

describe('channels', () => {
  test('never give a secret back, even when the receiver echoes it', async () => {
    const { api } = await alertTimeline()
    const { url } = await startReceiver(({ path }) => ({ status: 404, body: `Cannot POST ${path}` }))
    const email = {
      host: '127.0.0.1',
      port: 1,
      username: 'me',
      password: 's3cret',
      from: 'a@example.com',
      to: 'b@example.com',
    }
    const kinds = {
      webhook: { url, bearerToken: 's3cret' },
      slack: { url },
      teams: { url: `${url}?sig=s3cret` },
      pagerduty: { url, routingKey: 's3cret'.padEnd(32, '0') },
      alertmanager: { urls: url.replace('//', '//me:s3cret@') },
      email,
    }
    const replies: unknown[] = [
      await api('PUT /alerting', { heartbeat: { url } }),
      await api('PUT /alerting', { heartbeat: { every: '5m' } }),
    ]
    for (const [name, settings] of Object.entries(kinds)) {
      replies.push(
        await api('POST /channels', { name, [name]: settings }),
        await api('POST /channels/{name}/tests', { name }),
      )
      expect(replies.at(-1)).toMatchObject({
        state: 'failed',
        detail: expect.stringMatching(/404|refused the connection/),
      })
      replies.push(await api('GET /channels/{name}/deliveries', { name }))
    }
    expect(JSON.stringify([replies, await api('GET /channels', {})])).not.toMatch(/s3cret|http:/)
  })

  test('keep a stored secret through an edit, but never for a new address', async () => {
    const { api } = await alertTimeline()
    const [old, other] = [await startReceiver(), await startReceiver()]
    const name = 'team'
    await api('POST /channels', { name, webhook: { url: old.url, bearerToken: 'token' } })
    expect((await api('PUT /channels/{name}', { name, webhook: {} })).secrets).toEqual(['url', 'bearerToken'])
    await api('POST /channels/{name}/tests', { name })
    expect(old.requests[0]!.headers.authorization).toBe('Bearer token')

    await expect(api('PUT /channels/{name}', { name, webhook: { url: other.url } })).rejects.toThrow(
      'webhook.bearerToken: The address has changed',
    )
    await api('PUT /channels/{name}', { name, webhook: { url: other.url, bearerToken: null } })
    await api('POST /channels/{name}/tests', { name })
    expect(other.requests[0]!.headers.authorization).toBeUndefined()
  })

  test('leave no incident open after a test', async () => {
    const pager = await startPagerDuty()
    const { api } = await alertTimeline({ channels: [{ name: 'pager', pagerduty: pager.settings }] })
    expect(await api('POST /channels/{name}/tests', { name: 'pager' })).toMatchObject({ state: 'sent' })
    expect(pager.incidents).toMatchObject([{ status: 'resolve', summary: expect.stringContaining('Nothing is wrong') }])
  })

  test('nor when its sender leaves before the pager has answered', async () => {
    const pager = await startPagerDuty()
    const lagwise = await alertTimeline({ channels: [{ name: 'pager', pagerduty: pager.settings }] })
    const caller = new AbortController()
    const { answer } = pager
    pager.answer = (request) => {
      caller.abort()
      return answer(request)
    }
    const actor = { name: 'admin', kind: 'person' as const, userId: null, grants: EVERY_RIGHT }
    const call = { actor, input: { name: 'pager' }, signal: caller.signal }
    await runService(testChannel, lagwise as any, call).catch(() => {})
    expect(pager.incidents).toMatchObject([{ status: 'resolve' }])
    expect((await lagwise.api('GET /audit', { action: 'channel.test' })).total).toBe(1)
  })
})

test('a silence needs a matcher, a reason and an end', async () => {
  const { api } = await alertTimeline()
  const good = { match: { source: 'events' }, reason: 'Upgrade', duration: '1h' }
  await expect(api('POST /silences', { ...good, match: { group: '*' } })).rejects.toThrow('would silence everything')
  await expect(api('POST /silences', { ...good, match: { flowId: 'typo' } })).rejects.toThrow('no flow with the id')
  await expect(api('POST /silences', { ...good, reason: ' ' })).rejects.toThrow('Say why')
  await expect(api('POST /silences', { ...good, duration: undefined })).rejects.toThrow('`duration` or `endsAt`')
  await expect(api('POST /silences', { ...good, duration: undefined, endsAt: '2020-01-01T00:00:00Z' })).rejects.toThrow(
    'in the future',
  )
  await api('POST /silences', { ...good, startsAt: '2030-01-08T00:00:00+01:00' })
  expect((await api('GET /silences', {})).items).toMatchObject([
    { state: 'scheduled', endsAt: '2030-01-08T00:00:00.000Z' },
  ])
})

test('a walk through the alerts gives each once, though they fire and resolve on the way', async () => {
  const t = await alertTimeline({ rules: [CHECKOUT] })
  const firing = (group: string) => t.alerts({ kind: 'sla-breach', state: 'firing', q: group })
  t.capacity(0, 'checkout-a', 'checkout-b', 'checkout-c', 'checkout-d')
  await t.run(600, 30_000)
  t.capacity(10_000, 'checkout-a', 'checkout-b')
  await t.run(900, 30_000)
  const before = await t.alerts()
  expect(new Set(before.map(({ state }) => state))).toEqual(new Set(['firing', 'resolved']))

  const walked: string[] = []
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await t.api('GET /alerts', { limit: 1, cursor })
    if (!cursor) {
      t.capacity(10_000, 'checkout-c', 'checkout-d')
      t.capacity(0, 'checkout-e')
      await t.run(900, 30_000)
    }
    walked.push(...page.items.map(({ id }) => id))
    cursor = page.nextCursor
  }
  expect([await firing('checkout-c'), await firing('checkout-e')]).toMatchObject([[], [{ state: 'firing' }]])
  expect(walked).toEqual(before.map(({ id }) => id))
})

test('the audit log says what changed in the settings for every alert', async () => {
  const { api } = await alertTimeline()
  await api('PUT /alerting', { notify: ['hook'] })
  expect((await api('GET /audit', { action: 'alerting' })).items).toMatchObject([
    { detail: { changed: ['notify from unset to ["hook"]'] } },
  ])
})
