'use client'

import { useMutation } from '@tanstack/react-query'
import { LoaderCircle } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Field, Form, Input, textOf } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { api } from '@/lib/api/client.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { PreviewFacts } from '../../jobs/preview.tsx'
import { StartForm } from '../../jobs/start-form.tsx'
import type { Selection } from './query.ts'

type Options = Omit<RouteInput<'POST /dlqs/{id}/redrives'>, 'id' | 'select'>

interface RedriveDialogProps {
  dlq: DlqDetailView
  select: Selection
  onClose(): void
  onStarted(jobId: string): void
}

export function RedriveDialog({ dlq, select, onClose, onStarted }: RedriveDialogProps): ReactNode {
  const { job, isPending, error, ask, withdraw } = usePreview((options) =>
    // A preview touches nothing. Consent to rotation is asked for before it can be started.
    api('POST /dlqs/{id}/redrives', { id: dlq.id, select, allowRotation: dlq.access.mode === 'rotation', ...options }),
  )
  const close = (): void => {
    withdraw()
    onClose()
  }
  return (
    <Dialog
      open
      onClose={close}
      width="lg"
      title={job ? `Re-drive ${formatCount(job.counts.total, 'dead letter')}` : 'Re-drive'}
      description="Nothing is sent until you start it."
    >
      <div className="flex flex-col gap-4">
        {!job && isPending && (
          <p role="status" className="flex h-40 items-center justify-center gap-2 text-muted">
            <LoaderCircle className="size-4 animate-spin" /> Working out what this would do
          </p>
        )}
        {job && <PreviewFacts job={job} />}
        {job && (
          <Disclosure summary="Send somewhere else" open={Boolean(job.preview?.withoutTarget) || undefined}>
            <Form error={error} onSubmit={(data) => ask({ target: textOf(data, 'target')?.trim() || null })}>
              <Field
                name="target"
                label={dlq.kind === 'kafka' ? 'Target topic' : 'Target queue'}
                hint="Left empty, each goes back to where it failed."
              >
                <div className="flex gap-2">
                  <Input className="grow" defaultValue={dlq.rememberedTarget ?? ''} />
                  <Button type="submit" busy={isPending}>
                    Preview again
                  </Button>
                </div>
              </Field>
            </Form>
          </Disclosure>
        )}
        <ErrorBox error={error} />
        {job && (
          <StartForm
            key={job.id}
            job={job}
            disabled={isPending || error !== null}
            onCancel={close}
            onStarted={() => onStarted(job.id)}
          />
        )}
      </div>
    </Dialog>
  )
}

interface Preview {
  job: JobView | undefined
  isPending: boolean
  error: Error | null
  /** Previews again, in place of the present one. */
  ask(options: Options): void
  withdraw(): void
}

function usePreview(create: (options: Options) => Promise<JobView>): Preview {
  const latest = useRef<JobView>(undefined)
  const withdraw = (): void => {
    // One that is left behind changes nothing, so a failure here is not worth showing.
    if (latest.current) api('POST /jobs/{id}/cancel', { id: latest.current.id }).catch(() => {})
  }
  const { mutate, isPending, error } = useMutation({
    mutationFn: create,
    onSuccess: (job) => {
      withdraw()
      latest.current = job
    },
  })
  useEffect(() => {
    // The timer keeps React's rehearsal of effects in development from making two jobs.
    const timer = setTimeout(() => mutate({}))
    return () => clearTimeout(timer)
  }, [mutate])
  return { job: latest.current, isPending: isPending || (!latest.current && !error), error, ask: mutate, withdraw }
}
