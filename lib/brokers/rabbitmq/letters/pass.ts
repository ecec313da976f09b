import type { DlqAddress } from '../../../dead-letters/message.ts'
import { refusal } from '../client/amqp.ts'
import { keyOf } from '../queue-row.ts'
import { type Intake, openIntake } from './intake.ts'
import type { QueueFacts } from './queue-facts.ts'
import type { ReadingPlan } from './reading-plan.ts'
import { type Cluster, GRACE_MS, type Session, withSession } from './session.ts'
import { settlesWithin } from './settles-within.ts'
import { planReading } from './survey.ts'
import type { Visitor, WalkEnd } from './walk.ts'
import { walkByRotation } from './walk-by-rotation.ts'
import { walkInPlace } from './walk-in-place.ts'

export interface PassOptions {
  allowRotation: boolean
  signal: AbortSignal
  allowance(): Promise<number>
}

/** One scan or re-drive's hold on a DLQ. */
export interface Pass {
  session: Session
  queue: QueueFacts
  plan: ReadingPlan
  intake: Intake
  walk(mode: 'in-place' | 'rotation', visitor: Visitor): Promise<WalkEnd>
}

/** Refuses before it takes anything, and leaves nothing held, however `use` ends. */
export async function withPass<Result>(
  cluster: Cluster,
  dlq: DlqAddress,
  options: PassOptions,
  use: (pass: Pass) => Promise<Result>,
): Promise<Result> {
  const { signal } = options
  const { queue, plan } = await planReading(cluster, dlq, signal)
  if (plan.mode === 'refused') throw refusal(plan.reason)
  if (plan.mode === 'rotation' && !options.allowRotation) throw refusal(`${plan.reason} That needs your consent.`)
  const { vhost, name } = queue.definition

  async function allowance(): Promise<number> {
    signal.throwIfAborted()
    const allowed = await options.allowance()
    signal.throwIfAborted()
    return Math.floor(allowed)
  }

  return withSession(cluster, { signal, patienceMs: plan.holdMs }, async (session) => {
    const intake = await openIntake(await session.connect(vhost), queue.definition)

    async function walk(mode: 'in-place' | 'rotation', visitor: Visitor): Promise<WalkEnd> {
      const common = { queue, plan, intake, visitor, signal, allowance }
      if (mode === 'in-place') return walkInPlace(common)
      return walkByRotation(common, { outlet: await session.outletTo(vhost, name), publisher: session.publisher })
    }

    cluster.holding.set(keyOf(vhost, name), intake)
    try {
      return await use({ session, queue, plan, intake, walk })
    } catch (error) {
      // So that the acks already sent are not lost with the connection.
      await settlesWithin(intake.release(), GRACE_MS)
      throw error
    } finally {
      cluster.holding.delete(keyOf(vhost, name))
    }
  })
}
