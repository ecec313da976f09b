'use client'

import { ListX } from 'lucide-react'
import { parseAsInteger, useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { useNowMs } from '@/app/data/clock.tsx'
import { useRoute } from '@/app/data/live.ts'
import { useMay } from '@/app/data/summary.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { jobRefreshMs } from '../../jobs/looks.ts'
import { JobProgress } from '../../jobs/progress.tsx'
import { EarlierSkips } from './skips-earlier.tsx'
import { Suspects } from './suspects.tsx'

const SHOWN_AFTER_END_MS = 15 * 60_000

function useOpenPartition(): [number | null, (partition: number | null) => unknown] {
  return useQueryState('records', parseAsInteger.withOptions({ history: 'push' }))
}

function hasCommits(flow: FlowDetailView): boolean {
  return flow.partitions.length > 0 && !flow.reading.sharesPartitions
}

/** Leads to the records of one partition, or without one, of the stalled partition that has waited longest. */
export function SuspectsButton({ flow, partition }: { flow: FlowDetailView; partition?: number }): ReactNode {
  const [, open] = useOpenPartition()
  const operator = useMay('operator')
  const [stalled] = flow.partitions
    .filter(({ id, state, committed }) => state === 'stalled' && committed !== null && (partition ?? id) === id)
    .toSorted((a, b) => (b.waitingSeconds ?? 0) - (a.waitingSeconds ?? 0))
  if (!stalled || !operator || !hasCommits(flow)) return null
  const show = (): unknown => open(stalled.id)
  return partition === undefined ? (
    <Button variant="primary" icon={ListX} onClick={show}>
      See the records that partition {stalled.id} is stuck at
    </Button>
  ) : (
    <button type="button" className="link block" aria-label={`Records of partition ${partition}`} onClick={show}>
      Records
    </button>
  )
}

/** The skips that are under way or have just ended, and the records of the partition that is open. */
export function Skips({ flow }: { flow: FlowDetailView }): ReactNode {
  const [partition, open] = useOpenPartition()
  const nowMs = useNowMs()
  const { data } = useRoute(
    'GET /flows/{id}/skips',
    { id: flow.id, limit: 20 },
    { enabled: hasCommits(flow), everyMs: (latest) => jobRefreshMs(latest?.items), throughPause: true },
  )
  const { current = [], earlier = [] } = Object.groupBy(data?.items ?? [], ({ finishedAt }, at) =>
    !finishedAt || (at === 0 && nowMs - Date.parse(finishedAt) < SHOWN_AFTER_END_MS) ? 'current' : 'earlier',
  )
  return (
    <>
      {current.map((job) => (
        <JobProgress key={job.id} job={job}>
          <ButtonLink size="sm" href={`/jobs/${job.id}`} prefetch={false}>
            Details
          </ButtonLink>
        </JobProgress>
      ))}
      {partition !== null && (
        <Suspects
          key={partition}
          flowId={flow.id}
          source={flow.source}
          partition={partition}
          onClose={() => open(null)}
        />
      )}
      <EarlierSkips jobs={earlier} />
    </>
  )
}
