import { expect, test } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { scaledObject } from '../../../app/(signed-in)/flows/[id]/scaled-object.ts'
import { holding, statusOf } from '../../support/access.ts'
import { scriptedPolls } from '../../support/polling.ts'

const GROUP = 'Shop/"billing" & co\nkind: Secret'

/** Four consumers, which get through 400 of the 700 a second on `orders`, and have nothing to do on `refunds`. */
async function overloaded(endedMsAgo = 0, rule = {}) {
  const lagwise = await scriptedPolls({ rules: [{ name: 'all', match: {}, sla: '5m', ...rule }] })
  for (let second = 0, startMs = Date.now() - 400_000 - endedMsAgo; second <= 400; second += 10) {
    const atMs = startMs + second * 1000
    const flow = (topic: string, arrivals: number, drain: number) => {
      const offsets = { end: BigInt((second * arrivals) / 20), committed: BigInt((second * drain) / 20) }
      const partitions = Array.from({ length: 20 }, (_, id) => ({ id, ...offsets }))
      return {
        address: { group: GROUP, topic },
        sample: { kind: 'log' as const, logId: topic, atMs, consumers: 4, partitions },
      }
    }
    await lagwise.poll(second === 400 ? Date.now() - endedMsAgo : atMs, {
      flows: [flow('orders', 700, 400), flow('refunds', 0, 0)],
    })
  }
  const idOf = async (q: string) => (await lagwise.api('GET /flows', { q })).items[0]!.id
  return { ...lagwise, orders: await idOf('orders'), refunds: await idOf('refunds') }
}

test('a flow and its group are given replicas from stored history', async () => {
  const { api, orders, refunds } = await overloaded()
  expect(await api('GET /flows/{id}/replicas', { id: orders })).toMatchObject({ desiredReplicas: 11, consumers: 4 })
  expect(await api('GET /flows/{id}/replicas', { id: refunds })).toMatchObject({ desiredReplicas: 2 })
  expect(await api('GET /replicas', { source: 'events', group: GROUP })).toMatchObject({
    desiredReplicas: 11,
    reason: 'orders: 700/s arriving and 120,000 waiting need 11 consumers at 100/s each.',
  })
  await expect(api('GET /replicas', { source: 'events', group: 'other' })).rejects.toMatchObject({
    problem: { status: 404 },
  })
})

test("a rule's utilisation is the target of the replicas, the plan and the diagnosis alike", async () => {
  const { api, orders } = await overloaded(0, { utilisation: 0.5 })
  expect((await api('GET /flows/{id}/replicas', { id: orders })).desiredReplicas).toBe(14)
  expect((await api('GET /flows/{id}', { id: orders })).diagnosis.nextStep).toMatch(/\b14\b/)
  expect((await api('GET /capacity', {})).items[0]!.plan).toMatchObject({ toHold: 14 })
  expect((await api('GET /capacity', { utilisation: 1 })).items[0]!.plan).toMatchObject({ toHold: 7 })
})

test("the flow page's ScaledObject, read as KEDA reads it, finds the number", async () => {
  const { api, orders, url, token } = await overloaded()
  const flow = await api('GET /flows/{id}', { id: orders })
  for (const shown of [flow, { ...flow, group: undefined, queue: 'shop.billing-co kind secret' }]) {
    const [object, authentication] = parseAllDocuments(scaledObject(shown, url, 2)).map((document) => document.toJS())
    const [{ metadata, authenticationRef }] = object.spec.triggers
    expect(object.metadata.name).toBe('shop-billing-co-kind-secret')
    expect(authenticationRef.name).toBe(authentication.metadata.name)
    const reply = await (await fetch(metadata.url, { headers: { authorization: `Bearer ${token}` } })).json()
    expect(reply[metadata.valueLocation] / Number(metadata.targetValue)).toBe(6)
  }
})

test('a poll from the future, as after the clock is set back, is stale too', async () => {
  const { api, orders } = await overloaded(-120_000)
  await expect(api('GET /flows/{id}/replicas', { id: orders })).rejects.toThrow('No poll has finished lately')
})

test('stale, blind or unreadable is 503, and never a number', async () => {
  const { api, orders, poll } = await overloaded(120_000)
  const unavailable = async () => {
    const problem = { status: 503 }
    await expect(api('GET /flows/{id}/replicas', { id: orders })).rejects.toMatchObject({ problem })
    await expect(api('GET /replicas', { source: 'events', group: GROUP })).rejects.toMatchObject({ problem })
  }
  await unavailable()
  await poll(Date.now(), { code: 'refused', message: 'Refused.', fix: 'Start it.' })
  await unavailable()
  const sample = {
    kind: 'log' as const,
    logId: 'orders',
    atMs: Date.now(),
    consumers: 4,
    partitions: [],
    problem: 'No leader',
  }
  await poll(Date.now() + 1, { flows: [{ address: { group: GROUP, topic: 'orders' }, sample }] })
  await unavailable()
})

test('a token that sees only the calm topic of a group is refused, and not told to scale the group down', async () => {
  const lagwise = await overloaded()
  const ask = async (match: object) =>
    (await holding(lagwise, { role: 'viewer', match }))('GET /replicas', { source: 'events', group: GROUP })
  expect(await statusOf(ask({ topic: 'refunds' }))).toBe(403)
  expect(await ask({ group: 'Shop*' })).toMatchObject({ desiredReplicas: 11 })
})
