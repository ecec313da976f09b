import { DEFAULT_UTILISATION, planFlow } from './capacity.ts'
import type { Reading } from './reading.ts'

/** How many times its present arrivals a flow can take. `times` is null with no arrivals; the whole is null if unknown. */
export type Headroom = { times: number | null; atLeast: boolean; utilisation?: number } | null

/** Worst first. `unproven` consumers have never been stretched that far, which is not the same as falling short. */
export const HEADROOM_VERDICTS = ['short', 'tight', 'unproven', 'unknown', 'enough', 'no-traffic'] as const

export type HeadroomVerdict = (typeof HEADROOM_VERDICTS)[number]

export function headroomOf(reading: Reading): Headroom {
  const { arrivalsPerSecond: arrivals } = reading.figures
  const { utilisation } = reading
  if (arrivals.state === 'known' && arrivals.value === 0) return { times: null, atLeast: false }
  const plan = planFlow(reading)
  if (plan.state === 'unknown') return null
  // With no consumer at work, how fast one might be makes no difference.
  if (!plan.atMost || !plan.headroom) return { times: plan.headroom, atLeast: false, utilisation }
  // A flow that is not behind takes its present arrivals, however cautious the bound on its consumers.
  return { times: reading.outlook ? plan.headroom : Math.max(1, plan.headroom), atLeast: true, utilisation }
}

export function judgeHeadroom(headroom: Headroom, factor: number, utilisation?: number): HeadroomVerdict {
  if (!headroom) return 'unknown'
  if (headroom.times === null) return 'no-traffic'
  if (headroom.times * (utilisation ?? headroom.utilisation ?? DEFAULT_UTILISATION) >= factor) return 'enough'
  if (headroom.atLeast) return 'unproven'
  return headroom.times < factor ? 'short' : 'tight'
}
