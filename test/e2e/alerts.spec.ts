import { until } from '../../dev/until.ts'
import { openVhost, rabbitmqSource, startPager } from './applications.ts'
import { button, fill, goTo, rowsOf } from './controls.ts'
import { expect, expectAccessible, test, visit } from './fixtures.ts'

const QUEUES = ['<b>réçus</b> 領収書', 'refunds', 'thumbnails']

test('a page is read, acknowledged and silenced on a phone, and its rule is backtested', async ({
  page,
  serve,
  atEnd,
}) => {
  const { vhost, channel } = await openVhost(atEnd)
  for (const queue of QUEUES) await channel.assertQueue(queue)
  const pager = await startPager(atEnd)
  const rule = { name: 'tasks', match: { source: 'tasks' }, sla: '3s', owner: 'shop', runbook: 'https://example.com/x' }
  const channels = [{ name: 'on-call', webhook: { url: pager.url } }]
  const lagwise = await serve({ config: { sources: [rabbitmqSource(vhost)], rules: [rule], channels } })
  await until(async () => (await lagwise.api('GET /flows', {})).total === QUEUES.length)
  for (const queue of QUEUES) channel.sendToQueue(queue, Buffer.from('nobody consumes this'))
  const alerts = rowsOf(page, 'Alerts')
  const receipts = alerts.filter({ hasText: QUEUES[0] })
  const dialog = page.getByRole('dialog')

  await visit(page, lagwise, '/alerts')
  await expect(alerts.filter({ hasText: /is past its SLA.*Owner shop.*Runbook.*Sent to on-call/ })).toHaveCount(3)
  await expectAccessible(page)

  await expect(page.locator('link[rel=icon]')).toHaveAttribute('data-signal', 'critical')
  await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', new RegExp(encodeURIComponent('>3</text>')))
  await expect(receipts.getByRole('link', { name: 'Runbook' })).toHaveAttribute('href', rule.runbook)

  await test.step("from the page's link, one tap acknowledges, and a silence shows what it will mute", async () => {
    // What a browser leaves of a 375 by 667 screen.
    await page.setViewportSize({ width: 375, height: 550 })
    const { generatorURL } = pager.alerts.find(({ annotations }) => annotations.summary.includes('領収書'))
    await visit(page, lagwise, generatorURL.slice(lagwise.url.length))
    for (const name of ['Acknowledge', 'Silence']) await expect(button(receipts, name)).toBeInViewport({ ratio: 1 })
    await button(receipts, 'Acknowledge').click()
    await expect(receipts).toContainText('Acknowledged by admin token')
    await expect(button(receipts, 'Take back')).toBeFocused()
    await button(receipts, 'Silence').click()
    await expect(page).toHaveURL(/silence=/)
    await page.reload()
    await button(dialog, 'Its rule').click()
    await expect(dialog).toContainText('It reaches 3 flows')
    await button(dialog, 'This flow').click()
    await expect(dialog).toContainText('It reaches 1 flow,')
    await fill(dialog, { Reason: 'Moving the consumers' })
    await expectAccessible(page)
    await button(dialog, 'Start the silence').click()
    await expect(alerts.filter({ hasText: 'Moving the consumers' })).toHaveText([/領収書/])
    await page.setViewportSize({ width: 1440, height: 900 })
    await goTo(page, 'Alerts')
  })

  await test.step('the rest are acknowledged together, and one is taken back', async () => {
    await button(page, 'Acknowledge all').click()
    await button(dialog, 'Acknowledge them').click()
    await expect(alerts.filter({ hasText: 'Acknowledged by' })).toHaveCount(3)
    await button(receipts, 'Take back').click()
    await expect(alerts.filter({ hasText: 'Acknowledged by' })).toHaveCount(2)
  })

  await test.step('a filter and one alert are links', async () => {
    await page.getByRole('searchbox').fill('refunds')
    await expect(alerts).toHaveCount(1)
    await button(alerts, 'Details of this alert').click()
    await expect(page).toHaveURL(/alert=/)
    await page.reload()
    await expect(dialog).toContainText(/refunds.*Acknowledged.*Sent to on-call/)
    await button(dialog, 'Close').click()
    await expect(alerts).toHaveCount(1)
  })

  await test.step('an alert leads to its incident, which says who did what', async () => {
    const back = page.url()
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
    await page.getByRole('searchbox').fill('領収書')
    await receipts.getByRole('link', { name: 'Incident' }).click()
    await expect(page.getByRole('heading', { level: 1 })).toContainText(`Incident: ${QUEUES[0]}`)
    await expect(page.getByRole('region', { name: 'Outcome' })).toContainText(/Over the SLA of 3 s(at least )?\d/)
    await expect(page.getByRole('list', { name: 'Timeline' })).toContainText(
      /Page sent to on-call.*admin token acknowledged it.*Moving the consumers.*took the acknowledgement back/,
    )
    await expect(page.getByRole('figure', { name: 'Waiting' }).locator('[data-mark=critical]')).toHaveCount(1)
    await button(page, 'Copy incident summary').click()
    await expect
      .poll(() => page.evaluate(() => navigator.clipboard.readText()))
      .toMatch(/^## Incident: `<b>réçus<\/b>` 領収書.*silenced it for 2 h/s)
    await expectAccessible(page)
    await visit(page, lagwise, back.slice(lagwise.url.length))
  })

  await test.step('the silence is listed, and ended', async () => {
    await button(page, 'Silences').click()
    const silences = rowsOf(page, 'Silences')
    await expect(silences).toHaveText([/Active.*Moving the consumers.*領収書.*By admin token.*ends in/])
    await button(silences, 'End now').click()
    await button(dialog, 'End the silence').click()
    await expect(silences).toHaveText([/^Ended/])
    await expect(page.getByRole('heading', { level: 1 }), 'the opener has gone').toBeFocused()
  })

  await test.step("the file's rule is read-only, and a draft is replayed as it is typed", async () => {
    await goTo(page, 'Rules')
    await page.getByRole('link', { name: 'tasks' }).click()
    await expect(page.getByLabel('SLA', { exact: true })).toBeDisabled()
    await expect(button(page, 'Save rule')).toHaveCount(0)
    await expect(page.getByText(/It would have paged once.*passed the SLA once/)).toBeVisible()
    await expect(page.getByRole('figure', { name: 'Waiting' }).locator('.backtest-page')).toHaveCount(1)

    await visit(page, lagwise, `/rules?new=1&source=tasks&vhost=${vhost}&queue=refunds`)
    await expect(rowsOf(page, 'Matched flows')).toHaveText([/refunds.*taken over from tasks/])
    await fill(page, { SLA: '12h' })
    await expect(page.getByText(/It would not have paged.*never passed the SLA/)).toBeVisible()
    await fill(page, { Queue: '*n*s', SLA: '2s' })
    await expect(rowsOf(page, 'Matched flows')).toHaveCount(2)
    await expect(page.getByText(/It would have paged once/)).toBeVisible()
    await expectAccessible(page)
  })
})
