import { dlqInWords } from '../../access/audit-entries.ts'
import { may } from '../../access/grants.ts'
import { readOnlyRefusal } from '../../access/read-only.ts'
import { BrokerError } from '../../brokers/broker.ts'
import type { DeadLetterAccess, Survey } from '../../brokers/dead-letter-access.ts'
import { withBroker } from '../../brokers/open.ts'
import { createDecoder, type Decode } from '../../brokers/schema-registry.ts'
import type { Source } from '../../config/source.ts'
import { NO_MASK } from '../../dead-letters/mask.ts'
import { type DlqPolicy, policyFor } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import type { AuditEntry } from '../../store/audit.ts'
import { type DlqCopy, readCopy } from '../../store/dead-letters/dlqs.ts'
import { findDeclared } from '../../store/declarations.ts'
import type { DlqEntry } from '../../store/snapshot.ts'
import type { Snapshot } from '../../store/snapshots.ts'
import type { Context } from '../service.ts'

/** A DLQ with all that a service needs to know of it. */
export interface Place {
  snapshot: Snapshot
  dlq: DlqEntry
  source: Source
  policy: DlqPolicy
  decode: Decode
  /** Null until someone has asked for a scan. */
  copy: DlqCopy | null
}

export function keptCopy(copy: DlqCopy | null | undefined, dlq: DlqEntry): DlqCopy | null {
  return copy?.askedAtMs && (!dlq.log || dlq.log.id === copy.logId) ? copy : null
}

export async function requireDlq({ snapshots, store }: Context, id: string): Promise<Place> {
  const found = await snapshots.findDlq(id)
  const source = found && (await findDeclared(store, 'source', found.snapshot.head.source))
  if (!found || !source)
    throw new UserError('not-found', 'There is no such DLQ. It or its source may have been removed.')
  const copy = keptCopy(await readCopy(store.db, id), found.dlq)
  return {
    ...found,
    source,
    policy: policyFor(found.dlq.address, source.deadLetters),
    decode: createDecoder(source.deadLetters),
    copy,
  }
}

export function dlqEntry(verb: string, { source, dlq }: Place, detail: AuditEntry['detail'] = {}): AuditEntry {
  return { action: `dlq.${verb}`, subject: dlqInWords(source.name, dlq.address), detail: { dlqId: dlq.id, ...detail } }
}

/** The same DLQ with nothing hidden, for one who has the right. */
export function requireUnmasked({ actor }: Context, place: Place): Place {
  const { source, dlq, policy } = place
  if (!may(actor.grants, 'unmask', { source: source.name, ...dlq.address }))
    throw new UserError('forbidden', 'This needs a grant with the right to unmask.')
  return {
    ...place,
    policy: { ...policy, masker: NO_MASK },
    decode: createDecoder({ ...source.deadLetters, mask: [] }),
  }
}

// A page should say that a broker is away, and not hang on it.
const ASK_WITHIN_MS = 15_000

/** Asks the DLQ's broker something that changes nothing. */
export async function askBroker<Result>(
  context: Context,
  { source }: Pick<Place, 'source'>,
  ask: (access: DeadLetterAccess, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(ASK_WITHIN_MS)])
  try {
    return await withBroker(source, ({ deadLetters }) => ask(deadLetters, signal))
  } catch (error) {
    if (error instanceof BrokerError) throw new UserError('unreachable', error.text)
    throw signal.aborted ? new UserError('unreachable', `The source ${source.name} did not answer in time.`) : error
  }
}

export function surveyDlq(context: Context, place: Place): Promise<Survey> {
  return askBroker(context, place, (access, signal) => access.survey(place.dlq.address, signal))
}

/** The survey of a DLQ that may be read with the consent given. Otherwise it says what to do. */
export async function requireReadable(context: Context, place: Place, allowRotation: boolean): Promise<Survey> {
  const survey = await surveyDlq(context, place)
  if (survey.mode === 'refused') throw new UserError('conflict', `This DLQ cannot be read safely. ${survey.reason}`)
  if (survey.mode === 'rotation' && place.source.readOnly) throw readOnlyRefusal(place.source.name)
  if (survey.mode === 'rotation' && !allowRotation) {
    const consent = 'To consent to that, ask again with "allowRotation": true.'
    const detail = ['This DLQ can only be read by rotation.', survey.reason, consent, ...survey.warnings].join(' ')
    throw new UserError('conflict', detail, [{ path: 'allowRotation', message: 'Consent is needed' }])
  }
  return survey
}
