import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'

const MINUTE_MS = 60_000

function project(name: string, timeoutMs: number, globalSetup: string[]): TestProjectInlineConfiguration {
  return {
    resolve: { alias: { '@': import.meta.dirname } },
    test: {
      name,
      include: [`test/${name}/**/*.test.{ts,tsx}`],
      testTimeout: timeoutMs,
      hookTimeout: timeoutMs,
      globalSetup,
    },
  }
}

const withBrokers = ['test/support/global-setup.ts']

// The timeouts only end a test that hangs, so they leave room for a slow, busy machine.
export default defineConfig({
  test: {
    projects: [
      project('unit', MINUTE_MS / 2, []),
      project('brokers', 3 * MINUTE_MS, withBrokers),
      project('app', 3 * MINUTE_MS, withBrokers),
      project('full', 20 * MINUTE_MS, withBrokers),
    ],
  },
})
