import { setTimeout as sleep } from 'node:timers/promises'

/** Waits until `probe` gives something truthy without throwing, and gives that. */
export async function until<T>(
  probe: () => T | Promise<T>,
  timeoutMs = 90_000,
): Promise<NonNullable<Exclude<T, false>>> {
  const deadlineMs = performance.now() + timeoutMs
  for (;;) {
    let cause: unknown
    try {
      const value = await probe()
      if (value) return value as NonNullable<Exclude<T, false>>
    } catch (error) {
      cause = error
    }
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting for ${probe}`, { cause })
    await sleep(100)
  }
}
