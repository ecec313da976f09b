import { writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import type { Page } from '@playwright/test'
import { until } from '../../dev/until.ts'
import { holding } from '../support/access.ts'
import { uniqueName } from '../support/brokers.ts'
import { configText } from '../support/lagwise.ts'
import { flawedOrders, kafkaSource, openVhost, rabbitmqSource, startBilling, startMailer } from './applications.ts'
import { button, fill, goTo, letGo, rowsOf } from './controls.ts'
import { expect, expectAccessible, hydrated, type Lagwise, test, visit } from './fixtures.ts'

async function openDlq(page: Page, lagwise: Lagwise) {
  const { id } = await until(async () => (await lagwise.api('GET /dlqs', {})).items[0])
  await visit(page, lagwise, `/dlqs/${id}`)
}

test('a Kafka DLQ is triaged by cause, search and keyboard, and re-driven under control', async ({
  page,
  serve,
  atEnd,
  allowConsoleError,
}) => {
  const prefix = uniqueName('inbox')
  const orders = flawedOrders(60, 4).map((order) => ({ ...order, password: 'hunter2', note: '<img src=x>' }))
  const billing = await startBilling(prefix, orders, atEnd)
  const lagwise = await serve({ config: { sources: [kafkaSource(prefix)] } })
  const [letters, causes] = [rowsOf(page, 'Dead letters'), rowsOf(page, 'Causes')]
  const letter = page.getByRole('region', { name: 'Dead letter' })
  const progress = page.getByRole('region', { name: 'Re-drive progress' })
  const dialog = page.getByRole('dialog')
  // A download goes out with the browser's cookies, and not with the header that `visit` adds.
  const token = new URL(await lagwise.setupLink()).searchParams.get('token')
  const data = { token, name: 'On call', email: 'on-call@example.com', password: 'long enough' }
  await expect(
    await page.request.post(`${lagwise.url}/api/auth/setup`, { data, headers: { origin: lagwise.url } }),
  ).toBeOK()
  await openDlq(page, lagwise)
  await button(page, 'Inspect').click()
  await letGo(page)
  await expect(causes).toHaveCount(2)
  await expect(letters).toHaveCount(50)

  await test.step('pages, causes and searches are links', async () => {
    await button(page, 'Next page').click()
    await expect(letters).toHaveCount(14)
    await button(causes, 'ValidationError').click()
    await expect(letters).toHaveCount(4)
    await page.getByRole('searchbox').fill('ord-62  ')
    await expect(page).toHaveURL(/q=ord-62/)
    await page.reload()
    await hydrated(page)
    await expect(letters).toHaveText([/Order ORD-62 has no <b>country<\/b>/])
    await button(page, 'Show all').click()
    await button(page, 'Filters').click()
    await fill(page, { 'JSON field': 'flaw=ValidationError' })
    await expect(letters).toHaveCount(4)
  })

  await test.step('the keyboard selects and reads, and keeps its place', async () => {
    await letters.first().getByRole('button', { name: 'ORD-61' }).focus()
    for (const key of ['x', 'j', 'j', 'Shift+X', 'Enter']) await page.keyboard.press(key)
    await expect(page.getByRole('heading', { name: '3 selected' })).toBeVisible()
    await expect(page.getByText('Updates are paused while rows are selected')).toBeVisible()
    await expect(letter).toContainText('"id": "ORD-63"')
    await page.keyboard.press('j')
    await expect(letter).toContainText('"id": "ORD-64"')
    await expectAccessible(page)
    await page.keyboard.press('Escape')
    await expect(letters.getByRole('button', { name: 'ORD-64' })).toBeFocused()
    await button(page, 'Clear').click()
  })

  await test.step('secrets are masked in the view and the export, until an admin asks', async () => {
    await button(page, 'Export').click()
    await button(dialog, 'CSV').click()
    const [download] = await Promise.all([page.waitForEvent('download'), button(dialog, 'Download').click()])
    const csv = await text(await download.createReadStream())
    expect(csv.trim().split('\n')).toHaveLength(5)
    expect(csv).not.toContain('hunter2')
    await letters.getByRole('button', { name: 'ORD-61' }).click()
    await expect(letter).toContainText('"password": "******"')
    await button(letter, 'Unmask').click()
    await expect(letter).toContainText('"password": "hunter2"')
  })

  await test.step('a canary that comes back stops the job', async () => {
    await button(causes, 'Re-drive TimeoutError').click()
    await expect(dialog).toContainText(/Re-drive 60 dead letters.*Chosen.*TimeoutError/)
    await fill(dialog, { 'Messages a second': '2', Canary: '2', 'Watch it for': '3' })
    await expectAccessible(page)
    await button(dialog, 'Start re-drive').click()
    await expect(progress).toContainText(/Paused.*\d+ of 60 sent, \d+ came back/)
    await button(progress, 'Cancel').click()
    await expect(progress).toContainText('Cancelled')
    const [, sent] = /(\d+) of 60 sent/.exec(await progress.innerText())!
    // More than the canary only where a slow machine brought it back after the watch.
    expect(Number(sent)).toBeLessThan(60)
    await expect.poll(() => billing.failures).toBe(orders.length + Number(sent))
    await expect(page.getByText('64 open', { exact: true })).toBeVisible()
  })

  await test.step('an edit is checked, shown as a diff, and sent', async () => {
    billing.mended = true
    await letters.getByRole('button', { name: 'ORD-62' }).click()
    await button(letter, 'Edit and re-drive').click()
    allowConsoleError(/status of 400.*redrives/)
    await fill(dialog, { Body: '{"id": ' })
    await button(dialog, 'Preview').click()
    await expect(dialog.getByRole('alert')).toContainText('has to be JSON')
    await fill(dialog, { Body: '{"id": "ORD-62-mended"}' })
    await button(dialog, 'Change a header').click()
    await fill(dialog, { 'Header name': 'mended-by', 'Header value': 'on-call' })
    await button(dialog, 'Preview').click()
    await expect(dialog.getByRole('figure', { name: 'body' })).toContainText(
      /- +"id": "ORD-62",.*\+ +"id": "ORD-62-mended"/s,
    )
    await expect(dialog.getByRole('figure', { name: 'headers' })).toContainText('+ mended-by: on-call')
    await button(dialog, 'Start re-drive').click()
    await expect.poll(() => billing.consumed).toEqual(['ORD-62-mended'])
  })

  await test.step('a record whose key has a later one can be left out', async () => {
    await billing.producer.send({ topic: billing.target, messages: [{ key: 'ORD-63', value: '{"id": "later"}' }] })
    await button(causes, 'Re-drive ValidationError').click()
    await expect(dialog.getByRole('heading')).toHaveText('Re-drive 3 dead letters')
    await dialog.getByLabel('Leave out superseded records').click()
    await expect(dialog.getByRole('heading')).toHaveText('Re-drive 2 dead letters')
    await button(dialog, 'Cancel').click()
  })

  await test.step('a slow job is paused, and resumed at full speed', async () => {
    await button(page, 'Show all').click()
    await button(page, 'Re-drive all').click()
    await fill(dialog, { 'Messages a second': '0.5' })

    await button(dialog, 'Start re-drive').click()
    await expect(progress.filter({ hasText: 'Running' })).toContainText(/[1-9]\d? of 63 sent/)
    const pointedAt = letters.filter({ hasText: '"ORD-45"' })
    await pointedAt.hover()
    const place = await pointedAt.boundingBox()
    await expect(letters.filter({ hasText: 'No longer in this list' })).not.toHaveCount(0)
    expect(await pointedAt.boundingBox(), 'the row under the pointer stays while those above it go').toEqual(place)
    await button(progress, 'Pause').click()
    await button(progress, 'Resume').click()
    await fill(dialog, { 'Messages a second': '' })
    await button(dialog, 'Resume re-drive').click()
    await expect(progress).toContainText(/Done.*63 of 63 sent/)
    await expect.poll(() => new Set(billing.consumed).size).toBe(65)
    expect(billing.consumed).toHaveLength(65)
    await progress.getByRole('link', { name: 'Details' }).click()
    await expect(page.getByRole('table', { name: 'Outcomes' }).getByText('Succeeded')).toHaveCount(50)
    await expectAccessible(page)
  })

  await test.step('an id is found without knowing its DLQ', async () => {
    await goTo(page, 'Dead letters')
    await expectAccessible(page)
    await button(page, 'Find a message').click()
    await page.getByRole('searchbox').fill('ORD-64')
    await letters.filter({ hasText: 'Re-driven' }).getByRole('link').click()
    await expect(letter).toContainText('"id": "ORD-64"')
  })
})

test('a re-drive goes elsewhere without its duplicates, from a link, until the source is read-only', async ({
  page,
  serve,
  atEnd,
}) => {
  const { vhost, channel } = await openVhost(atEnd)
  for (const queue of ['emails.dlq', 'parking']) await channel.assertQueue(queue)
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736'
  const headers = { traceparent: `00-${traceId}-00f067aa0ba902b7-01` }
  for (const messageId of ['a', 'b', 'a']) channel.sendToQueue('emails.dlq', Buffer.from('{}'), { messageId, headers })
  await channel.waitForConfirms()
  const source = { ...rabbitmqSource(vhost), deadLetters: { traceUrl: 'https://traces.example.com/{traceId}' } }
  const lagwise = await serve({ config: { sources: [source] } })
  const [dialog, letters] = [page.getByRole('dialog'), rowsOf(page, 'Dead letters')]
  await until(async () => (await lagwise.api('GET /dlqs', {})).items[0]?.open === 3)
  await visit(page, lagwise, '/')
  await page.getByRole('region', { name: 'Fullest DLQs' }).getByRole('link', { name: 'emails.dlq 3' }).click()
  await button(page, 'Inspect').click()
  await letGo(page)
  await expect(letters).toHaveCount(3)

  await letters.first().getByRole('button', { name: 'No error given' }).click()
  const trace = page.getByRole('link', { name: 'Open the trace' })
  await expect(trace).toHaveAttribute('href', `https://traces.example.com/${traceId}`)
  await page.keyboard.press('Escape')

  await test.step("Ctrl+K opens the page's own action, and Back closes it", async () => {
    await page.keyboard.press('Control+k')
    await page.keyboard.type('drive all')
    await page.keyboard.press('Enter')
    await expect(dialog).toContainText('No known origin for 3 dead letters')
    await page.goBack()
    await expect(dialog).toBeHidden()
  })

  await button(page, 'Re-drive all').click()
  await fill(dialog, { 'Target queue': 'parking' })
  await expect(button(dialog, 'Start re-drive')).toBeDisabled()
  await button(dialog, 'Preview again').click()
  await expect(dialog).toContainText('parking gets 3')
  const withDuplicates = page.url()
  await dialog.getByLabel('Leave out duplicates').click()
  await expect(dialog).toContainText('parking gets 2')
  await expect(page).not.toHaveURL(withDuplicates)
  await page.reload()
  await expect(dialog).toContainText(/Re-drive 2 dead letters.*parking gets 2/)
  await button(dialog, 'Start re-drive').click()
  await expect(page.getByRole('region', { name: 'Re-drive progress' })).toContainText(/Done.*2 of 2 sent/)
  expect((await channel.checkQueue('parking')).messageCount).toBe(2)

  writeFileSync(lagwise.configFile, configText({ sources: [{ ...source, readOnly: true }] }))
  await expect(page.getByText('The source tasks is read-only.')).toBeVisible()
  await letGo(page)
  await letters.getByRole('button', { name: 'No error given' }).click()
  await expect(button(page, 'Re-drive this one')).toBeVisible()
  await expect(page.getByRole('button', { name: /re-drive|discard/i, disabled: false })).toHaveCount(0)
})

test('a RabbitMQ DLQ is rotated only with consent, and a discard can be undone', async ({
  page,
  serve,
  atEnd,
  allowConsoleError,
}) => {
  const mailer = await startMailer(flawedOrders(2, 3), atEnd)
  const lagwise = await serve({ config: { sources: [rabbitmqSource(mailer.vhost)] } })
  const dialog = page.getByRole('dialog')
  await openDlq(page, lagwise)
  const id = page.url().split('/').at(-1)!
  const jobs = async () => (await lagwise.api('GET /dlqs/{id}/jobs', { id })).items.map(({ kind }) => kind)
  await expectAccessible(page)
  expect(await jobs()).toEqual([])
  await button(page, 'Allow rotation and inspect').click()
  await expect(page.getByRole('table', { name: 'Latest jobs' })).toContainText('Done')

  await button(page, 'Re-drive all').click()
  await expect(dialog).toContainText('It can only be read by rotation')
  await button(dialog, 'Cancel').click()
  expect(await jobs()).toEqual(['scan'])

  await button(rowsOf(page, 'Causes'), 'ValidationError').click()
  await button(page, 'Discard matching').click()
  await fill(dialog, { Reason: 'Test orders' })
  await button(dialog, 'Allow rotation and preview').click()
  await expect(dialog).toContainText(/Discard 3 dead letters.*Test orders.*only copy/)
  await button(dialog, 'Start discard').click()
  const discard = page.getByRole('region', { name: 'Discard progress' })
  await expect(discard).toContainText(/Done.*3 of 3 discarded/)
  await expect.poll(mailer.depth).toBe(2)

  await discard.getByRole('link', { name: 'Details' }).click()
  await button(page, 'Restore').click()
  await button(page, 'Start restore').click()
  await expect(page.getByRole('region', { name: 'Restore progress' })).toContainText(/Done.*3 of 3 restored/)
  await expect.poll(mailer.depth).toBe(5)

  await page.goBack()
  await button(page, 'Delete the archive').click()
  await button(dialog, 'Delete for good').click()
  await expect(page.getByText('The archive has been deleted')).toBeVisible()

  await test.step('a viewer sees the DLQ and its jobs, but no message', async () => {
    const { token } = await holding(lagwise, { role: 'viewer', match: { vhost: mailer.vhost } })
    await visit(page, { url: lagwise.url, token }, `/dlqs/${id}`)
    await expect(page.getByText('Only operators can read dead letters')).toBeVisible()
    await expect(page.getByRole('table', { name: 'Latest jobs' })).toContainText('3 of 3 discarded')
    expect(await page.content()).not.toContain('ORD-')
  })

  await test.step('the DLQ is dismissed, and added again by hand', async () => {
    await visit(page, lagwise, `/dlqs/${id}`)
    await button(page, 'Not a DLQ').click()
    // A refresh may be on its way as the DLQ goes.
    allowConsoleError(new RegExp(`status of 404.*/dlqs/${id}`))
    await button(dialog, 'Dismiss').click()
    const marks = rowsOf(page, 'Added and dismissed')
    await expect(marks).toHaveText([/emails\.dlq.*Dismissed/])
    await until(async () => (await lagwise.api('GET /dlqs', {})).total === 0)
    await button(page, 'Add a DLQ').click()
    await fill(dialog, { Vhost: mailer.vhost, Queue: mailer.dlq })
    await button(dialog, 'Add').click()
    await expect(marks).toHaveText([/emails\.dlq.*Added/])
    await button(marks, 'Undo').click()
    await expect(marks).toHaveCount(0)
    await button(page, 'DLQs').click()
    await expect(page.getByRole('table', { name: 'DLQs' })).toContainText(mailer.dlq)
  })
})
