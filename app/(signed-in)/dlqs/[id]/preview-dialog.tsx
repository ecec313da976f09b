'use client'

import { useMutation } from '@tanstack/react-query'
import { LoaderCircle } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Form } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { api } from '@/lib/api/client.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { JOB_KIND } from '../../jobs/looks.ts'
import { PreviewFacts } from '../../jobs/preview.tsx'
import { StartForm } from '../../jobs/start-form.tsx'
import { AccessNotice } from './access.tsx'

export interface Previewing<Options> {
  job: JobView | undefined
  /** Those that `job` was made with. */
  options: Options
  isPending: boolean
  error: Error | null
  /** Makes a preview, in place of the one before. */
  ask(options: Options): void
  /** Cancels the preview, and goes back to before it. */
  withdraw(): void
}

export function usePreview<Options>(
  initial: Options,
  create: (options: Options) => Promise<JobView>,
): Previewing<Options> {
  const [made, setMade] = useState<{ job?: JobView; options: Options }>({ options: initial })
  const withdraw = (): void => {
    // One that is left behind changes nothing, so a failure here is not worth showing.
    if (made.job) api('POST /jobs/{id}/cancel', { id: made.job.id }).catch(() => {})
    setMade({ options: made.options })
  }
  const { mutate, isPending, error } = useMutation({
    mutationFn: create,
    onSuccess: (job, options) => {
      withdraw()
      setMade({ job, options })
    },
  })
  return { job: made.job, options: made.options, isPending, error, ask: mutate, withdraw }
}

export interface JobDialogProps {
  dlq: DlqDetailView
  onPreviewed(jobId: string): void
  onClose(): void
  onStarted(jobId: string): void
}

interface PreviewDialogProps<Options> extends JobDialogProps {
  kind: JobView['kind']
  preview: Previewing<Options>
  /** What has to be filled in before there can be a preview. */
  questions?: ReactNode
  /** Whether something has been typed that the preview does not show yet. */
  unapplied?: boolean
  /** Changes the preview that is shown. */
  children?: ReactNode
}

/** Previews a job, and starts it. A preview may read the DLQ afresh, so consent to rotation comes before it. */
export function PreviewDialog<Options>(props: PreviewDialogProps<Options>): ReactNode {
  const { dlq, kind, preview, questions, unapplied, children, onClose, onStarted } = props
  const { job, isPending, error } = preview
  const [needsConsent] = useState(dlq.access.mode === 'rotation')
  const asksFirst = needsConsent || questions !== undefined
  const begin = useEffectEvent(() => preview.ask(preview.options))
  useEffect(() => {
    // The timer keeps React's rehearsal of effects in development from making two jobs.
    const timer = asksFirst ? undefined : setTimeout(() => begin())
    return () => clearTimeout(timer)
  }, [asksFirst])
  const previewed = useEffectEvent(props.onPreviewed)
  useEffect(() => {
    if (job) previewed(job.id)
  }, [job])
  function close(): void {
    preview.withdraw()
    onClose()
  }
  const { noun, done } = JOB_KIND[kind]
  return (
    <Dialog
      open
      onClose={close}
      width="lg"
      title={job ? `${noun} ${formatCount(job.counts.total, 'dead letter')}` : `${noun} from ${dlq.name}`}
      description={`Nothing is ${done} until you start it.`}
    >
      <div className="flex flex-col gap-4">
        {job && <PreviewFacts job={job} />}
        {job && children}
        {!job && !asksFirst && !error && (
          <p role="status" className="flex h-40 items-center justify-center gap-2 text-muted">
            <LoaderCircle className="size-4 animate-spin" /> Working out what this would do
          </p>
        )}
        {job && <ErrorBox error={error} />}
        {job && (
          <StartForm
            job={job}
            disabled={unapplied || isPending || error !== null}
            cancelLabel={questions ? 'Back' : undefined}
            onCancel={questions ? preview.withdraw : close}
            onStarted={() => onStarted(job.id)}
          />
        )}
        {!job && (asksFirst || error) && (
          <Form error={error} onSubmit={() => preview.ask(preview.options)}>
            {questions}
            {needsConsent && <AccessNotice access={dlq.access} />}
            <FormFooter action={preview} onCancel={close}>
              {needsConsent ? 'Allow rotation and preview' : questions ? 'Preview' : 'Try again'}
            </FormFooter>
          </Form>
        )}
      </div>
    </Dialog>
  )
}
