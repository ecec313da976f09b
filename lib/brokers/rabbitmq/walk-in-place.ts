import { settlesWithin } from './intake.ts'
import { type Delivery, type Taken, takenFrom } from './letter.ts'
import { MAX_BATCH, nextTakeSize, type Walk, type WalkEnd } from './walk.ts'

const MAX_TAKE = 2000
/** A rate limit's waits are sat out, since letting go means reading from the head again. A longer one is a pause. */
const PATIENCE_MS = 10_000

/** One reading from the head. What has been passed over stays held, and so out of the way. */
interface Lap {
  /** Taken but not yet looked at, last first. */
  ahead: Delivery[]
  takeSize: number
  startedMs: number
  /** Set once there is nothing more to take. */
  end: 'complete' | 'too-deep' | null
}

/** Takes messages without acknowledging them, removes those that are to leave, and gives back the rest. */
export async function walkInPlace(walk: Walk): Promise<WalkEnd> {
  const { intake, visitor, plan } = walk
  let lap = newLap()
  let end: WalkEnd | null = null
  while (!end && visitor.wanted > 0) {
    const asked = walk.allowance()
    const leftMs = lap.startedMs + plan.holdMs - performance.now()
    if (intake.held > 0 && (leftMs <= 0 || !(await settlesWithin(asked, Math.min(PATIENCE_MS, leftMs))))) {
      // Its failure is raised below.
      asked.catch(() => {})
      await intake.release()
      visitor.restart()
      lap = newLap()
    }
    const allowed = Math.min(await asked, MAX_BATCH)
    if (intake.held === 0) lap.startedMs = performance.now()
    end = allowed < 1 ? 'stopped' : await step(walk, lap, allowed)
  }
  await intake.release()
  return end ?? 'complete'
}

function newLap(): Lap {
  return { ahead: [], takeSize: 1, startedMs: performance.now(), end: null }
}

/** Reads on until it has something to act on, so that passing over messages costs no allowance. */
async function step(walk: Walk, lap: Lap, allowed: number): Promise<WalkEnd | null> {
  const { intake, visitor, queue } = walk
  const claimed: Taken[] = []
  while (claimed.length < allowed && visitor.wanted > 0) {
    const delivery = lap.ahead.pop()
    if (delivery) {
      const taken = takenFrom(delivery, queue.definition.type)
      if (visitor.claim(taken)) claimed.push(taken)
    } else if (claimed.length > 0) break
    else if (lap.end) return lap.end
    else await takeMore(walk, lap)
  }
  intake.ack((await visitor.act(claimed)).map((taken) => taken.tag))
  await visitor.settled(claimed)
  return lap.ahead.length === 0 ? lap.end : null
}

async function takeMore({ intake, plan, queue }: Walk, lap: Lap): Promise<void> {
  const ready = await intake.ready()
  // A quorum queue keeps the order of what one consumer gives back, but not the order between consumers.
  const size = queue.definition.type === 'quorum' ? ready : Math.min(ready, lap.takeSize)
  const count = Math.min(size, plan.holdLimit - intake.held)
  lap.ahead = (await intake.take(count)).reverse()
  lap.takeSize = nextTakeSize(lap.takeSize, lap.ahead, MAX_TAKE)
  if (count === ready) lap.end = 'complete'
  else if (count < 1) lap.end = 'too-deep'
}
