'use client'

import { ClipboardCopy } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, use } from 'react'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { LastAnswer } from '@/app/components/last-answer.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { RefreshMs, useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import type { IncidentView } from '@/lib/services/incidents/view.ts'
import { AlertList } from '../../alerts/alert-list.tsx'
import { NOT_FIRING, SEVERITY, subjectHref } from '../../alerts/looks.ts'
import { Charts } from './charts.tsx'
import { Events } from './events.tsx'
import { Outcome } from './outcome.tsx'

interface IncidentProps {
  seed: Seed<'GET /incidents/{id}'>
  history: Seed<'GET /incidents/{id}/history'>
}

const RESOLVED_REFRESH_MS = 60_000

export function Incident({ seed, history }: IncidentProps): ReactNode {
  const refreshMs = use(RefreshMs)
  const paceOf = (latest?: IncidentView): number => (latest?.resolvedAt ? RESOLVED_REFRESH_MS : refreshMs)
  const { data: incident, error } = useLive(seed, seed.input, { everyMs: paceOf })
  const { title, state, severity, flowId, markdown, alerts } = incident
  return (
    <>
      <PageHeader
        title={`Incident: ${title}`}
        back={{ href: state === 'open' ? '/alerts' : '/alerts?view=resolved', label: 'Alerts' }}
        badge={<StatusBadge look={state === 'open' ? SEVERITY[severity] : NOT_FIRING.resolved} />}
        description={<About incident={incident} />}
        actions={
          <CopyButton text={markdown} icon={ClipboardCopy}>
            Copy incident summary
          </CopyButton>
        }
      />
      <LastAnswer error={error}>
        <AlertList onSubject onIncident alerts={alerts.filter((alert) => alert.state !== 'resolved')} />
        <Outcome incident={incident} />
        {flowId && <Charts incident={incident} seed={history} everyMs={paceOf(incident)} />}
        <Events incident={incident} />
      </LastAnswer>
    </>
  )
}

function About({ incident }: { incident: IncidentView }): ReactNode {
  const { name, source, flowId, dlqId, gone, since, rule, owner, runbook } = incident
  return (
    <>
      {gone ? (
        `${name} (no longer watched)`
      ) : (
        <Link href={subjectHref(incident)} prefetch={false} className="link">
          {name}
        </Link>
      )}
      {(flowId || dlqId) && ` · ${source}`}
      {rule && ` · rule ${rule}`}
      {owner && ` · owner ${owner}`}
      {runbook && (
        <>
          {' · '}
          <a href={runbook} target="_blank" rel="noreferrer" className="link">
            Runbook
          </a>
        </>
      )}
      {' · began '}
      <AbsoluteTime at={since} />
    </>
  )
}
