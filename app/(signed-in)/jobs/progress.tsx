'use client'

import { clsx } from 'clsx'
import { Pause, Play, Square } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { useAction } from '@/app/data/action.ts'
import { useRefuses } from '@/app/data/brokers.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatRate, formatSeconds } from '@/lib/lag/words.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { isActive, JOB_KIND, jobLook, jobTally } from './looks.ts'
import { StartForm } from './start-form.tsx'

/** A job as it runs, with the controls that stop it. The children are further buttons. */
export function JobProgress({ job, children }: { job: JobView; children?: ReactNode }): ReactNode {
  const { id, kind, state, stopping, reason, counts, ratePerSecond } = job
  const pause = useAction('POST /jobs/{id}/pause')
  const cancel = useAction('POST /jobs/{id}/cancel')
  const [resuming, setResuming] = useState(false)
  const operator = useMay('operator')
  const refused = useRefuses(job.source)(kind)
  const look = jobLook(job)
  const { noun } = JOB_KIND[kind]
  const settled = counts.succeeded + counts.failed + counts.skipped
  const stopped = state === 'paused' || state === 'failed'
  const resumable = stopped && (state === 'paused' || kind === 'scan' || settled < counts.total)
  const share = (count: number): string => `${(100 * count) / Math.max(1, counts.total, settled)}%`
  const targets = job.preview?.targets.map(({ name }) => name).join(', ')
  return (
    <section aria-label={`${noun} progress`} className="flex flex-col gap-2.5 rounded-lg border bg-surface px-4 py-3">
      <div className="flex min-h-7 flex-wrap items-center gap-2">
        <div className="flex min-w-0 grow basis-48 items-center gap-2">
          <h2 className="truncate font-semibold">
            {noun} {targets && <span className="font-normal text-muted">to {targets}</span>}
          </h2>
          <span role="status" className="flex">
            <StatusBadge look={look} />
          </span>
        </div>
        <div className="flex gap-2 empty:hidden">
          {operator && isActive(job) && !resumable && (
            <Button
              size="sm"
              icon={Pause}
              busy={pause.isPending}
              disabled={!!stopping}
              onClick={() => pause.mutate({ id })}
            >
              Pause
            </Button>
          )}
          {operator && resumable && (
            <Button size="sm" icon={Play} disabled={refused} onClick={() => setResuming(true)}>
              Resume
            </Button>
          )}
          {operator && (isActive(job) || resumable) && (
            <Button
              size="sm"
              icon={Square}
              busy={cancel.isPending}
              disabled={stopping === 'cancelled'}
              onClick={() => cancel.mutate({ id })}
            >
              Cancel
            </Button>
          )}
          {children}
        </div>
      </div>
      <div
        role="progressbar"
        aria-label={noun}
        aria-valuemax={counts.total}
        aria-valuenow={Math.min(settled, counts.total)}
        className="flex h-1.5 overflow-clip rounded-full bg-line *:transition-[width] *:duration-500 *:ease-linear"
      >
        <div className={clsx('bg-current', TONE_TEXT[look.tone])} style={{ width: share(counts.succeeded) }} />
        <div className="bg-line-strong" style={{ width: share(counts.skipped) }} />
        <div className="bg-critical" style={{ width: share(counts.failed) }} />
      </div>
      <div className="flex flex-wrap justify-between gap-x-4 tabular-nums">
        <p>{jobTally(job)}</p>
        {state === 'running' && ratePerSecond && !reason && (
          <p className="text-faint">
            {formatSeconds(Math.ceil((counts.total - settled) / ratePerSecond))} left at {formatRate(ratePerSecond)}
          </p>
        )}
      </div>
      {reason && (
        <p
          className={clsx(
            'wrap-anywhere',
            stopped || kind === 'skip' ? ['font-medium', TONE_TEXT[look.tone]] : 'text-muted',
          )}
        >
          {reason}
        </p>
      )}
      <ErrorBox error={cancel.error ?? pause.error} />
      <Dialog
        open={resuming}
        onClose={() => setResuming(false)}
        width="lg"
        title={`Resume the ${noun.toLowerCase()}`}
        description={reason ?? 'It goes on from where it stopped.'}
      >
        <StartForm
          job={job}
          cancelLabel="Not now"
          onCancel={() => setResuming(false)}
          onStarted={() => setResuming(false)}
        />
      </Dialog>
    </section>
  )
}
