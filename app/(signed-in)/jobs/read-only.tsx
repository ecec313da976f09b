'use client'

import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { Notice } from '@/app/components/notice.tsx'
import { useRefuses } from '@/app/data/brokers.ts'
import type { JobKind } from '@/lib/dead-letters/job.ts'

/** Says why the buttons for this kind of job are disabled, if they are. */
export function ReadOnlyNotice({ source, job }: { source: string; job: JobKind }): ReactNode {
  if (!useRefuses(source)(job)) return null
  return (
    <Notice icon={Lock}>
      <b className="font-semibold">The source {source} is read-only.</b> Whatever would change its broker is switched
      off, until an admin changes that.
    </Notice>
  )
}
