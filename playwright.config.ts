import { defineConfig } from '@playwright/test'
import { findProgram } from './dev/brokers/processes.ts'

const MINUTE_MS = 60_000

const chromium = process.env.CHROMIUM_PATH || findProgram('chromium')
if (!chromium) throw new Error('Install Chromium (Debian: apt-get install chromium), or set CHROMIUM_PATH.')

// The timeouts only end a test that hangs, so they leave room for a slow, busy machine.
export default defineConfig({
  // The demo takes minutes to get into trouble, so only `npm run test:full` runs it.
  projects: [
    { name: 'e2e', testDir: 'test/e2e' },
    { name: 'demo', testDir: 'test/demo', timeout: 10 * MINUTE_MS, use: { screenshot: 'on' } },
  ],
  globalSetup: './test/support/global-setup.ts',
  workers: 1,
  forbidOnly: process.env.CI === 'true',
  reporter: 'list',
  timeout: 5 * MINUTE_MS,
  expect: { timeout: MINUTE_MS },
  use: {
    launchOptions: { executablePath: chromium },
    viewport: { width: 1440, height: 900 },
    actionTimeout: MINUTE_MS,
    screenshot: 'only-on-failure',
  },
})
