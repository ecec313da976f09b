'use client'

import { use } from 'react'
import { changesBroker } from '@/lib/access/read-only.ts'
import type { Brokers } from '@/lib/api/published.ts'
import type { JobKind } from '@/lib/dead-letters/job.ts'
import { BrokersContext, useSummary } from './summary.ts'

export function useBrokers(): Brokers {
  return use(BrokersContext)
}

/** Says which jobs a source refuses, because it is read-only. */
export function useRefuses(name: string): (job: JobKind) => boolean {
  const brokers = useBrokers()
  const source = useSummary().sources.find((one) => one.name === name)
  return (job) => source?.readOnly === true && changesBroker(job, brokers[source.kind].shape === 'queue')
}
