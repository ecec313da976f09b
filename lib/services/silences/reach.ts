import type { Silence } from '../../alerts/mute.ts'
import type { Context } from '../service.ts'

/** Whether all that a silence could ever mute is within the actor's grants. */
export async function silencesInReach({ scope, snapshots }: Context): Promise<(match: Silence['match']) => boolean> {
  if (!scope.limited) return () => true
  const heads = (await snapshots.all()).map(({ head }) => head)
  const ids = new Set(heads.flatMap(({ flows, dlqs }) => [...flows, ...dlqs].map(({ id }) => id)))
  return ({ flowId, dlqId, rule: _rule, kind: _kind, ...pattern }) =>
    ids.has(flowId ?? dlqId ?? '') || scope.contains(pattern)
}
