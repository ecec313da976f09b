import { globSync, readFileSync } from 'node:fs'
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
      expect: { poll: { timeout: 90_000, interval: 200 } },
      globalSetup,
    },
  }
}

const withBrokers = ['test/support/global-setup.ts']

/** Every test in a folder that opens a store, again with PostgreSQL as that store. */
function onPostgres(name: string, folder: string): TestProjectInlineConfiguration {
  const opensStore = (file: string): boolean =>
    /tempStore|startInProcess|scriptedPolls|watchedShop|killable|support\/(alert|letters)/.test(
      readFileSync(file, 'utf8'),
    )
  const base = project(name, 3 * MINUTE_MS, withBrokers)
  const include = globSync(`test/${folder}/**/*.test.ts`).filter(opensStore)
  return { ...base, test: { ...base.test, include, env: { LAGWISE_TEST_STORE: 'postgres' } } }
}

// The timeouts only end a test that hangs, so they leave room for a slow, busy machine.
export default defineConfig({
  test: {
    // Most of the time goes in waiting for brokers, so this can exceed the cores.
    maxWorkers: 3,
    projects: [
      // A file's first test also loads the whole server, which on a busy machine takes 15 s and more.
      project('unit', 2 * MINUTE_MS, []),
      onPostgres('postgres', 'unit'),
      project('brokers', 3 * MINUTE_MS, withBrokers),
      project('app', 3 * MINUTE_MS, withBrokers),
      project('full', 20 * MINUTE_MS, withBrokers),
      onPostgres('full-postgres', 'brokers'),
    ],
  },
})
