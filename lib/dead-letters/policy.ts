import { hash } from 'node:crypto'
import type { DeadLetterSettings } from '../config/dead-letters.ts'
import { durationSeconds } from '../config/duration.ts'
import { globMatches } from '../config/glob.ts'
import type { Convention } from './conventions/convention.ts'
import { CONVENTIONS } from './conventions/index.ts'
import type { Reader } from './failure.ts'
import { createMasker, type Masker } from './mask.ts'
import type { DlqAddress, Target } from './message.ts'

/** A source's settings as they apply to one DLQ, with their defaults. */
export interface DlqPolicy {
  reader: Reader
  masker: Masker
  traceUrl: string | null
  maxCopyBytes: number
  keepCopyMs: number
  followedUnasked: boolean
  /** Changes with the settings that shape causes and origins. A copy read under others is read again. */
  fingerprint: string
}

// Room for a million 1 KB messages that do not compress, with their errors.
const MAX_COPY_MEGABYTES = 2048
// Long enough to span a weekend and a fix; payloads are not kept for ever.
const KEEP_COPIES = '7d'

export function nameOf(address: DlqAddress | Target): string {
  return 'topic' in address ? address.topic : address.queue
}

export function policyFor(address: DlqAddress, settings: DeadLetterSettings = {}): DlqPolicy {
  const { mask = [], headers, removeHeaders = [], follow = [] } = settings
  const hasRegistry = settings.schemaRegistry !== undefined
  const dlq = nameOf(address)
  return {
    reader: {
      dlq,
      conventions: headers ? [ownConvention(headers), ...CONVENTIONS] : CONVENTIONS,
      denied: removeHeaders,
      hasRegistry,
    },
    masker: createMasker(mask),
    traceUrl: settings.traceUrl ?? null,
    maxCopyBytes: (settings.maxCopyMegabytes ?? MAX_COPY_MEGABYTES) * 2 ** 20,
    keepCopyMs: durationSeconds(settings.keepCopies ?? KEEP_COPIES) * 1000,
    followedUnasked: 'topic' in address && follow.some((pattern) => globMatches(pattern, dlq)),
    fingerprint: hash('sha256', JSON.stringify([mask, headers, removeHeaders, hasRegistry])).slice(0, 12),
  }
}

function ownConvention(headers: NonNullable<DeadLetterSettings['headers']>): Convention {
  const { failedAt, ...fields } = headers
  const names = Object.values(headers)
  return {
    name: 'Your own headers',
    own: true,
    marks: names,
    fields: { ...fields, failedAtMs: failedAt },
    stale: names,
  }
}
