import { type Batches, MAX_BATCH, withBatches } from './batches.ts'
import { type Delivery, type Taken, takenFrom } from './letter.ts'
import { settlesWithin } from './settles-within.ts'
import { nextTakeSize, type Walk, type WalkEnd } from './walk.ts'

const MAX_TAKE = 1000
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
    const allowed = await asked
    if (intake.held === 0) lap.startedMs = performance.now()
    end = allowed < 1 ? 'stopped' : await withBatches(walk, (batches) => spend(walk, lap, allowed, batches))
  }
  await intake.release()
  return end ?? 'complete'
}

function newLap(): Lap {
  return { ahead: [], takeSize: 1, startedMs: performance.now(), end: null }
}

async function spend(walk: Walk, lap: Lap, allowed: number, batches: Batches): Promise<WalkEnd | null> {
  const { visitor } = walk
  let left = allowed
  do {
    const claimed = await claimNext(walk, lap, Math.min(left, MAX_BATCH), batches)
    if (claimed.length === 0) break
    left -= claimed.length
    batches.start(claimed, async (leaving) => ({ safe: leaving }))
  } while (left > 0 && visitor.wanted > 0 && (await batches.mayStart()))
  return lap.ahead.length === 0 ? lap.end : null
}

/** Reads on until it has something to act on, so that passing over messages costs no allowance. None at the end. */
async function claimNext(walk: Walk, lap: Lap, most: number, batches: Batches): Promise<Taken[]> {
  const { visitor, queue } = walk
  const claimed: Taken[] = []
  while (claimed.length < most && visitor.wanted > 0) {
    const delivery = lap.ahead.pop()
    if (delivery) {
      const taken = takenFrom(delivery, queue.definition.type)
      if (visitor.claim(taken)) claimed.push(taken)
    } else if (claimed.length > 0 || lap.end) break
    else await takeMore(walk, lap, batches)
  }
  return claimed
}

async function takeMore({ intake, plan, queue }: Walk, lap: Lap, batches: Batches): Promise<void> {
  // What is about to be acknowledged makes room.
  if (intake.held >= plan.holdLimit) await batches.finished()
  const ready = await intake.ready()
  // A quorum queue keeps the order of what one consumer gives back, but not the order between consumers.
  const size = queue.definition.type === 'quorum' ? ready : Math.min(ready, lap.takeSize)
  const count = Math.min(size, plan.holdLimit - intake.held)
  lap.ahead = (await intake.take(count)).reverse()
  lap.takeSize = nextTakeSize(lap.takeSize, lap.ahead, MAX_TAKE)
  if (count === ready) lap.end = 'complete'
  else if (count < 1) lap.end = 'too-deep'
}
