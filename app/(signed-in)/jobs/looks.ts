import { Ban, CircleCheck, CircleDashed, CircleX, Eye, Pause, Play, TriangleAlert } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'

export const JOB_KIND: Record<JobView['kind'], { noun: string; done: string }> = {
  scan: { noun: 'Inspection', done: 'read' },
  redrive: { noun: 'Re-drive', done: 'sent' },
  discard: { noun: 'Discard', done: 'discarded' },
  restore: { noun: 'Restore', done: 'restored' },
  skip: { noun: 'Skip', done: 'skipped' },
}

const JOB_STATE: Record<JobView['state'], StatusLook> = {
  preview: { word: 'Preview', tone: 'neutral', icon: Eye },
  queued: { word: 'Queued', tone: 'neutral', icon: CircleDashed },
  running: { word: 'Running', tone: 'info', icon: Play },
  paused: { word: 'Paused', tone: 'warning', icon: Pause },
  done: { word: 'Done', tone: 'good', icon: CircleCheck },
  failed: { word: 'Failed', tone: 'critical', icon: CircleX },
  cancelled: { word: 'Cancelled', tone: 'neutral', icon: Ban },
}

export function jobLook({ state, stopping, counts }: JobView): StatusLook {
  if (stopping) return { ...JOB_STATE[stopping], word: stopping === 'paused' ? 'Pausing' : 'Cancelling' }
  const flawed = state === 'done' && counts.failed + counts.cameBack > 0
  return flawed ? { word: 'Done, in part', tone: 'warning', icon: TriangleAlert } : JOB_STATE[state]
}

export function isActive({ state }: JobView): boolean {
  return state === 'queued' || state === 'running' || state === 'paused'
}

/** Quick enough, while one is moving, for its bar to look live. */
export function jobRefreshMs(jobs: JobView[] = []): number {
  return jobs.some(({ state }) => state === 'queued' || state === 'running') ? 500 : 3000
}

/** `90 of 100 sent, 2 not sent, 1 came back`. */
export function jobTally({ kind, counts }: JobView): string {
  const { total, succeeded, failed, skipped, cameBack } = counts
  const { done } = JOB_KIND[kind]
  const others = [
    [failed, `not ${done}`],
    [skipped, 'dealt with by another job'],
    [cameBack, 'came back'],
  ] as const
  return [
    `${formatCount(succeeded)} of ${formatCount(total)} ${done}`,
    ...others.filter(([count]) => count > 0).map(([count, words]) => `${formatCount(count)} ${words}`),
  ].join(', ')
}
