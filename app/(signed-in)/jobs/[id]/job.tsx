'use client'

import type { ReactNode } from 'react'
import { Card, Fact } from '@/app/components/card.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { AbsoluteTime, RelativeTime } from '@/app/components/time.tsx'
import { useAction } from '@/app/data/action.ts'
import { useRefuses } from '@/app/data/brokers.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatCount, formatRate, formatSeconds } from '@/lib/lag/words.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { JOB_KIND, jobRefreshMs } from '../looks.ts'
import { PreviewFacts } from '../preview.tsx'
import { JobProgress } from '../progress.tsx'
import { ReadOnlyNotice } from '../read-only.tsx'
import { StartForm } from '../start-form.tsx'
import { DiscardArchive } from './archive.tsx'
import { Outcomes } from './outcomes.tsx'

export function Job({ seed }: { seed: Seed<'GET /jobs/{id}'> }): ReactNode {
  const { data: job } = useLive(seed, seed.input, {
    everyMs: (latest) => jobRefreshMs(latest && [latest]),
    throughPause: true,
  })
  const { id, kind, state, startedAt, finishedAt, skip } = job
  const archives = kind === 'discard' || (kind === 'skip' && !skip?.dlq)
  const cancel = useAction('POST /jobs/{id}/cancel')
  const operator = useMay('operator')
  const refuses = useRefuses(job.source)
  return (
    <div className="mx-auto flex w-full max-w-4xl flex-col gap-4">
      <PageHeader
        title={`${JOB_KIND[kind].noun} of ${kind === 'scan' ? job.dlqName : formatCount(job.counts.total, skip ? 'record' : 'dead letter')}`}
        back={{ href: skip ? `/flows/${skip.flowId}` : `/dlqs/${job.dlqId}`, label: job.dlqName }}
        description={
          <>
            Asked for by {job.createdBy}, <RelativeTime at={job.createdAt} />
            {state === 'preview' && '. It has not been started.'}
          </>
        }
      />
      {operator && <ReadOnlyNotice source={job.source} job={archives && finishedAt ? 'restore' : kind} />}
      {state !== 'preview' && <JobProgress job={job} />}
      {archives && finishedAt && state !== 'failed' && job.counts.succeeded > 0 && operator && (
        <DiscardArchive jobId={id} restorable={!refuses('restore')} />
      )}
      <Card>
        <div className="flex flex-col gap-4">
          <PreviewFacts job={job}>
            {kind === 'redrive' && startedAt && <Fact label="Pace">{paceOf(job)}</Fact>}
            {startedAt && (
              <Fact label="Started">
                <AbsoluteTime at={startedAt} />
              </Fact>
            )}
            {startedAt && finishedAt && (
              <Fact label="Took">{formatSeconds((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000)}</Fact>
            )}
          </PreviewFacts>
          <ErrorBox error={cancel.error} />
          {state === 'preview' && operator && (
            <StartForm job={job} disabled={refuses(kind)} onCancel={() => cancel.mutate({ id })} />
          )}
        </div>
      </Card>
      {kind !== 'scan' && operator && <Outcomes job={job} />}
    </div>
  )
}

function paceOf({ ratePerSecond, canary, protectSla, stopOnReturn }: JobView): string {
  return [
    ratePerSecond === null ? 'Full speed' : `At most ${formatRate(ratePerSecond)}`,
    canary > 0 && `after a canary of ${formatCount(canary)}`,
    protectSla && 'slowing down to protect the SLA',
    stopOnReturn && 'stopping if they come back',
  ]
    .filter(Boolean)
    .join(', ')
}
