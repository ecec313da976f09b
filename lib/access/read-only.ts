import type { JobKind } from '../dead-letters/job.ts'
import type { DlqAddress } from '../dead-letters/message.ts'
import { UserError } from '../errors.ts'

/** Kafka keeps what is discarded, so there only Lagwise's copy changes. Whether a scan rotates is for its survey to say. */
export function changesBroker(kind: JobKind, address: DlqAddress): boolean {
  return kind === 'discard' ? 'queue' in address : kind !== 'scan'
}

export function readOnlyRefusal(source: string): UserError {
  return new UserError('forbidden', `The source ${source} is read-only, and this would change its broker.`)
}
