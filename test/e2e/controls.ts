import type { Locator, Page } from '@playwright/test'
import { expect } from './fixtures.ts'

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole('button', { name, exact: true })
}

export function rowsOf(page: Page, list: string) {
  return page.getByRole('list', { name: list, exact: true }).getByRole('listitem')
}

export async function fill(within: Page | Locator, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await within.getByLabel(label, { exact: true }).fill(text)
}

export async function goTo(page: Page, name: string) {
  await page.getByRole('navigation').getByRole('link', { name }).click()
  await expect(page.getByRole('heading', { level: 1, name, exact: true })).toBeVisible()
}

/** Rows keep their places while the pointer or the keyboard is on them. */
export async function letGo(page: Page) {
  await page.getByRole('heading', { level: 1 }).click()
}
