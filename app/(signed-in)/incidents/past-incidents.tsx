'use client'

import Link from 'next/link'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useRoute } from '@/app/data/live.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import { ALERT_KIND, type Incident, incidentHref, incidentsOf, SEVERITY } from '../alerts/looks.ts'

const SHOWN = 5
const READ_ALERTS = 30

/** A flow's latest incidents: has this happened before, and what was done then? */
export function PastIncidents({ flowId }: { flowId: string }): ReactNode {
  const { data } = useRoute('GET /alerts', { flowId, limit: READ_ALERTS }, { everyMs: 60_000 })
  const past = incidentsOf(data?.items ?? []).filter((alerts) =>
    alerts.every(({ threadId, resolvedAt }) => threadId && resolvedAt),
  )
  if (past.length === 0) return null
  const all = (
    <Link href={`/alerts?${new URLSearchParams({ view: 'resolved', flow: flowId })}`} prefetch={false} className="link">
      All of the last 90 days
    </Link>
  )
  return (
    <Card flush title="Past incidents" actions={all}>
      <ul aria-label="Past incidents" className="divide-y">
        {past.slice(0, SHOWN).map((alerts) => (
          <Row key={alerts[0].id} alerts={alerts} />
        ))}
      </ul>
    </Card>
  )
}

function Row({ alerts }: { alerts: Incident }): ReactNode {
  const [lead] = alerts
  const sinceMs = Math.min(...alerts.map(({ since }) => Date.parse(since)))
  const endMs = Math.max(...alerts.map(({ resolvedAt }) => Date.parse(resolvedAt ?? '')))
  return (
    <li className="relative flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2.5 hover:bg-sunken/70">
      <span className="flex w-24">
        <StatusBadge plain look={SEVERITY[lead.severity]} />
      </span>
      <Link
        href={incidentHref(lead) ?? ''}
        prefetch={false}
        className="grow rounded-xs font-medium after:absolute after:inset-0"
      >
        {ALERT_KIND[lead.kind]}
      </Link>
      <span className="text-faint">
        <RelativeTime at={new Date(sinceMs).toISOString()} />, for {formatSeconds((endMs - sinceMs) / 1000)}
      </span>
    </li>
  )
}
