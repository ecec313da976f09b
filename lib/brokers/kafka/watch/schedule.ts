import { setTimeout as sleep } from 'node:timers/promises'

/** A slow-changing fact, and how much of it one poll reads again. A cluster within `perPoll` is read whole each time. */
export interface Pace {
  perPoll: number
  /** However large the cluster, nothing is older than this many polls. */
  maxPolls: number
}

/** Spreads the items evenly over the polls. */
export function isDue(pace: Pace, total: number, poll: number, index = 0): boolean {
  return (poll + index) % Math.max(1, Math.min(pace.maxPolls, Math.ceil(total / pace.perPoll))) === 0
}

/** Work that may read the broker's disk. A poll waits a moment for it, and a later poll picks up whatever is late. */
export class Errand {
  #running = false
  #failure: { error: unknown } | undefined

  get busy(): boolean {
    return this.#running
  }

  async run(work: () => Promise<void>, waitMs: number): Promise<void> {
    this.#running = true
    const done = work()
      .catch((error: unknown) => {
        this.#failure = { error }
      })
      .finally(() => {
        this.#running = false
      })
    await Promise.race([done, sleep(waitMs, undefined, { ref: false })])
    // Broker failures are values, so this is a bug, and must not pass unseen.
    const failure = this.#failure
    this.#failure = undefined
    if (failure) throw failure.error
  }
}
