import { randomBytes } from 'node:crypto'
import { refusal } from './amqp.ts'
import { roomIn } from './definition.ts'
import { rawMessage, stamped, type Taken, takenFrom } from './letter.ts'
import type { Outlet } from './outlet.ts'
import { ASSUMED_MESSAGE_BYTES, STAMP_BYTES } from './reading-plan.ts'
import { MAX_BATCH, nextTakeSize, type Walk, type WalkEnd } from './walk.ts'

/** An allowance that passing over messages has not used is good for this long, after which a pause must be heard. */
const ALLOWANCE_FRESH_MS = 500
/** A turn left part-way leaves the queue's two parts swapped. One with no more than this to go is finished first. */
const MAX_FINISH = 50_000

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
  let ready = await intake.ready()
  const turn = newTurn(ready)
  let takeSize = 1
  let rotatedAny = false

  async function step(most: number, claiming: boolean): Promise<number> {
    const room = roomIn(queue.definition, ready, (queue.averageBytes ?? ASSUMED_MESSAGE_BYTES) + STAMP_BYTES)
    if (room < 1) throw refusal('The DLQ has reached its length limit, where a republished message could push one out.')
    const deliveries = await intake.take(Math.min(most, takeSize, ready, room, turn.toTake()))
    takeSize = nextTakeSize(takeSize, deliveries, MAX_BATCH)
    const taken = deliveries.map((delivery) => takenFrom(delivery, queue.definition.type))
    const claimed = taken.filter((each) => turn.isFresh(each) && claiming && visitor.claim(each))
    let leaving = new Set<Taken>()
    try {
      if (claimed.length > 0) leaving = new Set(await visitor.act(claimed))
    } finally {
      rotatedAny ||= leaving.size < taken.length
      await settle(walk, tail, turn.id, taken, leaving)
    }
    // The round trip also sees the ack on its way before anything is recorded as done.
    ready = await intake.ready()
    if (claimed.length > 0) await visitor.settled(claimed)
    return claimed.length
  }

  let allowed = 0
  let askedMs = -Infinity
  let stopped = false
  while (ready > 0 && !turn.end() && visitor.wanted > 0 && !stopped) {
    if (performance.now() - askedMs > ALLOWANCE_FRESH_MS) {
      allowed = await walk.allowance()
      askedMs = performance.now()
      ready = await intake.ready()
    }
    stopped = allowed < 1
    if (!stopped && (await step(allowed < visitor.wanted ? allowed : MAX_BATCH, true)) > 0) askedMs = -Infinity
  }
  const end = stopped ? 'stopped' : (turn.end() ?? 'complete')
  if (rotatedAny && turn.toTake() <= MAX_FINISH) while (ready > 0 && !turn.end()) await step(MAX_BATCH, false)
  await intake.release()
  return end
}

/** Republishes what stays, and acknowledges whatever is safely somewhere else. */
async function settle(walk: Walk, tail: Tail, passId: string, taken: Taken[], leaving: Set<Taken>): Promise<void> {
  const { outlet, publisher } = tail
  const copies = taken
    .filter((each) => !leaving.has(each))
    .map(({ tag, letter: { message } }) => {
      const raw = rawMessage(stamped(message, passId), publisher)
      return { tag, raw: outlet.fits(raw) ? raw : rawMessage(message, publisher) }
    })
  const fitting = copies.filter(({ raw }) => outlet.fits(raw))
  const failures = await outlet.publish(fitting.map(({ raw }) => raw))
  const safe = [...leaving, ...fitting.filter((_, index) => failures[index] === null)]
  walk.intake.ack(safe.map(({ tag }) => tag))
  if (safe.length === taken.length) return
  await walk.intake.release()
  const reason = failures.find(Boolean) ?? "Its headers are larger than the broker's frame_max."
  throw refusal(`A message could not be republished, and was given back. ${reason}`)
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
