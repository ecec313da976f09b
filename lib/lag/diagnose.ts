import { backlogged } from './diagnoses/backlog.ts'
import { calm, caveats, idleConsumers, measuring, partlyUnreadable, possibleMarker } from './diagnoses/calm.ts'
import type { Case, Finding } from './diagnoses/case.ts'
import {
  failing,
  lastSeenFailing,
  lossAhead,
  lossSuffered,
  offsetsReset,
  possiblyFailing,
  publishersBlocked,
  rebalancing,
  redeliveryLoop,
} from './diagnoses/events.ts'
import { stopped } from './diagnoses/stops.ts'
import type { Story } from './memory.ts'
import type { Diagnosis, DiagnosisCode, Reading, Status } from './reading.ts'

/** The first that fits wins: harm that cannot be undone, then causes, then their symptoms. */
const FINDINGS: Finding[] = [
  lossSuffered,
  lossAhead,
  failing,
  (found) => (found.story.reset?.how === 'expired' ? offsetsReset(found) : undefined),
  stopped,
  offsetsReset,
  rebalancing,
  redeliveryLoop,
  publishersBlocked,
  (found) => (found.story.atRisk ? undefined : partlyUnreadable(found)),
  (found) => (found.story.atRisk ? undefined : lastSeenFailing(found)),
  backlogged,
  partlyUnreadable,
  possiblyFailing,
  measuring,
  possibleMarker,
  idleConsumers,
]

export function diagnose(found: Case): Diagnosis {
  const diagnosis = firstFinding(found)
  const more = found.survey.notes ? caveats(found.survey.notes) : []
  return more.length === 0 ? diagnosis : { ...diagnosis, evidence: [...diagnosis.evidence, ...more] }
}

function firstFinding(found: Case): Diagnosis {
  for (const finding of FINDINGS) {
    const diagnosis = finding(found)
    if (diagnosis) return diagnosis
  }
  return calm(found)
}

const STATUS_OF: Partial<Record<DiagnosisCode, Status>> = {
  healthy: 'healthy',
  'idle-consumers': 'healthy',
  idle: 'idle',
  'absorbing-spike': 'draining',
  unknown: 'unknown',
}

export function statusOf({ signals, diagnosis }: Reading, story: Story): Status {
  if (signals.sla === 'breached') return 'late'
  if (signals.failing === true || signals.loss === 'suffered') return 'failing'
  if (story.atRisk || signals.loss === 'ahead') return 'at-risk'
  return STATUS_OF[diagnosis.code] ?? 'warning'
}
