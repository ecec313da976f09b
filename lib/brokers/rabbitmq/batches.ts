import type { Taken } from './letter.ts'
import type { Acted, Walk } from './walk.ts'

/** While the broker confirms one batch, the next is read and sent. One crash can duplicate both: 500 messages. */
const IN_FLIGHT = 2
export const MAX_BATCH = 250
/** One allowance is used for this long at most, after which a pause or a slowdown must be heard. */
const ALLOWANCE_FRESH_MS = 500

export interface Batches {
  /** Waits until another batch may start. False when it is time to ask for a new allowance instead. */
  mayStart(): Promise<boolean>
  /** `settle` tells the DLQ what leaves. It is called even when acting fails, with nothing. */
  start(claimed: Taken[], settle: (leaving: Taken[]) => Promise<void>): void
  /** Waits for every batch, and raises the first failure. */
  finished(): Promise<void>
}

/** Runs the batches of one allowance. Their sending overlaps; their records and acks keep their order. */
export async function withBatches<Result>(walk: Walk, use: (batches: Batches) => Promise<Result>): Promise<Result> {
  const untilMs = performance.now() + ALLOWANCE_FRESH_MS
  const running: Promise<void>[] = []
  const failures: unknown[] = []

  async function run(claimed: Taken[], settle: (leaving: Taken[]) => Promise<void>, previous: unknown): Promise<void> {
    let acted: Acted | null = null
    let leaving: Taken[] = []
    try {
      acted = claimed.length > 0 ? await walk.visitor.act(claimed) : null
      await previous
      await acted?.beforeAck()
      leaving = acted?.leaving ?? []
    } finally {
      await previous
      await settle(leaving)
    }
    // The round trip sees the ack to the broker before anything is recorded as done.
    if (leaving.length > 0) await walk.intake.ready()
    await acted?.afterAck()
  }

  async function fewerThan(count: number): Promise<void> {
    while (running.length >= count) await running.shift()
    if (failures.length > 0) throw failures[0]
  }

  try {
    return await use({
      async mayStart(): Promise<boolean> {
        await fewerThan(IN_FLIGHT)
        walk.signal.throwIfAborted()
        return performance.now() < untilMs
      },
      start(claimed: Taken[], settle: (leaving: Taken[]) => Promise<void>): void {
        running.push(run(claimed, settle, running.at(-1)).catch((error) => void failures.push(error)))
      },
      finished: (): Promise<void> => fewerThan(1),
    })
  } finally {
    await fewerThan(1)
  }
}
