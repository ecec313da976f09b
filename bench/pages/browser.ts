import { gzipSync } from 'node:zlib'
import type { Browser, Page } from '@playwright/test'
import { hydrated } from '../../test/e2e/fixtures.ts'
import type { FleetServer } from './server.ts'

const REFRESH_MS = 5000
/** A heap gains a megabyte or two over about this many, and then levels off. */
const WARM_UP_REFRESHES = 250

/** Opens a tab with an empty cache, and closes it afterwards. */
export async function inTab<Result>(
  browser: Browser,
  { url, token }: FleetServer,
  use: (page: Page) => Promise<Result>,
): Promise<Result> {
  const extraHTTPHeaders = { authorization: `Bearer ${token}` }
  const context = await browser.newContext({ baseURL: url, extraHTTPHeaders, viewport: { width: 1440, height: 900 } })
  return use(await context.newPage()).finally(() => context.close())
}

/** From the start of navigation until the controls answer, and the script that took. */
export async function openOverview(page: Page): Promise<{ usableMs: number; scriptBytes: number }> {
  const scripts: Promise<Buffer>[] = []
  page.on('response', (response) => {
    if (response.request().resourceType() === 'script') scripts.push(response.body())
  })
  await page.goto('/', { waitUntil: 'commit' })
  await hydrated(page)
  const usableMs = await page.evaluate(() => performance.now())
  await page.waitForLoadState('networkidle')
  return { usableMs, scriptBytes: (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0) }
}

/** For each key, the time until the frame in which every row matches what has been typed. */
export async function typeInFilter(page: Page, names: string[]): Promise<number[]> {
  await page.goto('/')
  await hydrated(page)
  const tookMs: number[] = []
  const filter = page.getByRole('searchbox')
  for (const name of names) {
    await filter.fill('no such flow')
    await page.getByText('No flow matches').waitFor()
    await filter.fill('service-')
    await page.getByRole('table', { name: 'Flows' }).waitFor()
    for (let length = 'service-'.length + 1; length <= name.length; length++) {
      const timing = await page.evaluateHandle(
        (text) => {
          const answered = (): boolean => {
            const rows = [...document.querySelectorAll('table [data-row]')]
            return rows.length > 0 && rows.every((row) => row.textContent?.includes(text))
          }
          const done = new Promise<number>((resolve) => {
            const check = (pressedMs: number): unknown =>
              answered()
                ? setTimeout(() => resolve(performance.now() - pressedMs))
                : requestAnimationFrame(() => check(pressedMs))
            addEventListener('keydown', ({ timeStamp }) => check(timeStamp), { once: true })
          })
          return { done }
        },
        name.slice(0, length),
      )
      await page.keyboard.press(name.charAt(length - 1))
      tookMs.push(await timing.evaluate(({ done }) => done))
    }
  }
  return tookMs
}

export interface LiveUpdate {
  urls: string[]
  wireBytes: number
  flowsSent: number
  flowsShown: number
}

/** What one refresh of the overview asks for and is given. */
export async function watchUpdate(page: Page): Promise<LiveUpdate> {
  await page.goto('/')
  await hydrated(page)
  const answers = new Map<string, { bytes: number; flows: number }>()
  page.on('requestfinished', async (request) => {
    if (!request.url().includes('/api/')) return
    const body = await (await request.response())?.json()
    const flows = request.url().includes('/flows') ? body.items.length : 0
    answers.set(request.url(), { bytes: (await request.sizes()).responseBodySize, flows })
  })
  await page.waitForTimeout(REFRESH_MS * 1.4)
  page.removeAllListeners('requestfinished')
  const sum = (key: 'bytes' | 'flows'): number => [...answers.values()].reduce((all, one) => all + one[key], 0)
  return {
    urls: [...answers.keys()],
    wireBytes: sum('bytes'),
    flowsSent: sum('flows'),
    flowsShown: await page.locator('main [data-row]').count(),
  }
}

export interface TabSize {
  heapBytes: number
  nodes: number
}

/** A tab's size before and after many refreshes, which a fast clock brings on. */
export async function leaveOpen(page: Page, path: string, refreshes: number): Promise<[TabSize, TabSize]> {
  await page.clock.install()
  await page.goto(path)
  await hydrated(page)
  const devtools = await page.context().newCDPSession(page)

  async function sizeAfter(count: number): Promise<TabSize> {
    for (let refresh = 0; refresh < count; refresh++) {
      const answered = page.waitForEvent('requestfinished', (request) => request.url().endsWith('/summary'))
      await page.clock.fastForward(REFRESH_MS)
      await answered
    }
    await devtools.send('HeapProfiler.collectGarbage')
    const { usedSize } = await devtools.send('Runtime.getHeapUsage')
    return { heapBytes: usedSize, nodes: (await devtools.send('Memory.getDOMCounters')).nodes }
  }

  return [await sizeAfter(WARM_UP_REFRESHES), await sizeAfter(refreshes)]
}
