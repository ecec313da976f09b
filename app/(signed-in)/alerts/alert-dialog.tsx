'use client'

import Link from 'next/link'
import type { ReactNode } from 'react'
import { Fact, Facts } from '@/app/components/card.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { useRoute } from '@/app/data/live.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'
import { DELIVERY_STATE } from '../channels/looks.ts'
import { ALERT_KIND, alertLook, incidentHref, subjectHref } from './looks.ts'

export function AlertDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { data: alert, error } = useRoute('GET /alerts/{id}', { id })
  return (
    <Dialog open onClose={onClose} width="lg" title={alert?.title ?? 'Alert'} description={alert?.reason}>
      <div className="min-h-24">{alert ? <Record alert={alert} /> : <ErrorBox error={error} />}</div>
    </Dialog>
  )
}

function Record({ alert }: { alert: AlertView }): ReactNode {
  const { diagnosis, slaSeconds, acknowledged, muted, owner, runbook } = alert
  const incident = incidentHref(alert)
  const times = { Began: alert.since, Fired: alert.firedAt, 'Breach due': alert.breachAt, Resolved: alert.resolvedAt }
  const labels = Object.entries(alert.labels).map((label) => label.join('='))
  return (
    <Facts>
      <Fact label="State">
        <StatusBadge look={alertLook(alert)} /> <span className="ml-1 text-muted">{ALERT_KIND[alert.kind]}</span>
      </Fact>
      <Fact label="About">
        <Link href={subjectHref(alert)} prefetch={false} className="link">
          {alert.name}
        </Link>{' '}
        <span className="text-muted">on {alert.source}</span>
      </Fact>
      {diagnosis && <Fact label="Why">{diagnosis.summary}</Fact>}
      {diagnosis?.nextStep && <Fact label="What to do">{diagnosis.nextStep}</Fact>}
      {slaSeconds !== null && <Fact label="SLA">{formatSeconds(slaSeconds)}</Fact>}
      {Object.entries(times).map(
        ([label, at]) =>
          at && (
            <Fact key={label} label={label}>
              <AbsoluteTime at={at} />
            </Fact>
          ),
      )}
      {acknowledged && (
        <Fact label="Acknowledged">
          <AbsoluteTime at={acknowledged.at} />, by {acknowledged.by}
        </Fact>
      )}
      {muted && <Fact label="Muted">{muted.reason}</Fact>}
      {owner && <Fact label="Owner">{owner}</Fact>}
      {runbook && (
        <Fact label="Runbook">
          <a href={runbook} target="_blank" rel="noreferrer" className="link">
            {runbook}
          </a>
        </Fact>
      )}
      {incident && (
        <Fact label="Incident">
          <Link href={incident} prefetch={false} className="link">
            Its chart and timeline
          </Link>
        </Fact>
      )}
      {labels.length > 0 && <Fact label="Labels">{labels.join(', ')}</Fact>}
      <Fact label="Delivery">
        {alert.deliveries.length === 0 && 'Not sent so far'}
        {alert.deliveries.map(({ channel, state, at, detail }) => (
          <p key={channel}>
            {DELIVERY_STATE[state].verb}{' '}
            <Link href={`/channels?${new URLSearchParams({ log: channel })}`} prefetch={false} className="link">
              {channel}
            </Link>{' '}
            <span className="text-muted">
              at <AbsoluteTime at={at} style="second" />
              {detail && `: ${detail}`}
            </span>
          </p>
        ))}
      </Fact>
    </Facts>
  )
}
