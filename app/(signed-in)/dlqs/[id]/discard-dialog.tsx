'use client'

import { type ReactNode, useState } from 'react'
import { Field, Input } from '@/app/components/form.tsx'
import { api } from '@/lib/api/client.ts'
import { type JobDialogProps, PreviewDialog, usePreview } from './preview-dialog.tsx'
import type { Selection } from './query.ts'

export function DiscardDialog({ select, ...dialog }: JobDialogProps & { select: Selection }): ReactNode {
  const { id, access } = dialog.dlq
  const [reason, setReason] = useState('')
  const preview = usePreview({ allowRotation: access.mode === 'rotation' }, (options) =>
    api('POST /dlqs/{id}/discards', { id, select, reason, ...options }),
  )
  const question = (
    <Field name="reason" label="Reason" hint="Each is archived first, and can be restored from the job's page.">
      <Input
        placeholder="Why these will never be processed"
        maxLength={1000}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
    </Field>
  )
  return <PreviewDialog {...dialog} kind="discard" preview={preview} questions={question} />
}
