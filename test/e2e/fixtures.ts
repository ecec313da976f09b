import { writeFile } from 'node:fs/promises'
import { AxeBuilder } from '@axe-core/playwright'
import { test as base, expect, type Page } from '@playwright/test'
import { startLagwise } from '../support/lagwise.ts'

export { expect }

export type Lagwise = Awaited<ReturnType<typeof startLagwise>>

interface Fixtures {
  /** Registers something to undo when the test ends, however it ends. The latest runs first. */
  atEnd(undo: () => unknown): void
  /** Starts the built server on an empty store, and stops it when the test ends. */
  serve(options?: Parameters<typeof startLagwise>[0]): Promise<Lagwise>
  /** Any console error, uncaught exception or CSP violation fails the test, except those allowed through this. */
  allowConsoleError(pattern: RegExp): void
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  atEnd: async ({}, use) => {
    const undos: (() => unknown)[] = []
    await use((undo) => undos.unshift(undo))
    for (const undo of undos) await undo()
  },

  serve: async ({ atEnd, context }, use, testInfo) => {
    await use(async (options) => {
      const lagwise = await startLagwise(options)
      atEnd(async () => {
        // An open page would go on polling a server that is gone.
        await Promise.all(context.pages().map((page) => page.close()))
        await writeFile(testInfo.outputPath('server.log'), lagwise.output())
        await lagwise.stop()
      })
      return lagwise
    })
  },

  allowConsoleError: [
    async ({ context }, use) => {
      const errors: string[] = []
      const allowed: RegExp[] = []
      context.on('console', (message) => {
        if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`)
      })
      context.on('weberror', (error) => errors.push(String(error.error().stack)))
      await context.addInitScript(() =>
        addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI, sourceFile }) =>
          console.error(`CSP violation: ${violatedDirective} blocked ${blockedURI} in ${sourceFile}`),
        ),
      )
      await use((pattern) => allowed.push(pattern))
      const unexpected = errors.filter((error) => !allowed.some((pattern) => pattern.test(error)))
      expect(unexpected, "the browser's console").toEqual([])
    },
    { auto: true },
  ],
})

/** Waits until React has taken over the server's HTML. A click before that would do nothing. */
export async function hydrated(page: Page) {
  await page.waitForFunction(() => {
    const controls = [...document.querySelectorAll('main, main button, main input')]
    return controls.length > 0 && controls.every((node) => Object.keys(node).some((key) => key.startsWith('__react')))
  })
}

/** Opens a page as the admin whose token the server was given. */
export async function visit(page: Page, lagwise: Pick<Lagwise, 'url' | 'token'>, path: string) {
  await page.context().setExtraHTTPHeaders({ authorization: `Bearer ${lagwise.token}` })
  await page.goto(lagwise.url + path)
  await hydrated(page)
}

/** No axe violation in either theme, and nothing wider than the window or than a 375 px phone. */
export async function expectAccessible(page: Page) {
  const viewport = page.viewportSize()!
  const looks = [
    { colorScheme: 'dark', size: { width: 375, height: 740 } },
    { colorScheme: 'light', size: viewport },
  ] as const
  for (const { colorScheme, size } of looks) {
    await page.setViewportSize(size)
    await page.emulateMedia({ colorScheme })
    await expect(page.locator('html')).toContainClass(colorScheme)
    // A colour that is still fading would be measured halfway.
    await page.waitForFunction(() => !document.getAnimations().some((motion) => motion instanceof CSSTransition))
    const { violations } = await new AxeBuilder({ page }).analyze()
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
    expect(found, `axe, ${colorScheme} at ${size.width} px`).toEqual([])
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(size.width)
  }
}
