'use client'

import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useRefuses } from '@/app/data/brokers.ts'
import { useRoute } from '@/app/data/live.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { JOB_KIND, jobLook } from '../../jobs/looks.ts'
import { PreviewFacts } from '../../jobs/preview.tsx'
import { StartForm } from '../../jobs/start-form.tsx'
import type { JobDialogProps } from './preview-dialog.tsx'

/** A preview that was made before this page was loaded. It may be a colleague's, so closing does not cancel it. */
export function LinkedPreview({ dlq, jobId: id, onClose, onStarted }: JobDialogProps & { jobId: string }): ReactNode {
  const { data: job, error } = useRoute('GET /jobs/{id}', { id })
  const refuses = useRefuses(dlq.source)
  const open = job?.state === 'preview'
  return (
    <Dialog
      open
      onClose={onClose}
      width="lg"
      title={job ? `${JOB_KIND[job.kind].noun} ${formatCount(job.counts.total, 'dead letter')}` : 'Preview'}
      description={open && `Previewed by ${job.createdBy}. Nothing is ${JOB_KIND[job.kind].done} until it is started.`}
    >
      <div className="flex flex-col gap-4">
        <ErrorBox error={error} />
        {job && <PreviewFacts job={job} />}
        {open && (
          <StartForm
            job={job}
            disabled={refuses(job.kind)}
            cancelLabel="Not now"
            onCancel={onClose}
            onStarted={() => onStarted(id)}
          />
        )}
        {job && !open && (
          <Notice action={<ButtonLink href={`/jobs/${id}`}>See the job</ButtonLink>}>
            This is no longer a preview: it is {jobLook(job).word.toLowerCase()}.
          </Notice>
        )}
      </div>
    </Dialog>
  )
}
