import type { Scope } from '../../access/scope.ts'
import type { TrackedAlert } from '../../alerts/tracked.ts'
import type { KeepAlert } from '../../store/alerts/alerts.ts'
import type { Context } from '../service.ts'

/** That a source cannot be seen concerns everyone who has a part of it. */
export function concerns(scope: Scope, { subject }: Pick<TrackedAlert, 'subject'>): boolean {
  return subject.type === 'source' ? scope.reachesPartOf(subject.names.source) : scope.reaches(subject.names)
}

/** The same from a row's columns, so that no body need be read. Undefined for an actor with no limits. */
export async function alertsInReach({ scope, snapshots }: Context): Promise<KeepAlert | undefined> {
  if (!scope.limited) return undefined
  const heads = (await snapshots.all()).map(({ head }) => head)
  const ids = new Set(heads.flatMap(({ source, flows, dlqs }) => [source, ...[...flows, ...dlqs].map(({ id }) => id)]))
  return ({ source, subjectId }) => ids.has(subjectId) || scope.reaches({ source })
}
