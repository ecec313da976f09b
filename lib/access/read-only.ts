import type { JobKind } from '../dead-letters/job.ts'
import { UserError } from '../errors.ts'

/** A log keeps what is discarded, so there only Lagwise's copy changes. Whether a scan rotates is for its survey to say. */
export function changesBroker(kind: JobKind, onQueue: boolean): boolean {
  return kind === 'discard' ? onQueue : kind !== 'scan'
}

export function readOnlyRefusal(source: string): UserError {
  return new UserError('forbidden', `The source ${source} is read-only, and this would change its broker.`)
}
