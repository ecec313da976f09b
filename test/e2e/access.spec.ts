import { writeFile } from 'node:fs/promises'
import type { Page } from '@playwright/test'
import { stringify } from 'yaml'
import { PASSWORD } from '../support/access.ts'
import { startProvider } from '../support/oidc.ts'
import { expect, expectAccessible, hydrated, test, visit } from './fixtures.ts'

async function follow(page: Page, name: string) {
  await page.getByRole('navigation').getByRole('link', { name }).click()
  await expect(page.getByRole('heading', { name, level: 1 })).toBeVisible()
}

test('an invited operator joins, makes a token and changes their password, and the audit log says so', async ({
  page,
  serve,
  allowConsoleError,
}) => {
  const lagwise = await serve()
  allowConsoleError(/status of 400.*\/users/)
  const dialog = page.getByRole('dialog')
  await visit(page, lagwise, '/people')
  await page.getByRole('button', { name: 'Invite' }).click()
  await dialog.getByLabel('Email').fill('checkout@example.com')
  await dialog.getByLabel('Role').selectOption('operator')
  await dialog.getByLabel('Only for some flows').check()
  await dialog.getByRole('button', { name: 'Get their link' }).click()
  await expect(dialog.getByRole('alert')).toContainText('Give a name or a pattern')
  await dialog.getByLabel('Topic', { exact: true }).fill('orders*')
  await expectAccessible(page)
  await dialog.getByRole('button', { name: 'Get their link' }).click()
  const link = await dialog.locator('pre').innerText()
  await dialog.getByRole('button', { name: 'Done' }).click()
  await expect(page.getByRole('list', { name: 'People' })).toContainText('operator of topic orders*')
  await expectAccessible(page)

  await page.goto('about:blank')
  await page.context().setExtraHTTPHeaders({})
  await page.goto(link)
  await hydrated(page)
  await page.getByLabel('Name').fill('Checkout')
  await page.getByLabel('Password').fill(PASSWORD)
  await page.getByRole('button', { name: 'Save and sign in' }).click()
  await expect(page.getByText('your grants cover none')).toBeVisible()
  await hydrated(page)
  for (const name of ['Alerts', 'Dead letters', 'Capacity', 'Rules', 'Channels', 'Sources', 'API tokens'])
    await follow(page, name)
  await expect(page.getByRole('link', { name: 'Audit log' })).toHaveCount(0)

  await page.getByRole('button', { name: 'New token' }).click()
  await dialog.getByLabel('Name').fill('prometheus')
  await dialog.getByRole('button', { name: 'Make the token' }).click()
  const headers = { authorization: `Bearer ${await dialog.locator('pre').innerText()}` }
  await dialog.getByRole('button', { name: 'Done' }).click()
  expect((await fetch(`${lagwise.url}/metrics`, { headers })).status).toBe(200)
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Revoke' }).click()
  await dialog.getByRole('button', { name: 'Revoke the token' }).click()
  await expect(page.getByText('No tokens')).toBeVisible()

  await follow(page, 'Your account')
  await expectAccessible(page)
  await page.getByLabel('Present password').fill(PASSWORD)
  await page.getByLabel('New password').fill('another one')
  await page.getByRole('button', { name: 'Change password' }).click()
  await expect(page.getByText('Your password has been changed.')).toBeVisible()
  await page.goto(`${lagwise.url}/audit`)
  await expect(page.getByText('Only for admins')).toBeVisible()

  await visit(page, lagwise, '/audit')
  await expectAccessible(page)
  await page.getByLabel('Who').selectOption('checkout@example.com')
  await page.getByLabel('Action').selectOption('token')
  await expect(page.locator('tbody tr')).toHaveText([
    /token\.revoke.*prometheus/,
    /token\.create.*viewer of topic orders\*/,
  ])
})

test('signing in through OIDC leads to the page that was asked for', async ({
  page,
  serve,
  atEnd,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 401/)
  const lagwise = await serve()
  const provider = await startProvider(lagwise.url)
  atEnd(() => provider.stop())
  const oidc = { ...provider.settings, name: 'the company login', groups: { 'on-call': [{ role: 'operator' }] } }
  await writeFile(lagwise.configFile, stringify({ publicUrl: lagwise.url, oidc }))
  await lagwise.restart()
  provider.people.one = { email: 'one@example.com', groups: [] }

  async function signIn() {
    await hydrated(page)
    await page.getByRole('button', { name: 'Sign in with the company login' }).click()
  }
  await page.goto(`${lagwise.url}/account`)
  await signIn()
  await page.locator('[name=login]').fill('one')
  await page.locator('[name=password]').fill('any')
  await page.getByRole('button', { name: 'Sign-in' }).click()
  await page.getByRole('button', { name: 'Continue' }).click()
  await expect(page.getByText('You are in no group that has access')).toBeVisible()
  await expectAccessible(page)

  provider.people.one = { email: 'one@example.com', groups: ['on-call'] }
  await page.goto(`${lagwise.url}/account`)
  await signIn()
  await expect(page.getByRole('main')).toContainText('on-call')
  expect(page.url()).toBe(`${lagwise.url}/account`)
})
