import type { DeadLetterAccess } from '../../brokers/dead-letter-access.ts'
import { withBroker } from '../../brokers/open.ts'
import { createDecoder, type Decode } from '../../brokers/schema-registry.ts'
import type { DlqAddress } from '../../dead-letters/message.ts'
import { type DlqPolicy, policyFor } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import { type Job, readJobControl } from '../../store/dead-letters/jobs.ts'
import { findDeclared } from '../../store/declarations.ts'
import type { Snapshots } from '../../store/snapshots.ts'
import type { Db } from '../../store/store.ts'
import type { LeasedWorker } from '../loop.ts'
import { honourReadOnly } from './read-only.ts'

/** A worker that holds one DLQ's lease. Nothing else reads that DLQ or changes its copy meanwhile. */
export interface DlqWorker extends LeasedWorker {
  dlqId: string
  snapshots: Snapshots
  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>
}

/** The same, connected to the DLQ's broker. */
export interface Site extends DlqWorker {
  source: string
  address: DlqAddress
  policy: DlqPolicy
  decode: Decode
  readOnly: boolean
  access: DeadLetterAccess
}

export async function withSite<Result>(
  worker: DlqWorker,
  { source: name, address }: { source: string; address: DlqAddress },
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  const source = await findDeclared(worker.store, 'source', name)
  if (!source) throw new UserError('not-found', `The source ${name} has been removed.`)
  const policy = policyFor(address, source.deadLetters)
  const site = {
    ...worker,
    source: name,
    address,
    policy,
    decode: createDecoder(source.deadLetters),
    readOnly: source.readOnly ?? false,
  }
  return withBroker(source, ({ deadLetters }) =>
    use({ ...site, access: honourReadOnly(deadLetters, worker.store, name) }),
  )
}

export async function isAskedToStop({ store, signal }: Site, { id }: Job): Promise<boolean> {
  return signal.aborted || (await readJobControl(store.db, id)).stopping !== null
}
