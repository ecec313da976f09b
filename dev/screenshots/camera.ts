import { join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import type { Browser, Page } from '@playwright/test'
import { hydrated } from '../../test/e2e/fixtures.ts'

export interface Shot {
  name: string
  path: string
  /** Brings the page to the state that is wanted. */
  stage?(page: Page): Promise<unknown>
}

const SIZES = { desktop: { width: 1440, height: 900 }, phone: { width: 375, height: 740 } }

// Axe is slow, so it sees each theme once and each size once.
const LOOKS = [
  { theme: 'light', size: 'desktop', audited: true },
  { theme: 'dark', size: 'desktop', audited: false },
  { theme: 'dark', size: 'phone', audited: true },
  { theme: 'light', size: 'phone', audited: false },
] as const

export interface Taken {
  files: string[]
  /** What axe found, what overflowed, and what the console said. */
  faults: string[]
}

/** Takes one view in both themes and at both sizes. */
export async function shoot(
  browser: Browser,
  server: { url: string; token: string },
  { name, path, stage }: Shot,
  folder: string,
): Promise<Taken> {
  const extraHTTPHeaders = { authorization: `Bearer ${server.token}` }
  const context = await browser.newContext({ baseURL: server.url, extraHTTPHeaders, viewport: SIZES.desktop })
  const page = await context.newPage()
  const taken: Taken = { files: [], faults: [] }
  page.on('pageerror', (error) => taken.faults.push(error.message))
  await page.goto(path)
  await hydrated(page)
  await stage?.(page)
  for (const { theme, size, audited } of LOOKS) {
    await page.setViewportSize(SIZES[size])
    await page.emulateMedia({ colorScheme: theme })
    // Charts redraw a moment after their box changes.
    await page.waitForTimeout(500)
    const file = `${name}.${size}.${theme}.png`
    const fullPage = (await page.getByRole('dialog').count()) === 0
    await page.screenshot({ path: join(folder, file), fullPage })
    taken.files.push(file)
    const width = await page.evaluate(() => document.documentElement.scrollWidth)
    if (width > SIZES[size].width) taken.faults.push(`${size}: ${width} px wide`)
    const violations = audited ? (await new AxeBuilder({ page }).analyze()).violations : []
    for (const { id, nodes } of violations) taken.faults.push(`${size}, ${theme}: ${id}: ${nodes[0]?.html}`)
  }
  await context.close()
  return taken
}
