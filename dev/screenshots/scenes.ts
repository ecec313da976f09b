import { readFileSync } from 'node:fs'
import type { Page } from '@playwright/test'
import { parse } from 'yaml'
import { type FleetServer, startFleetServer } from '../../bench/pages/server.ts'
import { type Api, startLagwise } from '../../test/support/lagwise.ts'
import { provideKafka, provideRabbitmq } from '../brokers/index.ts'
import { freePort, LOOPBACK } from '../brokers/ports.ts'
import { startOnCall } from '../demo/on-call.ts'
import { startWorkload } from '../demo/workload.ts'
import { until } from '../until.ts'
import type { Shot } from './camera.ts'

export interface Scene {
  server: Awaited<ReturnType<typeof startLagwise>>
  /** In order: a shot may leave the scene changed. */
  shots: Shot[]
  stop(): Promise<unknown>
}

const LISTS = ['alerts', 'dlqs', 'capacity', 'rules', 'channels', 'sources', 'people', 'tokens', 'audit', 'account']

const EVERY_LIST: Shot[] = [
  { name: 'overview', path: '/' },
  ...LISTS.map((name) => ({ name, path: `/${name}` })),
  { name: 'suggestions', path: '/rules?view=suggestions' },
]

function click(name: string | RegExp): (page: Page) => Promise<void> {
  return (page) => page.getByRole('button', { name }).first().click()
}

/** Keys are heard a moment after the page has hydrated, so the first press may be lost. */
function openWith(key: string): (page: Page) => Promise<unknown> {
  return (page) =>
    until(async () => {
      await page.keyboard.press(key)
      return page.getByRole('dialog').isVisible()
    })
}

/** A source that holds nothing. */
async function empty(): Promise<Scene> {
  const kafka = await provideKafka()
  const sources = [{ name: 'events', kafka: { brokers: kafka.brokers }, include: [{ topic: 'no-such-topic' }] }]
  const server = await startLagwise({ config: { sources } })
  await until(async () => (await server.api('GET /sources', {})).items[0]?.lastPoll)
  const shots = [...EVERY_LIST, { name: 'new-source', path: '/sources/new' }, { name: 'missing', path: '/flows/0' }]
  return { server, shots, stop: () => server.stop().finally(kafka.stop) }
}

/** The demo, on real brokers, once its first pages have gone out. */
async function shop(): Promise<Scene> {
  const [kafka, rabbitmq] = await Promise.all([provideKafka(), provideRabbitmq()])
  const onCallPort = await freePort()
  const onCall = await startOnCall(LOOPBACK, onCallPort)
  const workload = await startWorkload({ kafkaBrokers: kafka.brokers, rabbitmq })
  const { managementUrl, amqpUrl, username, password } = rabbitmq
  const { pollInterval, rules } = parse(readFileSync(new URL('../demo/lagwise.yaml', import.meta.url), 'utf8'))
  const sources = [
    { name: 'events', kafka: { brokers: kafka.brokers } },
    { name: 'tasks', rabbitmq: { managementUrl, amqpUrl, username, password } },
  ]
  const channels = [{ name: 'on-call', webhook: { url: `http://${LOOPBACK}:${onCallPort}` } }]
  const server = await startLagwise({ config: { pollInterval, sources, rules, channels } })
  await until(async () => (await server.api('GET /summary', {})).alerts.critical >= 3, 300_000)
  return {
    server,
    shots: await shopShots(server.api),
    async stop() {
      await Promise.all([server.stop(), workload.stop()])
      onCall.close()
      await Promise.all([kafka.stop(), rabbitmq.stop()])
    },
  }
}

async function shopShots(api: Api): Promise<Shot[]> {
  const flow = async (q: string): Promise<string> => `/flows/${(await api('GET /flows', { q })).items[0]?.id}`
  const dlq = async (q: string): Promise<string> => (await api('GET /dlqs', { q })).items[0]?.id ?? ''
  const id = await dlq('invoices')
  const scan = await api('POST /dlqs/{id}/scans', { id })
  const letter = await until(async () => (await api('GET /dlqs/{id}/messages', { id })).items[0])
  const [alert] = (await api('GET /alerts', { severity: 'critical', state: ['firing'] })).items
  async function preview(page: Page): Promise<void> {
    await click('Re-drive all')(page)
    await page.getByRole('button', { name: 'Start re-drive' }).waitFor()
  }
  return [
    { name: 'flow-under-capacity', path: `${await flow('checkout')}?from=now-5m` },
    { name: 'flow-poison-pill', path: await flow('label-printer'), stage: click(/^See the records/) },
    { name: 'flow-queue', path: await flow('thumbnails') },
    { name: 'flow-with-dlq', path: await flow('billing') },
    { name: 'incident', path: `/incidents/${alert?.threadId}` },
    ...EVERY_LIST,
    { name: 'dlq', path: `/dlqs/${id}` },
    { name: 'dlq-message', path: `/dlqs/${id}?message=${letter.id}` },
    { name: 'dlq-preview', path: `/dlqs/${id}`, stage: preview },
    { name: 'dlq-uninspected', path: `/dlqs/${await dlq('emails')}` },
    { name: 'job', path: `/jobs/${scan.id}` },
    { name: 'rule-editor', path: '/rules?new=1&group=checkout' },
    { name: 'silence', path: '/alerts', stage: click(/^Silence$/) },
    { name: 'palette', path: '/', stage: openWith('Control+k') },
    { name: 'keys', path: '/', stage: openWith('?') },
  ]
}

/** 10,000 flows with awkward names among them, and then their source lost. */
async function fleet(): Promise<Scene> {
  const server = await startFleetServer()
  return { server, shots: fleetShots(server), stop: server.stop }
}

function fleetShots({ idOf, setSight }: Pick<FleetServer, 'idOf' | 'setSight'>): Shot[] {
  const flows = (['wide', 'long', 'foreign', 'markup', 'idle'] as const).map((role) => ({
    name: `flow-${role}`,
    path: `/flows/${idOf(role)}`,
  }))
  async function blind(page: Page): Promise<void> {
    setSight('down')
    await page.getByText('Blind to').waitFor()
  }
  async function unanswered(page: Page): Promise<void> {
    await page.route('**/api/**', (route) => route.abort())
    await page.getByText('Lagwise is not answering').waitFor()
  }
  return [
    ...EVERY_LIST,
    { name: 'by-owner', path: '/?by=owner' },
    { name: 'flow-30-days', path: `/flows/${idOf('daily')}?from=now-30d` },
    ...flows,
    { name: 'rule-editor', path: '/rules?edit=storefront' },
    { name: 'stale-overview', path: '/', stage: unanswered },
    { name: 'blind-overview', path: '/', stage: blind },
    { name: 'blind-flow', path: `/flows/${idOf('foreign')}` },
    { name: 'blind-sources', path: '/sources' },
  ]
}

export const SCENES = { empty, shop, fleet }
