import { startPager } from './applications.ts'
import { button, fill, rowsOf } from './controls.ts'
import { expect, expectAccessible, test, visit } from './fixtures.ts'

test('every kind of channel is made in the browser, and a failing one says why', async ({ page, serve, atEnd }) => {
  const pager = await startPager(atEnd)
  const lagwise = await serve()
  const dialog = page.getByRole('dialog')
  const hook = page.locator('section', { has: page.getByRole('heading', { name: /^Webhook/ }) })
  const forms = {
    Webhook: { URL: pager.url, 'Bearer token': 's3cret' },
    Slack: { 'Incoming webhook URL': pager.url },
    PagerDuty: { 'Integration key': 'k'.repeat(32), 'Events URL': pager.url },
    Teams: { 'Workflow URL': pager.url },
    Email: { To: 'a@example.com, b@example.com', From: 'lagwise@example.com', 'SMTP host': '127.0.0.1', Port: '2525' },
    Alertmanager: { URLs: pager.url },
  }
  await visit(page, lagwise, '/channels')
  for (const [kind, fields] of Object.entries(forms)) {
    await button(page, 'New channel').click()
    await button(dialog, kind).click()
    await fill(dialog, { Name: kind, ...fields })
    if (kind === 'Email') await expectAccessible(page)
    await button(dialog, 'Save channel').click()
    await expect(dialog).toBeHidden()
  }
  const { items } = await lagwise.api('GET /channels', {})
  expect(items.map(({ name, kind }) => name.toLowerCase() === kind)).toEqual(Array(6).fill(true))
  expect(items.find(({ kind }) => kind === 'email')?.settings).toMatchObject({
    port: 2525,
    to: ['a@example.com', 'b@example.com'],
  })

  await test.step('a refused test shows the reply, on the channel and in its log', async () => {
    pager.status = 403
    await button(hook, 'Send a test page').click()
    await expect(hook).toContainText(/Failing.*403/)
    await expectAccessible(page)
    await button(hook, 'Delivery log').click()
    await expect(rowsOf(page, 'Deliveries')).toHaveText([/Failed.*403/])
    await button(dialog, 'Close').click()
    pager.status = 200
  })

  await test.step('a secret is never shown, is kept when left empty, and can be removed', async () => {
    for (const authorization of ['Bearer s3cret', undefined]) {
      await button(hook, 'Edit').click()
      await expect(dialog.getByLabel('Bearer token', { exact: true })).toHaveValue('')
      await dialog.getByLabel('Remove the stored bearer token').setChecked(!authorization)
      await button(dialog, 'Save channel').click()
      pager.authorization = 'not asked yet'
      await button(hook, 'Send a test page').click()
      await expect.poll(() => pager.authorization).toBe(authorization)
    }
  })

  await test.step('the default route and the heartbeat are set', async () => {
    await button(page, 'Edit defaults').click()
    await button(dialog, 'Choose').click()
    await dialog.getByLabel('Slack').check()
    await dialog.getByLabel('Send a heartbeat').check()
    await fill(dialog, { 'Heartbeat URL': pager.url, 'Beat every': '1h', 'Repeat a page every': '20m' })
    await button(dialog, 'Save defaults').click()
    await expect(page.locator('main')).toContainText(/Default routeSlack.*Every 20m.*To 127\.0\.0\.1:\d+, every 1h/)
  })

  await button(hook, 'Remove').click()
  await button(dialog, 'Remove channel').click()
  await expect(hook).toHaveCount(0)
})

test('a rule keeps every field through its editor', async ({ page, serve, atEnd, allowConsoleError }) => {
  const { url } = await startPager(atEnd)
  const lagwise = await serve({ config: { channels: ['chat', 'pager'].map((name) => ({ name, webhook: { url } })) } })
  const stored = () => lagwise.api('GET /rules/{name}', { name: 'nightly batch' })
  await visit(page, lagwise, '/rules')
  await page.getByRole('link', { name: 'New rule' }).click()
  for (const part of ['Owner, runbook and labels', 'Quiet windows', 'Further warnings', 'Capacity advice']) {
    await page.getByText(part).click()
  }
  await button(page, 'By severity').click()
  await page.getByRole('group', { name: 'Pages' }).getByLabel('pager').check()
  await page.getByRole('group', { name: 'Warnings' }).getByLabel('chat').check()
  await page.getByLabel('Shadow').check()
  await button(page, 'Add a window').click()
  await button(page, 'sun').click()
  await fill(page, {
    Name: 'nightly batch',
    SLA: '90',
    'Consumer group': ' batch-* ',
    Owner: 'data',
    Runbook: 'https://example.com/batch',
    Labels: 'tier=2\n\nquery: a=b',
    Until: '04:30',
    'Time zone': 'Europe/Oslo',
    'Nothing has arrived for': '1d',
    'A dead letter has been left for': '12h',
    'Time for each message': '50ms',
    'Most consumers': '8',
  })

  allowConsoleError(/status of 400.*api\/v1\/rules\)/)
  await button(page, 'Save rule').click()
  await expect(page.getByLabel('SLA', { exact: true })).toBeFocused()
  await expect(page.getByLabel('SLA', { exact: true })).toHaveAccessibleDescription(/with its unit/)
  await expectAccessible(page)
  await fill(page, { SLA: '90m' })
  await button(page, 'Save rule').click()
  await expect(page.getByRole('table', { name: 'Rules' })).toContainText(/nightly batch.*Shadow.*1 h 30 min/)
  await expectAccessible(page)
  const created = await stored()
  expect(created).toMatchObject({
    match: { group: 'batch-*' },
    notify: { critical: ['pager'], warning: ['chat'] },
    shadow: true,
    owner: 'data',
    runbook: 'https://example.com/batch',
    labels: { tier: '2', query: 'a=b' },
    quiet: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat'], from: '01:00', to: '04:30', timeZone: 'Europe/Oslo' }],
    silentAfter: '1d',
    reviewWithin: '12h',
    processingTime: '50ms',
    downstreamLimit: 8,
  })

  await page.getByRole('link', { name: 'nightly batch' }).click()
  await fill(page, { SLA: '2h' })
  await button(page, 'Save rule').click()
  await expect(page.getByRole('table', { name: 'Rules' })).toContainText('2 h')
  expect(await stored()).toEqual({ ...created, sla: '2h', slaSeconds: 7200 })

  await button(page, 'Export YAML').click()
  await expect(page.getByRole('dialog')).toContainText(/name: nightly batch.*sla: 2h/s)
  await button(page, 'Close').click()

  await page.getByRole('link', { name: 'nightly batch' }).click()
  await button(page, 'Delete').click()
  await button(page, 'Delete rule').click()
  await expect(page.getByText('No rules yet')).toBeVisible()
})
