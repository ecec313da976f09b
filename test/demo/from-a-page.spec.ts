// From a notification that was really delivered to its answer, on the demo's shop and config, with the clicks counted.

import { LOCKED_OUT } from '../../dev/demo/kafka-shop.ts'
import { until } from '../../dev/until.ts'
import { button, rowsOf } from '../e2e/controls.ts'
import { expect } from '../e2e/fixtures.ts'
import { diagnosisOf, expectInSight, test } from './fixtures.ts'

const PHONE = { width: 375, height: 740 }

const pageOf =
  (rule: string) =>
  ({ status, labels }: any) =>
    status === 'firing' && labels.severity === 'critical' && labels.rule === rule

test('under capacity: the consumers needed, with no click, on a phone too', async ({ page, demo, onCall }) => {
  const { generatorURL } = await demo.notification(pageOf('thumbnails'))
  await onCall.open(generatorURL)

  // 200 a second at 50 ms each takes ten just to keep up.
  const answer = diagnosisOf(page).getByText(/\b\d\d consumers\b/)
  await expectInSight(answer)
  await page.setViewportSize(PHONE)
  await onCall.open(generatorURL)
  await expectInSight(answer)
  expect(onCall.clicks()).toBe(0)

  await button(page, 'Acknowledge').click()
  await expect(rowsOf(page, 'Alerts')).toContainText('Acknowledged by')
})

test('a new DLQ cause: a canary re-drive running, within four clicks', async ({ page, demo, onCall }) => {
  const { generatorURL, annotations } = await demo.notification(({ annotations }) =>
    /new cause: LedgerLockedError/.test(annotations.description),
  )
  await until(async () => {
    const { items } = await demo.lagwise.api('GET /dlqs/{id}/causes', { id: annotations.dlq_id })
    return items.some(({ exception, count }) => exception === 'LedgerLockedError' && count === LOCKED_OUT)
  })
  await onCall.open(generatorURL)
  const causes = rowsOf(page, 'Causes')
  await expect(button(causes, 'LedgerLockedError')).toHaveAttribute('aria-pressed', 'true')

  await onCall.click(button(causes, 'Re-drive LedgerLockedError'))
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(`Re-drive ${LOCKED_OUT} dead letters`)
  await expect(dialog.getByLabel('Canary', { exact: true })).toHaveValue('10')
  await onCall.click(button(dialog, 'Start re-drive'))

  const progress = page.getByRole('region', { name: 'Re-drive progress' })
  await expect(progress).toContainText(new RegExp(`Running.*10 of ${LOCKED_OUT} sent`))
  await expectInSight(progress)
  expect(onCall.clicks()).toBe(2)
  await expect(progress).toContainText(`${LOCKED_OUT} of ${LOCKED_OUT} sent`)
})

test('a poison pill: the suspect record, in one click', async ({ page, demo, onCall }) => {
  const { generatorURL, annotations } = await demo.notification(pageOf('shipping-labels'))
  // So the button was there when the page was sent, and not only by the time that this test got to it.
  expect(annotations.description).toContain('poison pill')
  await onCall.open(generatorURL)

  await onCall.click(button(diagnosisOf(page), 'See the records that partition 1 is stuck at'))
  await expectInSight(page.getByRole('radio', { name: /Suspect/, checked: true }))
  await expectInSight(
    page
      .getByRole('region', { name: 'Chosen record' })
      .getByText(/Not valid JSON/)
      .first(),
  )
  expect(onCall.clicks()).toBe(1)
})

test('a new SLA rule: backtested after two clicks, and saved with a third', async ({ page, demo, onCall }) => {
  const { generatorURL, annotations } = await demo.notification(pageOf('checkout'))
  await onCall.open(generatorURL)

  await onCall.click(page.getByRole('link', { name: 'New rule' }))
  await onCall.click(page.getByLabel('SLA', { exact: true }))
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.type('90s')
  await expectInSight(page.getByText(/It would have paged once/))
  const chart = page.getByRole('figure', { name: 'Waiting' })
  await expect(chart).toContainText('SLA 1 min 30 s')
  await expectInSight(chart.locator('.backtest-page'))
  expect(onCall.clicks()).toBe(2)

  await onCall.click(button(page, 'Save rule'))
  await until(async () => (await demo.lagwise.api('GET /flows/{id}', { id: annotations.flow_id })).slaSeconds === 90)
  expect(onCall.clicks()).toBe(3)
})
