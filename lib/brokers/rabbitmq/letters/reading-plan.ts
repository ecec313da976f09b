import { formatCount } from '../../../lag/words.ts'
import type { Survey } from '../../dead-letter-access.ts'
import { type Definition, roomIn } from '../definition.ts'
import type { QueueFacts } from './queue-facts.ts'

export interface BrokerFacts {
  version: string
  alarm: string | undefined
  /** What the fullest node may still use before its memory alarm. Null without the monitoring tag. */
  spareMemoryBytes: number | null
}

export interface ReadingPlan extends Pick<Survey, 'mode' | 'reason' | 'warnings'> {
  /** Why this DLQ cannot be rotated, whoever consents; null if it can. */
  noRotation: string | null
  /** The most messages to hold unacknowledged, and for how long. */
  holdLimit: number
  holdMs: number
}

/** Holding 200,000 grew a broker by 1.2 GB and raised its memory alarm. 50,000 did not. */
const MAX_HELD = 50_000
const BROKER_BYTES_PER_HELD = 6000
const ASSUMED_SPARE_BYTES = 256 * 1024 * 1024
/** A quorum queue sends all that is to be held at once, so it must fit in our own memory. */
const MAX_HELD_BYTES = 128 * 1024 * 1024
/** The broker-wide consumer timeout cannot be read. It defaults to 30 minutes, and is advised to be at least five. */
const MAX_HOLD_MS = 4 * 60_000
/** What rotation adds to a message, at most. */
export const STAMP_BYTES = 600
export const ASSUMED_MESSAGE_BYTES = 2048

const UNLIMITED_POLICY = 'a policy on it with delivery-limit -1'

/** Decides how a DLQ can be read without harm, and says why. */
export function readingPlan(queue: QueueFacts, broker: BrokerFacts): ReadingPlan {
  const { definition } = queue
  const limit = deliveryLimit(definition, broker.version)
  const noRotation = rotationObstacle(queue)
  const holdLimit = holdLimitOf(queue, broker)
  const holdMs = Math.min(MAX_HOLD_MS, (definition.consumerTimeoutMs ?? Infinity) / 2)
  const plan = { noRotation, holdLimit, holdMs }

  const obstacle = readingObstacle(queue, broker, limit)
  if (obstacle) return { ...plan, mode: 'refused', reason: obstacle, warnings: [] }

  const warnings = queue.consumers ? ['It has consumers of its own, and what they hold or take is not seen.'] : []
  if (limit === null) {
    if (queue.ready > holdLimit) warnings.push(tooDeep(plan))
    const reason = 'Its messages can be taken and given back without harm. Other readers do not see them meanwhile.'
    return { ...plan, mode: 'in-place', reason, warnings }
  }

  const danger = `It is a quorum queue with a delivery limit of ${limit}, and each look at a message uses one delivery.`
  const cure = limitCure(definition, broker.version)
  if (noRotation) return { ...plan, mode: 'refused', reason: `${danger} ${noRotation} ${cure}`, warnings: [] }
  if (!definition.deadLetter) {
    warnings.push(
      `If Lagwise crashes while it holds a message that has no deliveries left, the broker drops it. ${cure}`,
    )
  }
  if (definition.messageTtlMs !== null) warnings.push('Rotation restarts the time to live of each message.')
  const reason = `${danger} So each is republished to its tail, and acknowledged only once that copy is confirmed.`
  return { ...plan, mode: 'rotation', reason, warnings }
}

export function tooDeep({ holdLimit, noRotation }: Pick<ReadingPlan, 'holdLimit' | 'noRotation'>): string {
  const further = noRotation ?? 'Allow rotation to go further.'
  return `Only the first ${formatCount(holdLimit)} messages can be read in place without straining the broker. ${further}`
}

/** How often a message may be given back before the broker drops it; null is without end. */
function deliveryLimit({ type, deliveryLimits }: Definition, version: string): number | null {
  if (type !== 'quorum') return null
  // On 3.x nothing is the default, and -1 is a limit like any other: the first look deletes.
  if (isVersion3(version)) return deliveryLimits.length > 0 ? Math.min(...deliveryLimits) : null
  if (deliveryLimits.length === 0) return 20
  const finite = deliveryLimits.filter((limit) => limit >= 0)
  return finite.length > 0 ? Math.min(...finite) : null
}

function isVersion3(version: string): boolean {
  return version.startsWith('3.')
}

function limitCure({ deliveryLimits }: Definition, version: string): string {
  if (isVersion3(version)) return 'To read it in place, remove its delivery limit (-1 does not do that on 3.x).'
  const remove = deliveryLimits.length > 0 ? 'remove its present limit and ' : ''
  return `To read it in place, ${remove}set ${UNLIMITED_POLICY}.`
}

function readingObstacle(queue: QueueFacts, broker: BrokerFacts, limit: number | null): string | null {
  const { definition } = queue
  if (queue.outage) return `${queue.outage} Try again when it is back.`
  if (broker.alarm) return `The broker has an alarm (${broker.alarm}). Try again when it has cleared.`
  if (definition.exclusive) return 'It is exclusive to the connection that declared it. Declare it as a shared queue.'
  if (definition.type !== 'classic' && definition.type !== 'quorum') {
    return `It is a ${definition.type}, from which no message can be removed. Dead-letter into a classic or quorum queue.`
  }
  if (definition.type === 'quorum' && definition.singleActiveConsumer && queue.consumers) {
    return 'It allows a single active consumer, and has one. Stop that consumer first.'
  }
  if (limit !== null && limit < 1) {
    const danger = `Its delivery limit of ${limit} drops every message that is given back, so any crash would lose some.`
    return `${danger} ${limitCure(definition, broker.version)}`
  }
  return null
}

function rotationObstacle({ definition, ready, averageBytes }: QueueFacts): string | null {
  if (definition.prioritised) return 'It cannot be rotated, as its highest priority would always come first.'
  if (roomIn(definition, ready, (averageBytes ?? ASSUMED_MESSAGE_BYTES) + STAMP_BYTES) > 0) return null
  return 'It is too near its length limit to be rotated, as a republished message could push one out: raise the limit.'
}

function holdLimitOf({ definition, averageBytes }: QueueFacts, { spareMemoryBytes }: BrokerFacts): number {
  const bytes = averageBytes ?? ASSUMED_MESSAGE_BYTES
  const byBroker = (spareMemoryBytes ?? ASSUMED_SPARE_BYTES) / 2 / (BROKER_BYTES_PER_HELD + bytes)
  const byUs = definition.type === 'quorum' ? MAX_HELD_BYTES / bytes : Infinity
  return Math.max(1, Math.floor(Math.min(MAX_HELD, byBroker, byUs)))
}
