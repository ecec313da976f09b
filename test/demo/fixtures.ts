import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator, Page } from '@playwright/test'
import { parse } from 'yaml'
import { startWorkload } from '../../dev/demo/workload.ts'
import { until } from '../../dev/until.ts'
import { startPager } from '../e2e/applications.ts'
import { test as base, expect, type Lagwise, visit } from '../e2e/fixtures.ts'
import { createVhost, kafkaBrokers, kafkajs, rabbitmq, uniqueName } from '../support/brokers.ts'
import { startLagwise } from '../support/lagwise.ts'

// A forecast needs a minute or two of rising delay, and longer on a busy machine.
const NOTIFIED_WITHIN_MS = 330_000

interface Demo {
  lagwise: Lagwise
  /** The first notification that the pager took, and that `wanted` picks. */
  notification(wanted: (alert: any) => boolean): Promise<any>
}

/** Someone who has been woken. They open a link, and click only what they can see. */
interface OnCall {
  open(link: string): Promise<void>
  click(control: Locator): Promise<void>
  /** As the browser counted them, however they were made. */
  clicks(): number
}

/** The demo's own config file, with its names made this run's, as the brokers may be shared. */
function demoConfig(prefix: string, vhost: string) {
  const { publicUrl: _, ...config } = parse(
    readFileSync(join(import.meta.dirname, '../../dev/demo/lagwise.yaml'), 'utf8'),
  )
  for (const source of config.sources) source.include = [source.kafka ? { topic: `${prefix}*` } : { vhost }]
  for (const { match } of config.rules) if (match.group) match.group = prefix + match.group
  return config
}

async function deleteTopics(prefix: string) {
  const admin = kafkajs().admin()
  await admin.connect()
  const topics = (await admin.listTopics()).filter((topic) => topic.startsWith(prefix))
  await admin.deleteTopics({ topics, timeout: 60_000 }).finally(() => admin.disconnect())
}

export const test = base.extend<{ onCall: OnCall }, { demo: Demo }>({
  demo: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      await using undo = new AsyncDisposableStack()
      const prefix = `${uniqueName('demo')}.`
      const vhost = await createVhost()
      undo.defer(vhost.remove)
      undo.defer(() => deleteTopics(prefix))
      const pager = await startPager((close) => undo.defer(async () => void close()))
      const broker = rabbitmq()
      const shop = await startWorkload({ kafkaBrokers: kafkaBrokers(), rabbitmq: broker, prefix, vhost: vhost.name })
      undo.defer(shop.stop)
      const env = {
        DEMO_ON_CALL_URL: pager.url,
        DEMO_KAFKA_BROKER: kafkaBrokers()[0]!,
        DEMO_RABBITMQ_MANAGEMENT_URL: broker.managementUrl,
        DEMO_RABBITMQ_AMQP_URL: broker.amqpUrl,
        DEMO_RABBITMQ_USERNAME: broker.username,
        DEMO_RABBITMQ_PASSWORD: broker.password,
      }
      const lagwise = await startLagwise({ config: demoConfig(prefix, vhost.name), env })
      undo.defer(async () => void (await lagwise.stop()))
      await use({ lagwise, notification: (wanted) => until(() => pager.alerts.find(wanted), NOTIFIED_WITHIN_MS) })
    },
    { scope: 'worker', timeout: 300_000 },
  ],

  onCall: async ({ page, demo: { lagwise } }, use) => {
    let clicks = 0
    await page.exposeFunction('countClick', () => clicks++)
    await page.addInitScript(() => addEventListener('pointerdown', () => (window as any).countClick(), true))
    await use({
      async open(link) {
        expect(link.startsWith(`${lagwise.url}/`), link).toBe(true)
        await visit(page, lagwise, link.slice(lagwise.url.length))
      },
      async click(control) {
        // Playwright would otherwise scroll to it unasked.
        await expectInSight(control)
        const before = clicks
        await control.click()
        await expect.poll(() => clicks, 'a click is counted').toBe(before + 1)
      },
      clicks: () => clicks,
    })
  },
})

export async function expectInSight(locator: Locator) {
  await expect(locator).toBeInViewport({ ratio: 0.95 })
}

export function diagnosisOf(page: Page) {
  return page.getByRole('region', { name: 'Diagnosis' })
}
