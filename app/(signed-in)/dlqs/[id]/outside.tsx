'use client'

import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { useLive } from '@/app/data/live.ts'
import { SubjectAlerts } from '../../alerts/subject-alerts.tsx'
import { DlqHeader } from './header.tsx'
import type { Seeds } from './inbox.tsx'
import { CurrentJobs, JobHistory } from './jobs.tsx'
import { useDlq } from './use-dlq.ts'

/** The DLQ as someone sees it who may not read its messages. */
export function Outside({ seeds }: { seeds: Pick<Seeds, 'dlq' | 'jobs' | 'alerts'> }): ReactNode {
  const dlq = useDlq(seeds.dlq)
  const { items: jobs } = useLive(seeds.jobs).data
  return (
    <>
      <DlqHeader dlq={dlq} />
      <CurrentJobs jobs={jobs} />
      <SubjectAlerts seed={seeds.alerts} />
      <Card>
        <Empty icon={Lock} title="Only operators can read dead letters">
          They may hold your customers' data. An admin can give you the operator role.
        </Empty>
      </Card>
      <JobHistory jobs={jobs} />
    </>
  )
}
