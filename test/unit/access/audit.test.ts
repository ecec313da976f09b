import { expect, onTestFinished, test } from 'vitest'
import { statusOf } from '../../support/access.ts'
import { startInProcess } from '../../support/lagwise.ts'

test('a change whose audit row cannot be written does not happen', async () => {
  const { api, store, log, stop } = await startInProcess({ worker: false })
  onTestFinished(stop)
  log.level = 'silent'
  await store.write((tx) => tx.$executeRaw`ALTER TABLE "AuditEntry" RENAME TO "Elsewhere"`)
  const grants = [{ role: 'viewer' as const }]
  const statuses = [
    await statusOf(api('POST /sources', { name: 'events', kafka: { brokers: ['127.0.0.1:1'] } })),
    await statusOf(api('POST /silences', { match: { kind: 'rising' }, reason: 'A move', duration: '1h' })),
    await statusOf(api('POST /users', { email: 'new@example.com', grants })),
    await statusOf(api('POST /tokens', { name: 'script', grants })),
  ]
  expect(statuses).toEqual([500, 500, 500, 500])
  for (const list of ['GET /sources', 'GET /silences', 'GET /users', 'GET /tokens'] as const)
    expect((await api(list, {})).total, list).toBe(0)
})
