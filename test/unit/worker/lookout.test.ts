import { expect, onTestFinished, test, vi } from 'vitest'
import { createLookout } from '../../../lib/worker/redrive/returns.ts'

test('a pass that is slow to begin still gets to send while dead letters keep arriving', async () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  let depth = 0
  const site = { address: { topic: 'orders-dlt' }, access: { survey: async () => ({ depth: depth++ }) } }
  const job = { order: { returnsAccepted: 0, watchAt: null } }
  const lookout = await createLookout(site as never, job as never, { sentBy: () => 0 } as never, {} as never)
  vi.advanceTimersByTime(10_000)
  expect(await lookout.suspects(false)).toBe(false)
  vi.advanceTimersByTime(2000)
  expect(await lookout.suspects(false)).toBe(true)
})
