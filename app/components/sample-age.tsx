'use client'

import type { ReactNode } from 'react'
import { useSummary } from '@/app/data/summary.ts'
import { RelativeTime } from './time.tsx'

/** Ends a page's description with the age of the oldest broker data on it: one source's, or any's. */
export function SampleAge({ source }: { source?: string | null }): ReactNode {
  const sources = useSummary().sources.filter(({ name }) => !source || name === source)
  const [oldest] = sources.flatMap(({ lastSeenAt }) => lastSeenAt ?? []).sort()
  return (
    oldest && (
      <>
        {' · sampled '}
        <RelativeTime at={oldest} />
      </>
    )
  )
}
