import { randomBytes } from 'node:crypto'
import { refusal } from '../client/amqp.ts'
import { roomIn } from '../definition.ts'
import { type Batches, MAX_BATCH, type Secure, withBatches } from './batches.ts'
import { rawMessage, stamped, type Taken, takenFrom } from './letter.ts'
import type { Outlet } from './outlet.ts'
import { ASSUMED_MESSAGE_BYTES, STAMP_BYTES } from './reading-plan.ts'
import { nextTakeSize, type Walk, type WalkEnd } from './walk.ts'

/** A turn left part-way leaves the queue's two parts swapped. One with no more than this to go is finished first. */
const MAX_FINISH = 50_000
/** On a quorum queue each take costs two writes to its log, whatever its size. */
const MAX_TAKE = 2 * MAX_BATCH

/** The way back into the DLQ, and the user-id that may be published there. */
export interface Tail {
  outlet: Outlet
  publisher: string | null
}

/**
 * Goes through the DLQ once, republishing what stays to its tail. Every message that is taken is acknowledged before
 * any wait, so none uses up a delivery.
 */
export async function walkByRotation(walk: Walk, tail: Tail): Promise<WalkEnd> {
  const { intake, visitor, queue } = walk
  const turn = newTurn(await intake.ready())
  const messageBytes = (queue.averageBytes ?? ASSUMED_MESSAGE_BYTES) + STAMP_BYTES
  let takeSize = 1
  let rotatedAny = false
  let emptied = false
  const goesOn = (): boolean => !emptied && !turn.end()

  /** How many can be taken now. What is in flight is on its way back to the tail, and needs room there. */
  async function available(batches: Batches): Promise<number> {
    const inFlight = intake.held
    const ready = await intake.ready()
    const count = Math.min(ready, roomIn(queue.definition, ready + inFlight, messageBytes))
    if (count > 0 || inFlight > 0) return count || batches.finished().then(() => available(batches))
    if (ready > 0)
      throw refusal('The DLQ has reached its length limit, where a republished message could push one out.')
    emptied = true
    return 0
  }

  async function step(batches: Batches, most: number, claiming: boolean): Promise<number> {
    const deliveries = await intake.take(Math.min(most, takeSize, turn.toTake(), await available(batches)))
    takeSize = nextTakeSize(takeSize, deliveries, MAX_TAKE)
    let claims = 0
    while (deliveries.length > 0) {
      const taken = deliveries.splice(0, MAX_BATCH).map((delivery) => takenFrom(delivery, queue.definition.type))
      const claimed = taken.filter((each) => turn.isFresh(each) && claiming && visitor.claim(each))
      claims += claimed.length
      batches.start(claimed, (leaving) => {
        rotatedAny ||= leaving.length < taken.length
        return republish(tail, turn.id, taken, new Set(leaving))
      })
    }
    return claims
  }

  async function spend(batches: Batches, allowed: number): Promise<void> {
    let left = allowed
    // Any message that is taken may be one that is wanted, and none is held over for the next allowance.
    do left -= await step(batches, left < visitor.wanted ? left : MAX_TAKE, true)
    while (left > 0 && visitor.wanted > 0 && goesOn() && (await batches.mayStart()))
  }

  async function passOver(batches: Batches): Promise<void> {
    do await step(batches, MAX_TAKE, false)
    while (goesOn() && (await batches.mayStart()))
  }

  let stopped = false
  while (goesOn() && visitor.wanted > 0 && !stopped) {
    const allowed = await walk.allowance()
    stopped = allowed < 1
    if (!stopped) await withBatches(walk, (batches) => spend(batches, allowed))
  }
  const end = stopped ? 'stopped' : (turn.end() ?? 'complete')
  if (rotatedAny && turn.toTake() <= MAX_FINISH) while (goesOn()) await withBatches(walk, passOver)
  await intake.release()
  return end
}

/** Sends what stays to the tail, and gives all that is now safely somewhere else. */
async function republish(tail: Tail, passId: string, taken: Taken[], leaving: Set<Taken>): ReturnType<Secure> {
  const { outlet, publisher } = tail
  const copies = taken
    .filter((each) => !leaving.has(each))
    .map((each) => {
      const { message } = each.letter
      const raw = rawMessage(stamped(message, passId), publisher)
      return { each, raw: outlet.fits(raw) ? raw : rawMessage(message, publisher) }
    })
  const fitting = copies.filter(({ raw }) => outlet.fits(raw))
  const failures = await outlet.publish(fitting.map(({ raw }) => raw))
  const safe = [...leaving, ...fitting.filter((_, index) => failures[index] === null).map(({ each }) => each)]
  if (safe.length === taken.length) return { safe }
  const reason = failures.find(Boolean) ?? "Its headers are larger than the broker's frame_max."
  return { safe, failure: refusal(`A message could not be republished, and was given back. ${reason}`) }
}

interface Turn {
  id: string
  /** Counts the message, and says whether this turn has yet to rotate it. */
  isFresh(taken: Taken): boolean
  /** How many can be taken without going past the starting point, as far as that can be known. */
  toTake(): number
  end(): 'complete' | 'starved' | null
}

/** With one priority a turn is the starting depth. With several, each comes round in its own time, shown by our stamp. */
function newTurn(depth: number): Turn {
  const id = randomBytes(6).toString('base64url')
  const cameRound = new Map<number, boolean>()
  let fresh = 0
  let sinceFresh = 0
  return {
    id,
    isFresh({ rotatedBy, priority }: Taken): boolean {
      const isNew = rotatedBy !== id
      cameRound.set(priority, !isNew || cameRound.get(priority) === true)
      fresh += isNew ? 1 : 0
      sinceFresh = isNew ? 0 : sinceFresh + 1
      return isNew
    },
    toTake: (): number => Math.max(1, depth - fresh, sinceFresh),
    end(): 'complete' | 'starved' | null {
      const mixed = cameRound.size > 1
      if (fresh >= depth && (!mixed || cameRound.values().every(Boolean))) return 'complete'
      if (sinceFresh === 0) return null
      // Messages that expired or were taken by others leave the count short.
      if (!cameRound.keys().some((priority) => priority > 0)) return 'complete'
      if (sinceFresh <= fresh + 3) return null
      return fresh >= depth ? 'complete' : 'starved'
    },
  }
}
