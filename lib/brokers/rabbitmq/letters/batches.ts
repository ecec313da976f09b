import { ALLOWANCE_FRESH_MS } from '../../dead-letter-access.ts'
import type { Taken } from './letter.ts'
import type { Walk } from './walk.ts'

/** Two batches at most are between their publish and their ack. One crash can duplicate both: 500 messages. */
export const MAX_BATCH = 250
/** While those two are out, the next are read, so that each is ready when its turn comes. */
const READ_AHEAD_BELOW = 3

/** Given what leaves, makes safe what it must, and says what can then be acknowledged. Called even when acting fails. */
export type Secure = (leaving: Taken[]) => Promise<{ safe: Taken[]; failure?: Error }>

export interface Batches {
  /** Waits until more may be read. False when it is time to ask for a new allowance instead. */
  mayStart(): Promise<boolean>
  start(claimed: Taken[], secure: Secure): void
  /** Waits for every batch, and raises the first failure. */
  finished(): Promise<void>
}

/** The points that one batch passes before the next may. */
type Progress = Record<'decided' | 'acknowledged', PromiseWithResolvers<void>>

/** Runs the batches of one allowance. Their sending overlaps; their records and acks keep their order. */
export async function withBatches<Result>(walk: Walk, use: (batches: Batches) => Promise<Result>): Promise<Result> {
  const { intake, visitor } = walk
  const untilMs = performance.now() + ALLOWANCE_FRESH_MS
  const running: Promise<void>[] = []
  const failures: unknown[] = []
  let lastTwo: Progress[] = []

  function fail(error: unknown): null {
    failures.push(error)
    return null
  }

  async function run(claimed: Taken[], secure: Secure, own: Progress, [last, beforeLast]: Progress[]): Promise<void> {
    const lastDone = running.at(-1)
    await beforeLast?.acknowledged.promise
    let acted = claimed.length > 0 && failures.length === 0 ? await visitor.act(claimed).catch(fail) : null
    await last?.decided.promise
    if ((await acted?.beforeAck().catch(fail)) === null) acted = null
    const securing = secure(acted?.leaving ?? [])
    own.decided.resolve()
    const { safe, failure } = await securing
    await last?.acknowledged.promise
    intake.ack(safe.map(({ tag }) => tag))
    // The round trip sees the ack to the broker before more is sent, or anything is recorded as done.
    if (safe.length > 0) await intake.ready()
    if (failure) throw failure
    own.acknowledged.resolve()
    await lastDone
    await acted?.afterAck()
  }

  async function fewerThan(count: number): Promise<void> {
    while (running.length >= (failures.length > 0 ? 1 : count)) await running.shift()
    if (failures.length > 0) throw failures[0]
  }

  try {
    return await use({
      async mayStart(): Promise<boolean> {
        await fewerThan(READ_AHEAD_BELOW)
        walk.signal.throwIfAborted()
        return performance.now() < untilMs
      },
      start(claimed: Taken[], secure: Secure): void {
        const own: Progress = { decided: Promise.withResolvers(), acknowledged: Promise.withResolvers() }
        const earlier = lastTwo
        lastTwo = [own, ...earlier.slice(0, 1)]
        const ended = run(claimed, secure, own, earlier).catch(fail)
        running.push(ended.then(() => Object.values(own).forEach(({ resolve }) => void resolve())))
      },
      finished: (): Promise<void> => fewerThan(1),
    })
  } finally {
    await fewerThan(1).finally(() => visitor.rest())
  }
}
