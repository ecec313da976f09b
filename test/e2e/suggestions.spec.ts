import { acquireLease } from '../../lib/store/leases.ts'
import { SourcePoller } from '../../lib/worker/poll-source.ts'
import { startInProcess } from '../support/lagwise.ts'
import { button, fill } from './controls.ts'
import { expect, expectAccessible, test, visit } from './fixtures.ts'

const POLL_MS = 30_000
const POLLS = 80

const config = { pollInterval: '30s', sources: [{ name: 'events', kafka: { brokers: ['127.0.0.1:1'] } }] }

/** A suggestion needs half an hour of history, so these samples are made up and stored ahead of time. */
async function storeCalmHistory(groups: string[]) {
  const { store, log, dataDir, stop } = await startInProcess({ config, worker: false })
  const wanted = { name: 'poll:events', holder: 'test', nowMs: 0, expiresAtMs: Number.MAX_SAFE_INTEGER }
  const lease = (await store.write((tx) => acquireLease(tx, wanted)))!
  const startMs = Date.now() - POLLS * POLL_MS
  let atMs = startMs
  async function poll() {
    const end = BigInt(atMs - startMs)
    const sample = {
      kind: 'log' as const,
      logId: 'orders',
      atMs,
      consumers: 1,
      partitions: [{ id: 0, end, committed: end }],
    }
    const flows = groups.map((group) => ({ address: { group, topic: 'orders' }, sample }))
    return { flows, dlqs: [], warnings: [], requests: 2 }
  }
  const poller = await SourcePoller.resume({ store, log, lease, signal: new AbortController().signal }, 'events', {
    poll,
  })
  for (let polls = 0; polls < POLLS; polls++) {
    atMs += POLL_MS
    await poller.poll(() => atMs)
  }
  await stop()
  return dataDir
}

test('suggested SLAs are changed, exported and accepted together', async ({ page, serve }) => {
  const dataDir = await storeCalmHistory(['billing', 'checkout', 'search'])
  const lagwise = await serve({ config, args: ['--data-dir', dataDir, '--role', 'web'] })
  await visit(page, lagwise, '/rules?view=suggestions')
  await page.getByLabel('Choose search on orders').uncheck()
  await fill(page, { 'SLA of checkout on orders': '45s' })
  await expectAccessible(page)

  await button(page, 'As YAML').click()
  await expect(page.getByRole('dialog')).toContainText(/group: billing.*group: checkout.*sla: 45s\s*$/s)
  await button(page, 'Close').click()

  await button(page, 'Accept 2').click()
  await expect(page.getByText('Added 2 rules')).toBeVisible()
  await expect(page.getByRole('table', { name: 'Suggestions' }).getByRole('row')).toHaveText([/Flow/, /search/])
  await button(page, 'Rules').click()
  await expect(page.getByRole('table', { name: 'Rules' }).getByRole('row')).toHaveText([
    /Rule/,
    /billing/,
    /checkout.*45 s/,
  ])
  await page.getByRole('searchbox').fill('CHECK')
  await expect(page.getByRole('table', { name: 'Rules' }).getByRole('row')).toHaveText([/Rule/, /checkout/])
})
