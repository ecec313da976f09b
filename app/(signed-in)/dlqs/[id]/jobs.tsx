'use client'

import { useQueryClient } from '@tanstack/react-query'
import { X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useSteadyRows } from '@/app/data/steady.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { isActive, JOB_KIND, jobLook, jobTally } from '../../jobs/looks.ts'
import { JobProgress } from '../../jobs/progress.tsx'

interface CurrentJobsProps {
  jobs: JobView[]
  /** The job that this person started. Its result stays until they put it away. */
  pinned?: string | null
  onUnpin?(): void
}

export function CurrentJobs({ jobs, pinned, onUnpin }: CurrentJobsProps): ReactNode {
  useRefreshOnChange(jobs.map(({ id, state }) => id + state).join())
  const latest = jobs.find(({ state }) => state !== 'preview')
  return jobs
    .filter((job) => isActive(job) || job.id === pinned || (job === latest && job.state === 'failed'))
    .map((job) => (
      <JobProgress key={job.id} job={job}>
        <ButtonLink size="sm" variant="ghost" href={`/jobs/${job.id}`}>
          Details
        </ButtonLink>
        {job.id === pinned && !isActive(job) && (
          <Button size="sm" variant="ghost" icon={X} aria-label="Put this result away" onClick={onUnpin} />
        )}
      </JobProgress>
    ))
}

/** A job that starts or ends changes what the rest of the page shows, some of which is refreshed seldom or never. */
function useRefreshOnChange(states: string): void {
  const client = useQueryClient()
  const seen = useRef(states)
  useEffect(() => {
    if (seen.current !== states) void client.invalidateQueries()
    seen.current = states
  }, [states, client])
}

export function JobHistory({ jobs }: { jobs: JobView[] }): ReactNode {
  const started = jobs.filter(({ startedAt }) => startedAt)
  const { rows, holdProps } = useSteadyRows(started, ({ id }) => id)
  if (rows.length === 0) return null
  return (
    <Card flush title="Latest jobs">
      <Table
        label="Latest jobs"
        {...holdProps}
        head={
          <>
            <Th>Job</Th>
            <Th from="sm" className="w-32">
              State
            </Th>
            <Th numeric className="w-36">
              Asked for
            </Th>
          </>
        }
      >
        {rows.map((job) => (
          <Tr key={job.id}>
            <Td>
              <RowLink href={`/jobs/${job.id}`}>
                {JOB_KIND[job.kind].noun} <span className="font-normal text-muted">{job.preview?.selection}</span>
              </RowLink>
              <p className="truncate text-faint text-xs leading-5">
                {jobTally(job)} · by {job.createdBy}
              </p>
            </Td>
            <Td from="sm">
              <StatusBadge look={jobLook(job)} plain />
            </Td>
            <Td numeric className="text-muted">
              <RelativeTime at={job.createdAt} />
            </Td>
          </Tr>
        ))}
      </Table>
    </Card>
  )
}
