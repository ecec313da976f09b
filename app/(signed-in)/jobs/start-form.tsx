'use client'

import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { DialogActions } from '@/app/components/dialog.tsx'
import { Checkbox, Field, Form, Input, textOf } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import type { JobView } from '@/lib/services/jobs/view.ts'
import { JOB_KIND } from './looks.ts'

interface StartFormProps {
  job: JobView
  disabled?: boolean
  cancelLabel?: string
  onCancel(): void
  onStarted?(): void
}

/** Starts a preview or resumes a stopped job, at a pace that can still be changed. */
export function StartForm({ job, disabled, cancelLabel = 'Cancel', onCancel, onStarted }: StartFormProps): ReactNode {
  const { id, kind, counts, preview } = job
  const fresh = job.state === 'preview'
  const start = useAction(fresh ? 'POST /jobs/{id}/start' : 'POST /jobs/{id}/resume', onStarted)
  const suggested = fresh ? preview?.suggested : undefined
  const [rate, setRate] = useState(String(job.ratePerSecond ?? suggested?.ratePerSecond ?? ''))
  const [canary, setCanary] = useState(String((fresh && (job.canary || suggested?.canary)) || ''))
  const remaining = counts.total - counts.succeeded - counts.failed - counts.skipped
  const paced = kind === 'redrive' && counts.total > 1

  function submit(data: FormData): void {
    const pace = {
      ratePerSecond: rate === '' ? null : Number(rate),
      canary: Number(canary),
      watchSeconds: Number(textOf(data, 'watchSeconds')) || undefined,
      stopOnReturn: data.has('stopOnReturn'),
      protectSla: data.has('protectSla'),
    }
    start.mutate({ id, ...(paced && pace) })
  }

  return (
    // The browser checks these numbers: one that it cannot read would be sent as empty, which means full speed.
    <Form noValidate={false} error={start.error} onSubmit={submit}>
      {paced && (
        <div className="grid gap-x-6 gap-y-3 rounded-lg border p-3 sm:grid-cols-2">
          <Field
            name="ratePerSecond"
            label="Messages a second"
            hint={
              Number(rate) > 0
                ? `About ${formatSeconds(Math.ceil(remaining / Number(rate)))} of sending. Empty is full speed.`
                : 'As fast as the broker takes them.'
            }
          >
            <Input
              type="number"
              step="any"
              placeholder="Full speed"
              value={rate}
              onChange={(event) => setRate(event.target.value)}
            />
          </Field>
          <div className="grid grid-cols-2 gap-3">
            <Field name="canary" label="Canary" hint="How many go first.">
              <Input
                type="number"
                min={0}
                placeholder="None"
                value={canary}
                onChange={(event) => setCanary(event.target.value)}
              />
            </Field>
            <Field name="watchSeconds" label="Watch it for" hint="In seconds.">
              <Input type="number" min={1} placeholder="10" disabled={!Number(canary)} />
            </Field>
          </div>
          <Checkbox name="protectSla" label="Slow down to protect the SLA" defaultChecked={job.protectSla} />
          <Checkbox name="stopOnReturn" label="Stop if they come back" defaultChecked={job.stopOnReturn} />
        </div>
      )}

      <ErrorBox error={start.error} />
      <DialogActions>
        <Button onClick={onCancel}>{cancelLabel}</Button>
        <Button
          type="submit"
          variant={kind === 'discard' || kind === 'skip' ? 'danger' : 'primary'}
          busy={start.isPending}
          disabled={disabled || (fresh && Boolean(preview?.blocker))}
        >
          {fresh ? 'Start' : 'Resume'} {JOB_KIND[kind].noun.toLowerCase()}
        </Button>
      </DialogActions>
    </Form>
  )
}
