// The pages of the built server against their speed goals, in Chromium, with polls going on.
// Usage: npm run bench -- pages [--flows 10000] [--days 90]

import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { chromium } from '@playwright/test'
import { provideKafka } from '../../dev/brokers/index.ts'
import { until } from '../../dev/until.ts'
import playwright from '../../playwright.config.ts'
import { POLL_MS } from '../fleet.ts'
import { quantile, table } from '../report.ts'
import { inTab, leaveOpen, openOverview, typeInFilter, watchUpdate } from './browser.ts'
import { fillDlq } from './dlq.ts'
import { startFleetServer } from './server.ts'

const { values } = parseArgs({
  options: { flows: { type: 'string', default: '10000' }, days: { type: 'string', default: '90' } },
})
const DEAD_LETTERS = 10_000
const ROUNDS = 40
const DASHBOARDS = 200
const POLLS = 3
const REFRESHES = 120
/** What two runs of the same poll differ by, and what a heap gains from the compiler alone. */
const NOISE = 1.15

const kafka = await provideKafka()
const dlq = await fillDlq(kafka.brokers, DEAD_LETTERS)
const server = await startFleetServer({ flows: Number(values.flows), days: Number(values.days), sources: [dlq.source] })
const headers = { authorization: `Bearer ${server.token}` }
const browser = await chromium.launch(playwright.use?.launchOptions)
const goals: string[][] = []

function goal(name: string, measured: string, met: boolean): void {
  goals.push([name, measured, met ? 'met' : 'MISSED'])
}

async function timeGet(url: string): Promise<number> {
  const startedMs = performance.now()
  const response = await fetch(url, { headers, redirect: 'error' })
  await response.arrayBuffer()
  if (!response.ok) throw new Error(`${url} answered ${response.status}`)
  return performance.now() - startedMs
}

async function pagePaths(): Promise<Record<string, string>> {
  const { id } = await until(async () => (await server.api('GET /dlqs', {})).items[0])
  const scan = await server.api('POST /dlqs/{id}/scans', { id })
  await until(async () => (await server.api('GET /jobs/{id}', { id: scan.id })).state === 'done')
  const job = await server.api('POST /dlqs/{id}/redrives', { id, select: { all: true } })
  const threadId = await until(
    async () =>
      (await server.api('GET /alerts', { flowId: server.idOf('wide'), state: ['firing'] })).items[0]?.threadId,
  )
  const plain = ['alerts', 'dlqs', 'capacity', 'rules', 'channels', 'sources', 'people', 'tokens', 'audit', 'account']
  return {
    overview: '/',
    'overview, by consumer group': '/?by=group',
    flow: `/flows/${server.idOf('daily')}`,
    'flow, 24 hours': `/flows/${server.idOf('daily')}?from=now-24h`,
    'flow, 90 days': `/flows/${server.idOf('daily')}?from=now-90d`,
    'flow, 1,000 partitions': `/flows/${server.idOf('wide')}`,
    'incident, 1,000 partitions': `/incidents/${threadId}`,
    DLQ: `/dlqs/${id}`,
    job: `/jobs/${job.id}`,
    'rule editor': '/rules?edit=storefront',
    ...Object.fromEntries(plain.map((name) => [name, `/${name}`])),
  }
}

async function timeServer(): Promise<void> {
  const pages = Object.entries(await pagePaths()).map(([name, path]) => ({ name, path, tookMs: [] as number[] }))
  for (let round = -3; round < ROUNDS; round++) {
    for (const { path, tookMs } of pages) {
      const ms = await timeGet(server.url + path)
      if (round >= 0) tookMs.push(ms)
    }
  }
  const rows = pages.map(({ name, tookMs }): [string, number, number, number] => [
    name,
    quantile(tookMs, 0.5),
    quantile(tookMs, 0.95),
    Math.max(...tookMs),
  ])
  console.log(`${table(['Page, to its last byte', 'Median ms', 'p95 ms', 'Worst ms'], rows)}\n`)
  const [name, , p95Ms = Number.NaN] = rows.toSorted((a, b) => b[2] - a[2])[0] ?? []
  goal("Any page's server time under 100 ms at p95", `${Math.round(p95Ms)} ms (${name})`, p95Ms < 100)
}

async function timeOverview(): Promise<void> {
  const loads = []
  for (let load = 0; load < 5; load++) loads.push(await inTab(browser, server, openOverview))
  const usableMs = quantile(
    loads.map((load) => load.usableMs),
    0.5,
  )
  goal('Overview usable within 1 s', `${Math.round(usableMs)} ms, the median with an empty cache`, usableMs < 1000)
  const kilobytes = Math.max(...loads.map((load) => load.scriptBytes)) / 1000
  goal('Under 250 KB of gzipped script on the overview', `${Math.round(kilobytes)} KB`, kilobytes < 250)

  const names = [123, 234, 345, 456, 167, 278, 389, 412].map((number) => `service-${number}`)
  const keysMs = await inTab(browser, server, (page) => typeInFilter(page, names))
  const [medianMs, p95Ms] = [Math.round(quantile(keysMs, 0.5)), Math.round(quantile(keysMs, 0.95))]
  goal('Typing in a filter answered within 100 ms', `${medianMs} ms median, ${p95Ms} ms at p95`, p95Ms < 100)
}

async function medianPollMs(): Promise<number> {
  const tookMs = []
  while (tookMs.length < POLLS) tookMs.push(await server.nextPoll())
  return Math.round(quantile(tookMs, 0.5))
}

async function timeDashboards(): Promise<void> {
  const { urls, wireBytes, flowsSent, flowsShown } = await inTab(browser, server, watchUpdate)
  const sent = `${flowsSent} flows for ${flowsShown} rows, in ${(wireBytes / 1000).toFixed(1)} KB`
  goal('A live update sends only what is on screen', sent, flowsSent > 0 && flowsSent <= flowsShown)

  const aloneMs = await medianPollMs()
  const answersMs: number[] = []
  let open = true
  let failures = 0
  const dashboards = Array.from({ length: DASHBOARDS }, async (_, index) => {
    await sleep((index / DASHBOARDS) * (POLL_MS / 2))
    while (open) {
      for (const answer of await Promise.allSettled(urls.map(timeGet))) {
        if (answer.status === 'fulfilled') answersMs.push(answer.value)
        else failures++
      }
      await sleep(POLL_MS / 2)
    }
  })
  const watchedMs = await medianPollMs()
  open = false
  await Promise.all(dashboards)
  const answered = `answered in ${Math.round(quantile(answersMs, 0.95))} ms at p95, ${failures} failed`
  const measured = `${aloneMs} ms with none, ${watchedMs} ms with ${DASHBOARDS}, ${answered}`
  goal(`${DASHBOARDS} open dashboards do not delay a poll`, measured, watchedMs < aloneMs * NOISE && failures === 0)
}

async function weighTab(name: string, path: string): Promise<void> {
  const [before, after] = await inTab(browser, server, (page) => leaveOpen(page, path, REFRESHES))
  const heaps = [before, after].map(({ heapBytes }) => (heapBytes / 1e6).toFixed(1)).join(' to ')
  const measured = `${heaps} MB and ${before.nodes} to ${after.nodes} nodes over ${REFRESHES} refreshes`
  const steady = after.heapBytes < before.heapBytes * NOISE && after.nodes < before.nodes * NOISE
  goal(`A tab left open does not grow: ${name}`, measured, steady)
}

try {
  await timeServer()
  await timeOverview()
  await timeDashboards()
  await weighTab('overview', '/')
  await weighTab('flow', `/flows/${server.idOf('daily')}`)
  console.log(table(['Goal', 'Measured', 'Verdict'], goals))
} finally {
  await Promise.all([browser.close(), server.stop(), dlq.remove()])
  await kafka.stop()
}
