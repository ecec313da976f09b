// What Lagwise tells people, through the API, /metrics and dashboards that are opened once and never reloaded.
import { chromium, type Page } from '@playwright/test'
import { findProgram } from '../brokers/processes.ts'
import type { Claim, SourceName } from './checks.ts'
import type { Lagwise } from './lagwise.ts'

/** On each broker, a flow that is late throughout. It gains a message a second, so its backlog gives its true age. */
export const ALWAYS_LATE = 'always-late'
export const SOURCES: SourceName[] = ['events', 'tasks']

type Said = Omit<Claim, 'fromMs' | 'toMs' | 'by'>

export interface Screens {
  /** By name, each way of asking. One that fails or warns claims nothing. */
  views: Map<string, () => Promise<Said[]>>
  /** Uncaught errors in the pages. */
  errors: string[]
  photograph(path: string): Promise<void>
  close(): Promise<void>
}

/** What the soak knows of the flows that are always late. */
export interface Truth {
  waitingMs(source: SourceName): number
  /** How long ago this was the backlog. */
  ageMs(source: SourceName, backlog: number): Promise<number>
}

export async function openScreens(lagwise: Lagwise, truth: Truth): Promise<Screens> {
  const { api, url, token } = lagwise
  const headers = { authorization: `Bearer ${token}` }
  const executablePath = process.env.CHROMIUM_PATH || findProgram('chromium')
  if (!executablePath) throw new Error('Install Chromium (Debian: apt-get install chromium), or set CHROMIUM_PATH.')
  const browser = await chromium.launch({ executablePath, handleSIGINT: false, handleSIGTERM: false })
  const context = await browser.newContext({ extraHTTPHeaders: headers, reducedMotion: 'reduce' })
  const errors: string[] = []
  context.on('weberror', (error) => errors.push(error.error().message))
  const said = (source: string, more?: Partial<Said>): Said => ({ source: source as SourceName, ...more })

  const views: Screens['views'] = new Map()
  views.set('GET /sources', async () =>
    (await api('GET /sources', {})).items.flatMap(({ name, status }) =>
      status === 'ok' || status === 'partial' ? said(name) : [],
    ),
  )
  views.set('GET /flows', async () => {
    const found: Said[] = []
    for (const { source, backlog, status, waitingSeconds } of (await api('GET /flows', { q: ALWAYS_LATE })).items) {
      const calm = status === 'healthy' || status === 'idle'
      if (backlog !== null) {
        const overstatedMs = (waitingSeconds ?? 0) * 1000 - truth.waitingMs(source as SourceName)
        found.push(said(source, { calm, overstatedMs, ageMs: await truth.ageMs(source as SourceName, backlog) }))
      } else if (calm) found.push(said(source, { calm }))
    }
    return found
  })
  views.set('GET /dlqs', async () =>
    (await api('GET /dlqs', {})).items.flatMap(({ source, open }) => (open === null ? [] : said(source))),
  )
  views.set('/metrics', async () => {
    const text = await (await fetch(`${url}/metrics`, { headers, signal: AbortSignal.timeout(10_000) })).text()
    return SOURCES.flatMap((source) =>
      new RegExp(`^lagwise_source_up{source="${source}".* 1$`, 'm').test(text) ? said(source) : [],
    )
  })

  const [flow] = (await api('GET /flows', { q: ALWAYS_LATE })).items
  const pages: Page[] = []
  for (const [name, path] of Object.entries({ overview: '/', flow: `/flows/${flow?.id}`, DLQs: '/dlqs' })) {
    const page = await context.newPage()
    await page.goto(url + path, { timeout: 90_000 })
    pages.push(page)
    views.set(`The ${name} page`, async () => {
      const text = await page.locator('body').innerText({ timeout: 10_000 })
      if (text.includes('Lagwise is not answering')) return []
      const blindTo = /Blind to [^.]*/.exec(text)?.[0] ?? ''
      const calm = text.includes('Nothing is late, or about to be')
      return SOURCES.flatMap((source) => (blindTo.includes(source) ? [] : said(source, { calm })))
    })
    views.set(`The ${name} tab's title`, async () =>
      /Blind|Not updating/.test(await page.title()) ? [] : SOURCES.map((source) => said(source)),
    )
  }
  return {
    views,
    errors,
    photograph: async (path) => void (await pages[0]?.screenshot({ path })),
    close: () => browser.close(),
  }
}
