import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openSqlite } from '../../../lib/store/database/sqlite.ts'
import { tempDir } from '../../support/lagwise.ts'

const clock = vi.hoisted(() => ({ pausesMs: [] as number[], nowMs: 0 }))
vi.mock('node:timers/promises', () => ({
  async setTimeout(ms: number) {
    clock.pausesMs.push(ms)
    clock.nowMs += ms
  },
}))

test('a writer waits half a minute for a lock that stays taken, and tries less and less often', async () => {
  const file = join(tempDir(), 'locked.db')
  const database = await openSqlite(file)
  const other = new Sqlite(file).exec('BEGIN IMMEDIATE')
  const now = vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs)
  onTestFinished(() => {
    now.mockRestore()
    other.close()
    return database.close()
  })

  await expect(database.begin()).rejects.toMatchObject({ cause: { originalCode: 'SQLITE_BUSY' } })
  expect(Math.floor(clock.nowMs / 1000)).toBe(30)
  expect(clock.pausesMs[0]).toBe(2)
  expect(clock.pausesMs.length).toBeLessThan(1000)
})
