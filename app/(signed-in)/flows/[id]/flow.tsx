'use client'

import type { ReactNode } from 'react'
import { LastAnswer } from '@/app/components/last-answer.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { SubjectAlerts } from '../../alerts/subject-alerts.tsx'
import { PastIncidents } from '../../incidents/past-incidents.tsx'
import { Chain } from './chain.tsx'
import { Diagnosis } from './diagnosis.tsx'
import { Figures } from './figures.tsx'
import { FlowHeader } from './header.tsx'
import { Members } from './members.tsx'
import { Partitions } from './partitions.tsx'
import { RetiredNotice } from './retire.tsx'
import { Skips } from './skips.tsx'
import { Timeline } from './timeline.tsx'

export interface FlowProps {
  seed: Seed<'GET /flows/{id}'>
  alerts: Seed<'GET /alerts'>
  history: Seed<'GET /flows/{id}/history'>
}

export function Flow({ seed, alerts, history }: FlowProps): ReactNode {
  const { data: flow, error } = useLive(seed)
  return (
    <>
      <FlowHeader flow={flow} />
      <RetiredNotice flow={flow} />
      <LastAnswer error={error}>
        <Diagnosis flow={flow} />
        <Skips flow={flow} />
        {/* On a phone, a long diagnosis would push Acknowledge off the screen that a page opens. */}
        <div className="empty:hidden max-md:order-first">
          <SubjectAlerts seed={alerts} />
        </div>
        <Figures flow={flow} />
        <Timeline flow={flow} seed={history} />
        <Chain flow={flow} />
        <Partitions flow={flow} />
        <Members flow={flow} />
        <PastIncidents flowId={flow.id} />
      </LastAnswer>
    </>
  )
}
