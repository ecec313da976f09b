import Link from 'next/link'
import type { ReactNode } from 'react'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { jobTally } from '../../jobs/looks.ts'

/** The way back to an archive, which no DLQ lists. */
export function EarlierSkips({ jobs }: { jobs: JobView[] }): ReactNode {
  if (jobs.length === 0) return null
  return (
    <Disclosure summary={formatCount(jobs.length, 'earlier skip')}>
      <ul>
        {jobs.map((job) => (
          <li key={job.id} className="wrap-anywhere py-0.5">
            <Link href={`/jobs/${job.id}`} prefetch={false} className="link">
              Partition {job.skip?.partition}, through offset {job.skip?.through}
            </Link>
            : {jobTally(job)} to {job.skip?.dlq ?? 'the archive'}, by {job.createdBy},{' '}
            <RelativeTime at={job.createdAt} />
          </li>
        ))}
      </ul>
    </Disclosure>
  )
}
