import { expect, test } from 'vitest'
import { request } from '../../../lib/api/client.ts'
import { flowId } from '../../../lib/ids.ts'
import { holding, statusOf } from '../../support/access.ts'
import { alertTimeline, CHECKOUT, REFUSED } from '../../support/alerting.ts'

const match = { source: 'events', group: 'checkout*' }
const [checkout, payroll] = ['checkout', 'payroll'].map((group) => flowId('events', { group, topic: 'orders' })) as [
  string,
  string,
]

/** Two teams' flows, both paging, and a source that is neither's. */
async function twoTeams() {
  const sources = ['events', 'payroll-cluster'].map((name) => ({ name, kafka: { brokers: ['127.0.0.1:1'] } }))
  const rules = [CHECKOUT, { name: 'payroll', match: { group: 'payroll' }, sla: '5m', notify: ['hook'] }]
  const timeline = await alertTimeline({ sources, rules })
  timeline.world.dlqs = [{ address: { topic: 'payroll.DLT' }, depth: 3, evidence: 'Its name.', feeds: [] }]
  timeline.capacity(0, 'checkout', 'payroll')
  await timeline.run(600, 30_000)
  return timeline
}

test('what lies outside a grant is in no answer', async () => {
  const lagwise = await twoTeams()
  await lagwise.api('POST /silences', { match: { flowId: payroll, kind: 'rising' }, reason: 'A move', duration: '1h' })
  const { token } = await holding(lagwise, { role: 'viewer', match })
  await lagwise.api('POST /dlq-marks', { source: 'events', name: 'payroll.errors', isDlq: false })
  const draft = { match: { group: '*' }, sla: '5m' }
  const calls = [
    ['GET /summary', {}],
    ['GET /sources', {}],
    ['GET /flows', {}],
    ['GET /flows', { ids: [payroll, checkout] }],
    ['GET /capacity', {}],
    ['GET /samples', {}],
    ['GET /alerts', {}],
    ['GET /silences', {}],
    ['POST /silence-previews', { match: { source: 'events' } }],
    ['GET /rules', {}],
    ['POST /rule-previews', draft],
    ['POST /rule-backtests', { ...draft, flowIds: [payroll, checkout] }],
    ['GET /channels', {}],
    ['GET /dlqs', {}],
    ['GET /dlq-marks', {}],
    ['GET /flow-tallies', { by: 'group' }],
  ] as const
  async function answers(as: string) {
    const texts: Record<string, string> = {}
    for (const [route, input] of calls) {
      const response = await request(route, input as any, { baseUrl: lagwise.url, token: as })
      texts[`${route} ${JSON.stringify(input)}`] = await response.text()
    }
    const headers = { authorization: `Bearer ${as}` }
    texts.metrics = await (await fetch(`${lagwise.url}/metrics?include=kafka_exporter`, { headers })).text()
    return texts
  }
  const naming = (texts: object) =>
    Object.entries(texts).flatMap(([call, text]) => (text.includes('payroll') ? call : []))
  expect(naming(await answers(lagwise.token))).toHaveLength(calls.length + 1)
  const limited = await answers(token)
  expect(naming(limited)).toEqual([])
  expect(limited.metrics).toContain('checkout')
})

test('nor can it be had by id, and it is not counted', async () => {
  const lagwise = await twoTeams()
  const api = await holding(lagwise, { role: 'operator', match })
  const [theirs] = await lagwise.alerts({ flowId: payroll })
  const [dlq] = (await lagwise.api('GET /dlqs', {})).items
  const statuses = await Promise.all(
    [
      api('GET /flows/{id}', { id: payroll }),
      api('GET /flows/{id}/history', { id: payroll }),
      api('GET /flows/{id}/replicas', { id: payroll }),
      api('GET /replicas', { source: 'events', group: 'payroll' }),
      api('PUT /flows/{id}/retired', { id: payroll }),
      api('GET /alerts/{id}', { id: theirs!.id }),
      api('PUT /alerts/{id}/acknowledged', { id: theirs!.id }),
      api('GET /rules/{name}', { name: 'payroll' }),
      api('GET /dlqs/{id}', { id: dlq!.id }),
      api('GET /dlqs/{id}/jobs', { id: dlq!.id }),
      api('GET /dlqs/{id}/messages', { id: dlq!.id }),
      api('POST /silences', { match: { flowId: payroll }, reason: 'No', duration: '1h' }),
    ].map(statusOf),
  )
  expect(statuses).toEqual(statuses.map(() => 404))
  expect(await api('POST /acknowledgements', { ids: [theirs!.id] })).toEqual({ acknowledged: 0 })

  const own = await lagwise.alerts({ flowId: checkout })
  const pages = own.filter(({ state, severity }) => state === 'firing' && severity === 'critical')
  expect(pages).not.toEqual([])
  expect(await api('GET /alerts', {})).toMatchObject({ total: own.length, items: own })
  expect((await api('GET /summary', {})).alerts.critical).toBe(pages.length)
  expect((await api('PUT /alerts/{id}/acknowledged', { id: pages[0]!.id })).acknowledged?.by).toBe(api.actor)
})

test('a limited operator silences only their own, and sees but cannot mute a blind source', async () => {
  const lagwise = await twoTeams()
  const api = await holding(lagwise, { role: 'viewer' }, { role: 'operator', match })
  const silence = (given: object, as = api) => as('POST /silences', { match: given, reason: 'A move', duration: '1h' })
  const tries = [
    { flowId: checkout },
    { source: 'events', group: 'checkout-eu*' },
    { flowId: payroll },
    { source: 'events' },
    { group: 'checkout' },
    { rule: 'checkout' },
  ]
  expect(await Promise.all(tries.map((each) => statusOf(silence(each))))).toEqual([200, 200, 403, 403, 403, 403])
  const wide = await silence({ kind: 'rising' }, lagwise.api as typeof api)
  expect(await statusOf(api('DELETE /silences/{id}', { id: wide.id }))).toBe(403)
  expect(await statusOf(api('POST /sources/{name}/tests', { name: 'events' }))).toBe(403)

  lagwise.world.blind = REFUSED
  await lagwise.run(300, 30_000)
  const own = await holding(lagwise, { role: 'operator', match })
  const [blind] = (await own('GET /alerts', { kind: 'source-blind' })).items
  expect(await statusOf(own('PUT /alerts/{id}/acknowledged', { id: blind!.id }))).toBe(403)
})

test('silencing and configuring leave rows that a person can read, and a refusal leaves none', async () => {
  const { api, alerts } = await twoTeams()
  const { id } = await api('POST /silences', { match: { flowId: checkout }, reason: 'A move', duration: '1h' })
  await api('DELETE /silences/{id}', { id })
  await api('POST /acknowledgements', { ids: (await alerts({ flowId: payroll })).map((alert) => alert.id) })
  await api('PUT /flows/{id}/retired', { id: payroll })
  await api('POST /rules', { name: 'late', match: { group: 'late' }, sla: '1h' })
  expect(await statusOf(api('POST /rules', { name: 'late', match: { group: 'late' }, sla: '1h' }))).toBe(409)

  const rows = async (filter: object) =>
    (await api('GET /audit', filter)).items.map(({ action, subject }) => `${action} ${subject}`)
  expect(await rows({ actor: 'admin token' })).toEqual([
    'rule.create late',
    'flow.retire payroll on orders (events)',
    'alert.acknowledge payroll on orders',
    'silence.end checkout on orders',
    'silence.create checkout on orders',
  ])
  expect(await rows({ action: 'silence' })).toHaveLength(2)
  expect(await rows({ action: 'rule.create', from: 'now-1m' })).toEqual(['rule.create late'])
  expect(await rows({ action: 'rule.create', to: 'now-1m' })).toEqual(['rule.create payroll', 'rule.create checkout'])
  expect((await api('GET /audit-choices', {})).actors).toEqual(['admin token', 'config file'])
})
