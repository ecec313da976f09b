import type { Page } from '@playwright/test'
import { until } from '../../dev/until.ts'
import { kafkaBrokers, rabbitmq, uniqueName } from '../support/brokers.ts'
import { flawedOrders, startBilling, startCheckout, startMailer, startPager } from './applications.ts'
import { button, fill, goTo, letGo, rowsOf } from './controls.ts'
import { expect, hydrated, test } from './fixtures.ts'

const SLA_SECONDS = 60
const ALERT_TIMEOUT_MS = 180_000

const ORDERS = flawedOrders(5, 3)

async function connectSource(page: Page, fields: Record<string, string>, include: Record<string, string>) {
  await fill(page, fields)
  // The brokers are shared with other suites.
  await page.getByText('Watch only some flows').click()
  await button(page, 'Add an include pattern').click()
  await fill(page, include)
  await button(page, 'Test connection').click()
  await expect(page.getByText('The connection works')).toBeVisible()
  await button(page, 'Connect').click()
  await expect(page.getByRole('heading', { level: 1, name: 'Overview' })).toBeVisible()
}

interface Application {
  dlq: string
  target: string
  mended: boolean
  consumed: string[]
}

async function triage(page: Page, application: Application, how: { rotation: boolean; guarantee: string }) {
  const letters = rowsOf(page, 'Dead letters')
  const dialog = page.getByRole('dialog')

  async function startRedrive(count: number, consumed: number[]) {
    if (how.rotation) await button(dialog, 'Allow rotation and preview').click()
    await expect(dialog.getByRole('heading')).toHaveText(new RegExp(`^Re-drive ${count} dead letters?$`))
    await expect(dialog).toContainText(`${application.target} gets ${count}, and has 1 consumer`)
    await expect(dialog).toContainText(how.guarantee)
    expect(application.consumed, 'a preview sends nothing').toHaveLength(consumed.length - count)
    await button(dialog, 'Start re-drive').click()
    await expect(page.getByRole('region', { name: 'Re-drive progress' })).toContainText(`Done`)
    await expect(page.getByRole('region', { name: 'Re-drive progress' })).toContainText(`${count} of ${count} sent`)
    await expect.poll(() => application.consumed.toSorted()).toEqual(consumed.map((serial) => `ORD-${serial}`))
    await letGo(page)
    await expect(letters).toHaveCount(ORDERS.length - consumed.length)
  }

  await goTo(page, 'Dead letters')
  await expect(page.getByRole('row', { name: application.dlq })).toContainText(new RegExp(`${ORDERS.length}$`))
  await page.getByRole('link', { name: application.dlq }).click()
  await expect(page.getByText(how.rotation ? 'It can only be read by rotation' : 'It is read in place')).toBeVisible()
  await button(page, how.rotation ? 'Allow rotation and inspect' : 'Inspect').click()
  await letGo(page)
  await expect(rowsOf(page, 'Causes')).toHaveText([
    /TimeoutError.*Looks transient.*5Re-drive/,
    /ValidationError.*3Re-drive/,
  ])

  await letters.getByRole('button', { name: 'ORD-2' }).click()
  const letter = page.getByRole('region', { name: 'Dead letter' })
  await expect(letter.getByRole('heading', { level: 2 })).toHaveText('TimeoutError')
  await expect(letter).toContainText('The tax service timed out on order ORD-2')
  await expect(letter).toContainText(/at .*handle .*applications\.ts/)
  await expect(letter).toContainText('"id": "ORD-2"')

  application.mended = true
  await button(letter, 'Re-drive this one').click()
  await startRedrive(1, [2])

  for (const id of ['ORD-1', 'ORD-6']) await letters.filter({ hasText: id }).getByRole('checkbox').check()
  await button(page, 'Re-drive selected').click()
  await startRedrive(2, [1, 2, 6])

  await button(page, 'Re-drive all').click()
  await startRedrive(5, [1, 2, 3, 4, 5, 6, 7, 8])
  await expect(page.getByText('Nothing left to deal with')).toBeVisible()
}

test('from an empty install to a page before the breach, and dead letters back with their consumers', async ({
  page,
  serve,
  atEnd,
}) => {
  test.slow()
  const prefix = uniqueName('shop')
  const checkout = await startCheckout(prefix, atEnd)
  const [billing, mailer, pager] = await Promise.all([
    startBilling(prefix, ORDERS, atEnd),
    startMailer(ORDERS, atEnd),
    startPager(atEnd),
  ])
  const lagwise = await serve()
  const flowName = `${checkout.group} on ${checkout.topic}`
  const pages = () => pager.alerts.filter(({ labels }) => labels.rule === 'checkout' && labels.severity === 'critical')

  await test.step('the one-time link creates the admin', async () => {
    await page.goto(await lagwise.setupLink())
    await hydrated(page)
    await fill(page, { Name: 'On call', Email: 'on-call@example.com', Password: 'long enough' })
    await button(page, 'Create account').click()
    await expect(page.getByRole('heading', { name: 'Connect your first source' })).toBeVisible()
    await hydrated(page)
  })

  await test.step('both brokers are tested and connected', async () => {
    const kafka = { Name: 'events', 'Bootstrap brokers': kafkaBrokers().join() }
    await connectSource(page, kafka, { 'Include topic': `${prefix}.*` })
    await goTo(page, 'Sources')
    await page.getByRole('link', { name: 'Connect a source' }).click()
    await button(page, 'RabbitMQ').click()
    const { managementUrl, amqpUrl, username, password } = rabbitmq()
    const fields = { 'Management URL': managementUrl, 'AMQP URL': amqpUrl, Username: username, Password: password }
    await connectSource(page, { ...fields, Name: 'tasks' }, { 'Include vhost': mailer.vhost })
  })

  await test.step('lag is shown as time', async () => {
    for (const name of [flowName, `emails in ${mailer.vhost}`]) {
      await expect(page.getByRole('row', { name }).getByRole('cell', { name: /^[\d.]+ ?s no SLA$/ })).toBeVisible()
    }
  })

  await test.step('a webhook channel is made and tested', async () => {
    await goTo(page, 'Channels')
    await button(page, 'New channel').click()
    await fill(page.getByRole('dialog'), { Name: 'on-call', URL: pager.url })
    await button(page, 'Save channel').click()
    await button(page, 'Send a test page').click()
    await expect(page.getByText('The test was sent')).toBeVisible()
    expect(pager.alerts.map(({ annotations }) => annotations.kind)).toContain('test')
  })

  await test.step('the flow is given an SLA', async () => {
    await goTo(page, 'Overview')
    await page.getByRole('table', { name: 'Flows' }).getByRole('link', { name: flowName }).click()
    await page.getByRole('link', { name: 'Set an SLA' }).first().click()
    await expect(rowsOf(page, 'Matched flows')).toHaveText([new RegExp(flowName)])
    await fill(page, { Name: 'checkout', SLA: `${SLA_SECONDS}s` })
    await button(page, 'Choose').click()
    await page.getByRole('checkbox', { name: 'on-call' }).check()
    await button(page, 'Save rule').click()
    await expect(page.getByRole('table', { name: 'Rules' })).toContainText(/checkout.*on-call.*1 min/)
  })

  await test.step('a rising delay pages before the breach', async () => {
    await goTo(page, 'Alerts')
    // To say that it has slowed down, Lagwise has to have seen it keep up.
    const { id } = (await lagwise.api('GET /flows', { q: flowName })).items[0]!
    await until(
      async () =>
        (await lagwise.api('GET /flows/{id}/history', { id })).points.filter(
          ({ drainPerSecond }) => drainPerSecond?.[0],
        ).length >= 6,
    )
    expect(pages(), 'a flow that keeps up pages nobody').toEqual([])
    checkout.workMs = 60
    const { status, annotations, generatorURL } = await until(() => pages()[0], ALERT_TIMEOUT_MS)
    expect({ status, kind: annotations.kind }).toEqual({ status: 'firing', kind: 'sla-forecast' })
    const alert = rowsOf(page, 'Alerts').filter({ hasText: `${flowName} will break its SLA` })
    await expect(alert).toContainText(/Critical.*not keeping up.*Sent to on-call/)

    const flow = await lagwise.api('GET /flows/{id}', { id: annotations.flow_id })
    checkout.workMs = 0
    expect(flow.waitingSeconds).toBeGreaterThan(2)
    expect(flow.waitingSeconds).toBeLessThan(SLA_SECONDS)
    expect(generatorURL).toBe(`${lagwise.url}/flows/${flow.id}`)
  })

  await test.step('Kafka dead letters are read and re-driven', async () => {
    await triage(page, billing, { rotation: false, guarantee: 'Exactly once' })
  })

  await test.step('RabbitMQ dead letters are read and re-driven', async () => {
    await triage(page, mailer, { rotation: true, guarantee: 'At least once' })
    expect(await mailer.depth()).toBe(0)
  })

  await test.step('the alert resolves, and nothing was ever late', async () => {
    await until(() => pages().at(-1).status === 'resolved', ALERT_TIMEOUT_MS)
    expect(pages().map(({ status }) => status)).toEqual(['firing', 'resolved'])
    await goTo(page, 'Alerts')
    await button(page, 'Resolved').click()
    await expect(rowsOf(page, 'Alerts').filter({ hasText: `${flowName} will break its SLA` })).toContainText('Resolved')
    expect((await lagwise.api('GET /alerts', { kind: 'sla-breach' })).items).toEqual([])
  })
})
