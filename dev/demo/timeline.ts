/** The shop lives the same nine minutes over and over: six of trouble, then three in which every backlog clears. */
export const TROUBLE_MS = 6 * 60_000
const CYCLE_MS = 9 * 60_000

const TICK_MS = 250
/** After a pause (a sleeping laptop), traffic carries on rather than making up for all of it at once. */
const LONGEST_CATCH_UP_MS = 5_000

export interface Timeline {
  inTrouble(): boolean
  /** Calls `action` this far into every cycle. */
  at(offsetMs: number, action: () => void | Promise<void>): void
  /** Calls `send` with the serial numbers of the messages that have come due, at a steady rate. */
  atRate(perSecond: number, send: (serials: number[]) => Promise<void>): void
  stop(): Promise<void>
}

export function startTimeline(onError: (error: Error) => void): Timeline {
  const startedAt = performance.now()
  const loops: Promise<void>[] = []
  let stopped = false

  function elapsedMs(): number {
    return performance.now() - startedAt
  }

  async function repeat(step: () => Promise<void>): Promise<void> {
    while (!stopped) {
      await step().catch(onError)
      await new Promise((resolve) => setTimeout(resolve, TICK_MS))
    }
  }

  return {
    inTrouble: (): boolean => elapsedMs() % CYCLE_MS < TROUBLE_MS,
    at(offsetMs: number, action: () => void | Promise<void>): void {
      let lastCycle = -1
      loops.push(
        repeat(async () => {
          const cycle = Math.floor((elapsedMs() - offsetMs) / CYCLE_MS)
          if (cycle === lastCycle) return
          lastCycle = cycle
          await action()
        }),
      )
    },
    atRate(perSecond: number, send: (serials: number[]) => Promise<void>): void {
      let sent = 0
      loops.push(
        repeat(async () => {
          const due = Math.floor((elapsedMs() * perSecond) / 1000)
          const count = Math.min(due - sent, (LONGEST_CATCH_UP_MS * perSecond) / 1000)
          sent = due
          if (count > 0) await send(serialsFrom(due - count, count))
        }),
      )
    },
    async stop(): Promise<void> {
      stopped = true
      await Promise.all(loops)
    },
  }
}

export function serialsFrom(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index)
}
