import type { DlqAddress } from '../../../dead-letters/message.ts'
import type { Scan, ScanEnd } from '../../dead-letter-access.ts'
import type { Taken } from './letter.ts'
import { withPass } from './pass.ts'
import { tooDeep } from './reading-plan.ts'
import type { Cluster } from './session.ts'
import { type Acted, STARVED, type Visitor } from './walk.ts'

export function scanQueue(cluster: Cluster, dlq: DlqAddress, scan: Scan): Promise<ScanEnd> {
  return withPass(cluster, dlq, scan, async ({ plan, intake, walk }) => {
    const mayRotate = scan.allowRotation && plan.noRotation === null
    const rotate = plan.mode === 'rotation' || (mayRotate && (await intake.ready()) > plan.holdLimit)
    const end = await walk(rotate ? 'rotation' : 'in-place', copier(scan, !rotate))
    const reasons = { complete: null, stopped: 'It was stopped early.', 'too-deep': tooDeep(plan), starved: STARVED }
    return { partial: reasons[end] }
  })
}

/** Keeps each message once. Only a walk that may restart needs to remember which. */
function copier(scan: Scan, remembers: boolean): Visitor {
  const kept = new Map<string, number>()
  const seenThisLap = new Map<string, number>()
  return {
    wanted: Infinity,
    claim({ letter: { ref } }: Taken): boolean {
      if (!remembers) return true
      const seen = (seenThisLap.get(ref) ?? 0) + 1
      seenThisLap.set(ref, seen)
      if (seen <= (kept.get(ref) ?? 0)) return false
      kept.set(ref, seen)
      return true
    },
    async act(claimed: Taken[]): Promise<Acted> {
      const letters = claimed.map((taken) => taken.letter)
      // Kept last, so that a slow or failing store finds a rotated batch already safe.
      return {
        leaving: [],
        beforeAck: async (): Promise<void> => {},
        afterAck: (): Promise<void> => scan.keep(letters, null),
      }
    },
    async rest(): Promise<void> {},
    restart: (): void => seenThisLap.clear(),
  }
}
