'use client'

import type { ReactNode } from 'react'
import { Notice } from '@/app/components/notice.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { ApiError } from '@/lib/api/client.ts'
import { Chain } from './chain.tsx'
import { Diagnosis } from './diagnosis.tsx'
import { Figures } from './figures.tsx'
import { FlowHeader } from './header.tsx'
import { Members } from './members.tsx'
import { Partitions } from './partitions.tsx'
import { RetiredNotice } from './retire.tsx'
import { Timeline } from './timeline.tsx'

export interface FlowProps {
  seed: Seed<'GET /flows/{id}'>
  history: Seed<'GET /flows/{id}/history'>
}

export function Flow({ seed, history }: FlowProps): ReactNode {
  const { data: flow, error } = useLive(seed)
  return (
    <>
      <FlowHeader flow={flow} />
      {error instanceof ApiError && error.problem.code !== 'unauthenticated' && (
        <Notice tone="unknown" role="alert" title={error.message}>
          What follows is the last that Lagwise saw of it.
        </Notice>
      )}
      <RetiredNotice flow={flow} />
      <div className={error ? 'stale flex flex-col gap-4' : 'flex flex-col gap-4'}>
        <Diagnosis flow={flow} />
        <Figures flow={flow} />
        <Timeline flow={flow} seed={history} />
        <Chain flow={flow} />
        <Partitions flow={flow} />
        <Members flow={flow} />
      </div>
    </>
  )
}
